//go:build compare

package layer_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/field"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// These are suggestions that once made a plan lie, on the real providers. AWS is moto, a model.

func startCase(t *testing.T, c field.Case) *field.Play {
	t.Helper()
	c.Dir, c.Steps = filepath.Join("testdata", c.Name), []int{1}
	p := field.Start(t, c)
	p.EnterStep(1)
	return p
}

func underRun(p *field.Play, args ...string) cli.Result {
	return p.Run(append([]string{"asplanned", "run", "--", p.CLI}, args...)...)
}

// applyForSuggestions applies and verifies, and returns all that is suggested.
func applyForSuggestions(t *testing.T, p *field.Play) (suggested string, exitCode int) {
	t.Helper()
	result := p.Run("asplanned", "run", "--verify", "--report", "report.json", "--", p.CLI, "apply", "-auto-approve")
	var report struct{ Diagnoses []struct{ Suggestion string } }
	if err := json.Unmarshal([]byte(p.Read("report.json")), &report); err != nil {
		t.Fatal(err, result.Output())
	}
	for _, diagnosis := range report.Diagnoses {
		suggested += diagnosis.Suggestion
	}
	t.Log(result.Stderr)
	return suggested, result.ExitCode
}

func expectSuccess(t *testing.T, result cli.Result) {
	t.Helper()
	if result.ExitCode != 0 {
		t.Fatalf("exit code %d\n%s", result.ExitCode, result.Output())
	}
}

func TestCompareCaseLosesNoEditOfAnotherFunction(t *testing.T) {
	p := startCase(t, field.Case{Name: "case-loses-edit",
		Providers: map[string]string{"cyrilgdn/postgresql": "1.26.0"}})
	suggested, _ := applyForSuggestions(t, p)
	if !strings.Contains(suggested, `equivalent = "case"`) {
		t.Fatalf("suggested: %s", suggested)
	}
	p.Write(settings.FileName, suggested)
	p.EnterStep(2)
	expectSuccess(t, underRun(p, "apply", "-auto-approve"))
	clitest.ExpectText(t, p.Shell(`psql -Atc "select ${NAME}_code()"`), "EU-WEST")
	expectSuccess(t, underRun(p, "plan", "-detailed-exitcode"))
}

func TestCompareKeepKnownHidesNoDrift(t *testing.T) {
	p := startCase(t, field.Case{Name: "keep-known-hides-drift",
		Providers: map[string]string{"alekc/kubectl": "2.1.3"}})
	var autoscaler sync.WaitGroup
	autoscaler.Go(func() {
		const path, scale = "/apis/apps/v1/namespaces/default/deployments/", `{"spec":{"replicas":2}}`
		// The provider must first have read the Deployment, and be waiting for it.
		for range 300 {
			if _, err := clitest.SharedCluster(t).Patch(t.Context(), path+p.Name, `{}`); err == nil {
				break
			}
			time.Sleep(time.Second)
		}
		time.Sleep(3 * time.Second)
		runtest.Must(clitest.SharedCluster(t).Patch(t.Context(), path+p.Name, scale))
	})
	suggested, exitCode := applyForSuggestions(t, p)
	if autoscaler.Wait(); suggested != "" || exitCode != 2 {
		t.Errorf("exit code %d, and suggested: %s", exitCode, suggested)
	}
	// Nor does the mend hide drift if it is there all the same.
	p.Write(settings.FileName, `mend "kubectl_manifest" "yaml_incluster" { keep_known = true }`)
	expectSuccess(t, p.Shell(`kubectl patch cm "$NAME" -p '{"data":{"require_login":"false"}}'`))
	expectSuccess(t, underRun(p, "apply", "-auto-approve", "-target=kubectl_manifest.settings"))
	clitest.ExpectText(t, p.Shell(`kubectl get cm "$NAME" -o jsonpath='{.data}'`), `"require_login":"true"`)
}

func TestComparePlanUnknownReplacesNothingForATag(t *testing.T) {
	providers := map[string]string{"hashicorp/aws": "6.46.0", "hashicorp/random": tools.RandomProvider.Version}
	p := startCase(t, field.Case{Name: "plan-unknown-replaces", Providers: providers})
	p.MustRun(p.CLI, "apply", "-auto-approve")
	p.EnterStep(2)
	suggested, _ := applyForSuggestions(t, p)
	if !strings.Contains(suggested, `when_changed = ["path"]`) {
		t.Fatalf("suggested: %s", suggested)
	}
	p.Write(settings.FileName, suggested)
	p.MustRun(p.CLI, "apply", "-auto-approve")
	p.EnterStep(3)
	clitest.ExpectText(t, underRun(p, "plan"), "0 to add, 1 to change, 0 to destroy")
	p.EnterStep(1)
	expectSuccess(t, underRun(p, "apply", "-auto-approve"))
}

func TestCompareARandomChartGetsNoSecondSuggestion(t *testing.T) {
	p := startCase(t, field.Case{
		Name: "helm-suggestion-loop", Providers: map[string]string{"hashicorp/helm": "3.1.2"},
		ProviderExtra: map[string]string{"helm": "experiments = { manifest = true }"},
	})
	suggested, _ := applyForSuggestions(t, p)
	if !strings.Contains(suggested, "plan_unknown") {
		t.Fatalf("suggested: %s", suggested)
	}
	p.Write(settings.FileName, suggested)
	if suggested, exitCode := applyForSuggestions(t, p); suggested != "" || exitCode != 2 {
		t.Errorf("exit code %d, and suggested: %s", exitCode, suggested)
	}
}

// The proposals here come from the plan's JSON alone, which is the least that `fix` has.
func TestCompareProposalsEmptyThePlansOfPublicReports(t *testing.T) {
	for _, c := range runtest.Must(field.LoadAll("../../e2e/field/testdata")) {
		// That plan holds a real change, which one more apply ends.
		lagsBehind := slices.Contains(c.Kinds, "stale-computed")
		if c.Symptom != field.NeverEmpty || c.Right != "cure" || lagsBehind {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			p := field.Start(t, c)
			p.ReachFault()
			p.MustRun(p.CLI, "apply", "-auto-approve")
			p.MustRun(p.CLI, "plan", "-out=next")
			objects := runtest.Must(planjson.Read(strings.NewReader(p.MustRun(p.CLI, "show", "-json",
				"next").Stdout))).Objects(nil)
			var mends []mend.Mend
			for _, o := range objects {
				if o.Action() != contract.NoOp {
					proposed, err := mend.Propose(o, objects)
					t.Logf("%s: %v\n%s", o.Address(), err, mend.Format(proposed))
					mends = append(mends, proposed...)
				}
			}
			p.Write(settings.FileName, mend.Format(mends))
			expectSuccess(t, underRun(p, "plan", "-detailed-exitcode"))
			if !p.Check() {
				t.Error("the server does not hold what was meant")
			}
		})
	}
}
