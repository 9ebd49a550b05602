package checker

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// clitest.Main puts a real Terraform on PATH, so every finding is put to it.
func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func faultyBinary(t testing.TB) string {
	return clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty")
}

func binaryOf(t testing.TB, tool tools.Tool) string {
	t.Helper()
	clitest.NeedCLI(t)
	return clitest.Tool(t, tool)
}

// check applies a fixed number of scenarios, so that a slow machine finds the same.
// It uses the program as it is shipped, since the race detector slows a search
// down several times over. env, if any, is its whole environment.
func check(t *testing.T, binary string, scenarios int, resources string, env ...string) *report.Report {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), clitest.Build(t, "cmd/asplanned"), "check", binary, "--apply", "--resource", resources,
		"--scenarios", strconv.Itoa(scenarios), "--seed", "1", "--budget", "10m", "--shrink-limit", "5m", "--format", "json", "--out", t.TempDir())
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = env, &stderr
	output, err := cmd.Output()
	var result report.Report
	if json.Unmarshal(output, &result) != nil || result.Failure != "" {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return &result
}

func run(t *testing.T, options Options) *report.Report {
	t.Helper()
	options.Out = t.TempDir()
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func text(t *testing.T, result *report.Report) string {
	var text strings.Builder
	if err := report.Text(&text, result); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func confirmation(f finding.Finding) string {
	switch {
	case f.Confirmed == nil:
		return "unconfirmed"
	case *f.Confirmed:
		return "confirmed"
	default:
		return "refuted"
	}
}

func TestEachFaultGivesOneFindingAndItsTwinNone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		resource  string
		scenarios int
		want      string
		steps     int
	}{
		{"faulty_negative", 40, "error crash  confirmed", 1},
		{"faulty_doubled", 20, "error final-plan double confirmed", 1},
		{"faulty_replaced", 30, "error final-plan zone confirmed", 2},
		{"faulty_stamped", 49, "error final-plan created confirmed", 1},
		{"faulty_unset", 10, "error apply-result revision confirmed", 2},
		{"faulty_lagging", 4, "warning apply-result version confirmed", 2},
		{"faulty_wedged", 4, "error recovery  confirmed", 1},
		{"faulty_identity_plan", 4, "error plan-valid  confirmed", 1},
		{"faulty_identity_apply", 4, "error apply-result  confirmed", 1},
		{"faulty_identity_read", 4, "error converge  confirmed", 1},
		{"faulty_nested", 300, "error apply-result manifest confirmed", 1},
		{"faulty_drifting", 10, "error converge interval confirmed", 1},
		{"faulty_settling", 20, "warning converge note confirmed", 1},
		{"faulty_stale", 10, "warning history greeting confirmed", 2},
		{"faulty_sticky", 20, "warning history tier confirmed", 2},
		{"faulty_shifted", 30, "warning history rule[0].label confirmed", 2},
		{"faulty_astray", 10, "warning history greeting confirmed", 2},
		{"faulty_frozen", 10, "warning history  confirmed", 2},
		{"faulty_partial", 4, "warning import zone confirmed", 1},
		{"faulty_split", 40, "warning import  confirmed", 1},
	} {
		t.Run(c.resource, func(t *testing.T) {
			t.Parallel()
			result := check(t, faultyBinary(t), c.scenarios, c.resource+"*")
			if len(result.Findings) != 1 {
				t.Fatalf("want one finding:\n%s", text(t, result))
			}
			f := result.Findings[0]
			got := strings.Join([]string{string(f.Severity), string(f.Rule), f.Path, confirmation(f)}, " ")
			if f.Resource != c.resource || got != c.want || len(f.Steps) != c.steps || f.Flaky {
				t.Errorf("want a reliable %q in %d steps:\n%s", c.want, c.steps, text(t, result))
			}
			if twin := result.Resources[1]; twin.Status != report.Passed && twin.Status != report.Incomplete || twin.Lifecycles == 0 {
				t.Errorf("the twin should pass: %+v", twin)
			}
		})
	}
}

func TestWhatIsKeptFromCreationOrCountedDoesNotBreakTheHistoryRule(t *testing.T) {
	t.Parallel()
	result := check(t, faultyBinary(t), 40, "probe_marked")
	r := result.Resources[0]
	if len(result.Findings) > 0 || r.RulesNotChecked[contract.History] != "" || r.Lifecycles <= r.Scenarios {
		t.Errorf("want no finding, and the fresh creates among the lifecycles:\n%s", text(t, result))
	}
}

func TestAFlakeIsCalledAFlake(t *testing.T) {
	t.Parallel()
	result := check(t, faultyBinary(t), 20, "faulty_flaky")
	if f := result.Findings; len(f) != 1 || !f[0].Flaky || f[0].Severity != contract.Warning || f[0].Confirmed != nil {
		t.Error(text(t, result))
	}
}

func TestAnErrorThatTheCLIRefutesIsLoweredToAWarning(t *testing.T) {
	t.Parallel()
	result := run(t, Options{Target: Target{Provider: faultyBinary(t), Apply: true}, Resources: []string{"probe_remembering"}, Scenarios: 5, Workers: 1})
	if f := result.Findings; len(f) != 1 || confirmation(f[0]) != "refuted" || f[0].Severity != contract.Warning {
		t.Error(text(t, result))
	}
}

func TestTheSearchLearnsFromRejections(t *testing.T) {
	t.Parallel()
	result := check(t, faultyBinary(t), 300, "probe_picky")
	if r := result.Resources[0]; r.RejectedShare > 0.5 || len(r.NeverExercised) > 0 {
		t.Errorf("most lifecycles should get through, with every argument: %+v", r)
	}
}

func TestTheSameSeedGivesTheSameScenariosOnAnyNumberOfWorkers(t *testing.T) {
	t.Parallel()
	counts := func(seed uint64, workers int) []report.Resource {
		return run(t, Options{
			Target: Target{Provider: faultyBinary(t), Apply: true}, Resources: []string{"probe_picky", "faulty_negative_twin"},
			Scenarios: 25, Seed: seed, Workers: workers,
		}).Resources
	}
	one := counts(3, 1)
	if many := counts(3, 4); !reflect.DeepEqual(one, many) {
		t.Errorf("one worker:\n%+v\nfour:\n%+v", one, many)
	}
	if reflect.DeepEqual(one, counts(4, 1)) {
		t.Error("another seed changed nothing")
	}
}

func TestAGoPackageIsBuiltAndItsFindingKeepsTheBinary(t *testing.T) {
	t.Parallel()
	// With these flags and this home, Go finds the dependencies compiled.
	env := append(cli.BuildEnvironment(), "PATH="+os.Getenv("PATH"))
	result := check(t, "../testbed/cmd/terraform-provider-faulty", 5, "faulty_uppercase", env...)
	if len(result.Findings) != 1 || confirmation(result.Findings[0]) != "confirmed" {
		t.Fatal(text(t, result))
	}
	binaries, _ := filepath.Glob(result.Findings[0].Dir + "/terraform.d/plugins/*/*/faulty/*/*/*")
	if len(binaries) != 1 {
		t.Fatalf("the mirror holds %v", binaries)
	}
	if _, err := os.Stat(binaries[0]); err != nil {
		t.Error(err)
	}
}

// A knownBug is a fault in a released provider. sign is part of an argument that
// the reproduction must hold, or that the finding gives as another trigger.
type knownBug struct {
	provider tools.Tool
	resource string
	rule     contract.Rule
	sign     string
}

var knownBugs = []knownBug{
	{tools.TimeProvider, "time_rotating", contract.FinalPlan, "unknown until apply"},
	{tools.TimeProvider, "time_rotating", contract.PlanValid, "unknown until apply"},
	{tools.TimeProvider, "time_rotating", contract.Converge, " rfc3339 = "},
	{tools.TimeProvider, "time_offset", contract.FinalPlan, "unknown until apply"},
	{tools.RandomProviderWithShuffle, "random_shuffle", contract.ApplyResult, "input = "},
	{tools.RandomProviderWithCrash, "random_string", contract.Crash, "length = "},
}

func (bug knownBug) foundIn(result *report.Report) bool {
	return slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Resource == bug.resource && f.Rule == bug.rule && f.Severity == contract.Error && confirmation(f) == "confirmed" &&
			strings.Contains(" "+strings.Trim(fmt.Sprint(f.Steps[len(f.Steps)-1].Arguments), "[")+" "+string(redact.Join(f.Details, " ")), bug.sign)
	})
}

func expectNothingFalse(t *testing.T, result *report.Report) {
	t.Helper()
	for _, f := range result.Findings {
		if confirmation(f) == "refuted" || f.Severity == contract.Error && f.Confirmed == nil {
			t.Errorf("%s %s is %s: %s", f.Title(), f.Rule, confirmation(f), f.Confirmation)
		}
	}
}

func TestKnownBugsInReleasedProvidersAreFoundFromTheSchemaAlone(t *testing.T) {
	t.Parallel()
	byResource := map[string][]knownBug{}
	for _, bug := range knownBugs {
		byResource[bug.resource] = append(byResource[bug.resource], bug)
	}
	for resource, bugs := range byResource {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			result := check(t, binaryOf(t, bugs[0].provider), 100, resource)
			expectNothingFalse(t, result)
			for _, bug := range bugs {
				if !bug.foundIn(result) {
					t.Errorf("%s was missed:\n%s", bug.rule, text(t, result))
				}
			}
		})
	}
}

func TestAFileThatIsLostUnderCreateBeforeDestroyIsFound(t *testing.T) {
	t.Parallel()
	result := check(t, binaryOf(t, tools.LocalProvider), 150, "local_file")
	if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool {
		return f.Kind == contract.ObjectGone && confirmation(f) == "confirmed" && slices.Contains(f.Notes, "with create_before_destroy = true")
	}) {
		t.Error(text(t, result))
	}
}

func TestTheCommandLinksNoCloudClient(t *testing.T) {
	info, err := buildinfo.ReadFile(clitest.Build(t, "cmd/asplanned"))
	if err != nil {
		t.Fatal(err)
	}
	for _, dependency := range info.Deps {
		for _, banned := range []string{"aws-sdk-go", "client-go", "terraform-plugin-framework"} {
			if strings.Contains(dependency.Path, banned) {
				t.Errorf("it links %s", dependency.Path)
			}
		}
	}
}
