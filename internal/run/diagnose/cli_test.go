package diagnose

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/run/report"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

// A module runs under `asplanned run --report`.
type module struct {
	*clitest.Module
	t          *testing.T
	reportFile string
}

// newModule has the mock, the faulty provider and the official ones to choose from.
func newModule(t *testing.T, configuration string, official ...tools.Tool) module {
	t.Parallel()
	m := clitest.NewModule(t)
	runtest.MirrorBuilt(t, m, mock.Source, mock.Package)
	if strings.Contains(configuration, "faulty_") {
		runtest.MirrorBuilt(t, m, "hashicorp/faulty", "internal/testbed/cmd/terraform-provider-faulty")
	}
	for _, provider := range official {
		m.MirrorOfficial(provider)
	}
	m.Write("main.tf", configuration)
	m.Run("init")
	file := filepath.Join(t.TempDir(), "report.json")
	return module{runtest.Wrap(t, m, "--report", file), t, file}
}

// expectReport requires these diagnoses, each as "resource rule path", with + if it has a suggestion.
func (m module) expectReport(want ...string) {
	m.t.Helper()
	var document report.Document
	runtest.Must(0, json.Unmarshal(runtest.Must(os.ReadFile(m.reportFile)), &document))
	var got []string
	for _, d := range document.Diagnoses {
		text := strings.TrimSpace(fmt.Sprint(d.Resource, " ", d.Rule, " ", d.Path))
		if d.Suggestion != nil {
			text += " +"
		}
		got = append(got, text)
	}
	if !slices.Equal(got, want) {
		m.t.Errorf("the report has %q, want %q", got, want)
	}
}

func expectNoWarning(t *testing.T, result cli.Result) {
	t.Helper()
	if strings.Contains(result.Output(), "asplanned: ") {
		t.Errorf("there is a warning:\n%s", result.Output())
	}
}

func TestCaseASensitiveAttributeIsNamedAndNoValueIsLeft(t *testing.T) {
	m := newModule(t, `
		variable "secret" {
			default   = "canary "
			sensitive = true
		}
		resource "mock_thing" "a" {
			for_each = toset(["k"])
			name     = "a"
			secret   = var.secret
			text     = var.secret
			zones    = ["a", var.secret, "b"]
		}`)
	temporary := runtest.Must(os.MkdirTemp("", "t")) //nolint:usetesting // a socket's path must be short
	defer os.RemoveAll(temporary)
	m.Env = append(m.Env, "TMPDIR="+temporary)
	result := m.Fail("apply", "-auto-approve")
	clitest.ExpectText(t, result,
		"inconsistent values for sensitive attribute",
		`Warning: asplanned: hashicorp/mock 1.0.0 respelt secret, text, zones[1] and 1 more of mock_thing with mock_thing.a["k"], on main.tf line 6`,
		"secret: set in the plan, changed spacing after the apply", `mend "mock_thing" "zones" {`, clitest.CLI().Program+" untaint")
	m.expectReport("mock_thing apply-result secret +", "mock_thing apply-result text +",
		"mock_thing apply-result zones[1] +", "mock_thing apply-result zones[2] +")
	if strings.Contains(result.Output()+clitest.ReadFile(t, m.reportFile), "canary") {
		t.Errorf("a value is shown:\n%s", result.Output())
	}
	runtest.Must(0, filepath.WalkDir(temporary, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s has outlived the run", path)
		}
		return err
	}))
}

func TestCaseEachInstanceIsPairedWithItsFirstPlan(t *testing.T) {
	const configuration = `
		resource "terraform_data" "u" { input = "x" }
		resource "mock_unknown_misread" "a" {
			count = 3
			input = "${terraform_data.u.output}${count.index}"
		}
		resource "mock_unknown_misread_twin" "b" {
			count = 3
			input = "${terraform_data.u.output}${count.index}"
		}`
	m := newModule(t, configuration)
	var addresses []string
	for line := range strings.Lines(m.Fail("apply", "-auto-approve", "-json").Stdout) {
		var event struct {
			Diagnostic struct{ Summary, Address string }
		}
		runtest.Must(0, json.Unmarshal([]byte(line), &event))
		if strings.HasPrefix(event.Diagnostic.Summary, "asplanned: ") {
			addresses = append(addresses, event.Diagnostic.Address)
		}
	}
	slices.Sort(addresses)
	if want := []string{"mock_unknown_misread.a[0]", "mock_unknown_misread.a[1]", "mock_unknown_misread.a[2]"}; !slices.Equal(addresses, want) {
		t.Errorf("the warnings are for %q", addresses)
	}
	m.expectReport("mock_unknown_misread final-plan hash +")
}

func TestASavedPlansFirstPlanIsNotGuessed(t *testing.T) {
	m := newModule(t, `
		resource "terraform_data" "u" { input = "x" }
		resource "mock_unknown_misread" "a" { input = terraform_data.u.output }`)
	m.Run("plan", "-out", "saved")
	result := m.Fail("apply", "saved")
	clitest.ExpectText(t, result, "inconsistent final plan")
	expectNoWarning(t, result)
	m.expectReport()
}

func TestCaseAChangedActionOfARealProviderGetsNoSuggestion(t *testing.T) {
	m := newModule(t, `
		variable "step" { default = 1 }
		resource "terraform_data" "u" { input = { k = "v${var.step}" } }
		resource "null_resource" "x" { triggers = var.step == 1 ? null : terraform_data.u.output }`, tools.NullProvider)
	expectNoWarning(t, m.Apply())
	clitest.ExpectText(t, m.Fail("apply", "-auto-approve", "-var", "step=2"),
		"hashicorp/null 3.3.0 changed the action because of triggers of null_resource", "only the provider can fix it")
	m.expectReport("null_resource final-plan triggers")
}

func TestAFaultInOneOfOurTypesSuggestsItsRoute(t *testing.T) {
	m := newModule(t, `
		resource "time_rotating" "a" {
			rfc3339       = "2020-01-01T00:00:00Z"
			rotation_days = 1
		}`, tools.TimeProvider)
	clitest.ExpectText(t, m.Apply(), "hashicorp/time 0.14.0 reports time_rotating as gone right after the apply", `route "time_rotating" {}`)
	m.expectReport("time_rotating converge +")
}

func TestTheLegacySDKsStaleValueIsPrintedOnlyIfTheRunFails(t *testing.T) {
	m := newModule(t, `
		variable "input" {}
		variable "dependents" { default = 0 }
		resource "mock_legacy_changed" "a" { input = var.input }
		resource "mock_thing_twin" "b" {
			count = var.dependents
			name  = "b"
			text  = mock_legacy_changed.a.url
		}`)
	m.Apply("-var", "input=a")
	m.expectReport()
	expectNoWarning(t, m.Apply("-var", "input=b"))
	m.expectReport("mock_legacy_changed apply-result url +")
	clitest.ExpectText(t, m.Fail("apply", "-auto-approve", "-var", "input=c", "-var", "dependents=1"),
		"inconsistent final plan", "asplanned: hashicorp/mock 1.0.0 planned a stale value for url of mock_legacy_changed", "a likely cause")
	// The dependent's provider did nothing wrong.
	m.expectReport("mock_legacy_changed apply-result url +")
}

func TestACrashIsExplainedBesideItsStackTrace(t *testing.T) {
	m := newModule(t, `resource "faulty_negative" "a" { size = -1 }`)
	result := m.Fail("apply", "-auto-approve")
	clitest.ExpectText(t, result, "Plugin did not respond", "asplanned: hashicorp/faulty 1.0.0 crashed in a call about faulty_negative")
	if clitest.CLI().Program == "terraform" { // OpenTofu 1.11 has the stack trace only in its log
		clitest.ExpectText(t, result, "panic: strings: negative Repeat count")
	}
	m.expectReport("faulty_negative crash")
}

func TestAHealthyRunOfRealProvidersGetsNoDiagnosis(t *testing.T) {
	for name, providers := range map[string][]tools.Tool{
		"the framework":  {tools.RandomProviderWithShuffle, tools.TimeProvider},
		"the legacy SDK": {tools.RandomProviderWithCrash, tools.OldTimeProvider},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, `
				variable "length" { default = 8 }
				resource "random_string" "a" {
					count  = 3
					length = var.length
				}
				resource "random_password" "b" { length = length(random_string.a[0].result) }
				resource "random_pet" "c" { keepers = { a = random_string.a[1].id } }
				resource "time_offset" "d" { offset_days = var.length }
				resource "time_static" "e" {}
				resource "random_pet" "always" { keepers = { a = uuid() } }
				resource "mock_legacy_respelt" "ignored" {
					ttl = "24h"
					lifecycle { ignore_changes = [ttl] }
				}`, providers...)
			for _, arguments := range [][]string{{"apply"}, {"apply", "-var", "length=9"}, {"destroy"}} {
				expectNoWarning(t, m.Run(append(arguments, "-auto-approve")...))
				m.expectReport()
			}
		})
	}
}
