package run

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A reportedModule runs under `asplanned run --report`.
type reportedModule struct {
	*clitest.Module
	// plain is the same module without asplanned.
	plain      *clitest.Module
	t          *testing.T
	reportFile string
	// temporary is the TMPDIR of its commands, and calls the file in which the mock logs.
	temporary, calls string
}

// newReportedModule has the mock, the faulty provider and the official ones to choose from.
func newReportedModule(t *testing.T, configuration string, official ...tools.Tool) reportedModule {
	t.Parallel()
	m := clitest.NewModule(t)
	runtest.MirrorBuilt(t, m, mock.Source, mock.Package)
	if strings.Contains(configuration, "faulty_") {
		runtest.MirrorBuilt(t, m, "hashicorp/faulty", "internal/testbed/cmd/terraform-provider-faulty")
	}
	for _, provider := range official {
		m.MirrorOfficial(provider)
	}
	temporary := runtest.Must(os.MkdirTemp("", "t")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(temporary) })
	file, calls := filepath.Join(t.TempDir(), "report.json"), filepath.Join(m.Home, "calls")
	m.Env = append(m.Env, "TMPDIR="+temporary, mock.CallsVariable+"="+calls)
	m.Write("main.tf", configuration)
	m.Run("init")
	return reportedModule{runtest.Wrap(t, m, "--report", file), m, t, file, temporary, calls}
}

// verify runs the CLI under `asplanned run --verify`, with any exit code.
func (m reportedModule) verify(args ...string) cli.Result {
	m.t.Helper()
	return finish(m.t, runtest.Wrap(m.t, m.plain, "--verify", "--report", m.reportFile).Command(m.t.Context(), args...))
}

func (m reportedModule) report() (document report.Document) {
	m.t.Helper()
	must(m.t, json.Unmarshal([]byte(clitest.ReadFile(m.t, m.reportFile)), &document))
	return document
}

// expectReport requires these diagnoses, each as "resource rule kind path", with + if it has a suggestion.
func (m reportedModule) expectReport(want ...string) {
	m.t.Helper()
	var got []string
	for _, d := range m.report().Diagnoses {
		text := strings.TrimSpace(fmt.Sprint(d.Resource, " ", d.Rule, " ", d.Kind, " ", d.Path))
		if d.Suggestion != nil {
			text += " +"
		}
		got = append(got, text)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		m.t.Errorf("the report has %q, want %q", got, want)
	}
}

func (m reportedModule) expectNothingLeft() {
	m.t.Helper()
	must(m.t, filepath.WalkDir(m.temporary, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			m.t.Errorf("%s has outlived the run", path)
		}
		return err
	}))
}

func expectNothingOfOurs(t *testing.T, result cli.Result) {
	t.Helper()
	if strings.Contains(result.Output(), "asplanned:") || strings.Contains(result.Output(), "asplanned found") {
		t.Errorf("asplanned has printed something:\n%s", result.Output())
	}
}

func TestCaseASensitiveAttributeIsNamedAndNoValueIsLeft(t *testing.T) {
	m := newReportedModule(t, `
		variable "secret" {
			default   = "canary "
			sensitive = true
		}
		resource "mock_thing" "a" {
			for_each = toset(["k"])
			name     = "a"
			secret   = var.secret
			text     = var.secret
		}`)
	result := m.Fail("apply", "-auto-approve")
	clitest.ExpectText(t, result, "inconsistent values for sensitive attribute", "The same value in another spelling",
		"hashicorp/mock 1.0.0", `mend "mock_thing" "secret" {`, clitest.CLI().Program+" untaint")
	m.expectReport("mock_thing apply-result respelt secret +", "mock_thing apply-result respelt text +")
	if strings.Contains(result.Output()+clitest.ReadFile(t, m.reportFile), "canary") {
		t.Errorf("a value is shown:\n%s", result.Output())
	}
	m.expectNothingLeft()
}

const misreadInstances = `
	resource "terraform_data" "u" { input = "x" }
	resource "mock_unknown_misread" "a" {
		count = 3
		input = "${terraform_data.u.output}${count.index}"
	}
	resource "mock_unknown_misread_twin" "b" {
		count = 3
		input = "${terraform_data.u.output}${count.index}"
	}`

func TestCaseUnderJSONADiagnosisIsAWarningInTheStream(t *testing.T) {
	m := newReportedModule(t, misreadInstances)
	var warnings []string
	for line := range strings.Lines(m.Fail("apply", "-auto-approve", "-json").Stdout) {
		var event struct {
			Diagnostic struct{ Summary, Detail string }
		}
		must(t, json.Unmarshal([]byte(line), &event))
		if strings.HasPrefix(event.Diagnostic.Summary, "asplanned: ") {
			warnings = append(warnings, event.Diagnostic.Detail)
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "plan_unknown") {
		t.Errorf("the warnings are %q", warnings)
	}
	m.expectReport("mock_unknown_misread final-plan unknown-misread hash +")
}

func TestCaseAChangedActionOfARealProviderGetsNoSuggestion(t *testing.T) {
	m := newReportedModule(t, `
		variable "step" { default = 1 }
		resource "terraform_data" "u" { input = { k = "v${var.step}" } }
		resource "null_resource" "x" { triggers = var.step == 1 ? null : terraform_data.u.output }`, tools.NullProvider)
	expectNothingOfOurs(t, m.Apply())
	clitest.ExpectText(t, m.Fail("apply", "-auto-approve", "-var", "step=2"), "A replacement was asked for only during the apply", "hashicorp/null 3.3.0")
	m.expectReport("null_resource final-plan unknown-misread triggers")
}

func TestAStaleValueIsPrintedWhenADependentFailsOfIt(t *testing.T) {
	m := newReportedModule(t, `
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
	m.Apply("-var", "input=b")
	m.expectReport("mock_legacy_changed apply-result stale-computed url +")
	clitest.ExpectText(t, m.Fail("apply", "-auto-approve", "-var", "input=c", "-var", "dependents=1"),
		"inconsistent final plan", "A computed value was planned as known, and then changed", `mend "mock_legacy_changed" "url"`)
	// The dependent's provider did nothing wrong.
	m.expectReport("mock_legacy_changed apply-result stale-computed url +")
}

func TestACrashIsExplainedBesideItsStackTrace(t *testing.T) {
	m := newReportedModule(t, `resource "faulty_negative" "a" { size = -1 }`)
	result := m.Fail("apply", "-auto-approve")
	clitest.ExpectText(t, result, "Plugin did not respond", "The provider crashed", "faulty_negative", "hashicorp/faulty 1.0.0")
	if clitest.CLI().Program == "terraform" { // OpenTofu 1.11 has the stack trace only in its log
		clitest.ExpectText(t, result, "panic: strings: negative Repeat count")
	}
	m.expectReport("faulty_negative crash crash")
}

func TestTheWireProvesASpellingAndAnUpdateThatChangedNothing(t *testing.T) {
	m := newReportedModule(t, `
		resource "mock_legacy_respelt" "a" { ttl = "24h" }
		resource "mock_usage_refused" "b" { usage = [] }`)
	expectNothingOfOurs(t, m.Apply())
	if left := m.report().NotChecked; len(left) != 1 || !strings.Contains(left[0], "--verify") {
		t.Errorf("the report passes over the next plan: %q", left)
	}
	clitest.ExpectText(t, m.Run("plan"), "the same duration in another spelling", "`asplanned why`")
	m.expectReport("mock_legacy_respelt converge respelt ttl +")
	clitest.ExpectText(t, m.Apply(), "--verify")
	m.expectReport("mock_legacy_respelt converge respelt ttl +", "mock_usage_refused converge server-adds usage")
}

func TestAHealthyRunOfRealProvidersPrintsNothingOfOurs(t *testing.T) {
	for name, providers := range map[string][]tools.Tool{
		"the framework":  {tools.RandomProviderWithShuffle, tools.TimeProvider},
		"the legacy SDK": {tools.RandomProviderWithCrash, tools.OldTimeProvider},
	} {
		t.Run(name, func(t *testing.T) {
			m := newReportedModule(t, `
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
				expectNothingOfOurs(t, m.Run(append(arguments, "-auto-approve")...))
				m.expectReport()
			}
		})
	}
}
