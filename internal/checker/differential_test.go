package checker

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/search"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestTheEngineAgreesWithBothRealCLIs(t *testing.T) {
	t.Parallel()
	differential(t, faultyBinary(t), "faulty_nested", 1, 6)
	differential(t, faultyBinary(t), "faulty_replaced", 1, 2)
	differential(t, faultyBinary(t), "faulty_settling", 1, 2)
	differential(t, binaryOf(t, tools.TimeProvider), "time_rotating", 1, 4)
	differential(t, binaryOf(t, tools.RandomProviderWithCrash), "random_string", 1, 3)
}

func TestLifecycleBlocksAndFailedCreatesTakeTheSameCourseOnTerraform(t *testing.T) {
	t.Parallel()
	s, err := target.Open(t.Context(), target.Config{Options: Target{Provider: faultyBinary(t), Apply: true}, Workers: 1, Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	with := func(name string, v scenario.Value) scenario.Value {
		return scenario.Object(map[string]scenario.Value{name: v})
	}
	ignoring := scenario.Applying("faulty_replaced_twin", with("zone", scenario.Text("a")), with("zone", scenario.Text("b")))
	creatingFirst := ignoring
	ignoring.IgnoreChanges, creatingFirst.CreateBeforeDestroy = []string{"zone"}, true
	for _, played := range []scenario.Scenario{ignoring, creatingFirst, scenario.Applying("faulty_wedged_twin", with("slow", scenario.Boolean(true)))} {
		resource, err := s.Catalog.Resource(played.Resource)
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := s.Engines[0].Play(t.Context(), engine.Request{Resource: resource, Scenario: played})
		if err != nil {
			t.Fatal(err)
		}
		expectSame(t, tools.Terraform, repro.Repro{Resource: resource, Scenario: played, Provider: s.Provider, StepInFile: true}, outcome)
	}
}

// differential plays generated scenarios on the engine, and count of them on
// each CLI. Every command must come to the same action and the same verdict.
func differential(t *testing.T, binary, resourceType string, seed uint64, count int) {
	t.Run(resourceType, func(t *testing.T) {
		t.Parallel()
		s, err := target.Open(t.Context(), target.Config{Options: Target{Provider: binary, Apply: true}, Workers: 1, Out: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		resource, err := s.Catalog.Resource(resourceType)
		if err != nil {
			t.Fatal(err)
		}
		generator := generate.New(resource, generate.Options{Seed: seed})
		var plays []played
		for range 8 * count {
			generated := generator.Next()
			generated.RestartEachPhase = false
			outcome, err := s.Engines[0].Play(t.Context(), engine.Request{Resource: resource, Scenario: generated.Scenario})
			if err != nil {
				t.Fatal(err)
			}
			generator.Learn(generated, search.Feedback(outcome))
			plays = append(plays, played{generated, outcome})
		}
		for _, p := range varied(plays, count) {
			for _, tool := range []tools.Tool{tools.Terraform, tools.OpenTofu} {
				expectSame(t, tool, repro.Repro{Resource: resource, Scenario: p.generated.Scenario, Provider: s.Provider, StepInFile: true}, p.outcome)
			}
		}
	})
}

type played struct {
	generated generate.Generated
	outcome   trace.Outcome
}

// varied picks plays that differ in their course, the latest first, since those
// have the richest configurations.
func varied(plays []played, count int) []played {
	var novel, repeats []played
	seen := map[string]bool{}
	for _, p := range slices.Backward(plays) {
		if course := fmt.Sprint(engineCourse(p.outcome), p.generated.HasUnknowns()); seen[course] {
			repeats = append(repeats, p)
		} else {
			seen[course], novel = true, append(novel, p)
		}
	}
	return append(novel, repeats...)[:count]
}

var verdictRules = []contract.Rule{contract.Crash, contract.PlanValid, contract.FinalPlan, contract.ApplyResult}

func engineCourse(outcome trace.Outcome) []string {
	var course []string
	for i, event := range outcome.Events {
		verdict := "ok"
		if event.Failed {
			verdict = "rejected"
		}
		for _, v := range outcome.Violations {
			if v.Event == i && v.Severity == contract.Error && slices.Contains(verdictRules, v.Rule) {
				verdict = string(v.Rule)
			}
		}
		course = append(course, fmt.Sprintf("%s: %s, %s", event.Command, event.Action, verdict))
	}
	return course
}

var announcements = map[string]contract.Action{
	"will be created": contract.Create, "will be updated": contract.Update, "must be replaced": contract.Replace, "will be destroyed": contract.Delete,
}

func expectSame(t *testing.T, tool tools.Tool, r repro.Repro, outcome trace.Outcome) {
	t.Helper()
	workspace, err := cli.NewWorkspace(t.TempDir(), tool)
	if err != nil {
		t.Fatal(err)
	}
	results, err := r.Run(t.Context(), repro.CLI{Binary: binaryOf(t, tool), Env: workspace.Env, Limit: time.Minute}, workspace.Dir, outcome.Events)
	if err != nil {
		t.Fatalf("%v\n%s", err, r.MainTF())
	}
	announced := regexp.MustCompile(`# ` + regexp.QuoteMeta(r.Address()) + ` (?:is tainted, so )?(\w+ be \w+)`)
	var course []string
	for i, result := range results {
		action, verdict := contract.NoOp, "ok"
		if result.Failed() {
			action, verdict = "", "rejected"
		}
		if match := announced.FindStringSubmatch(result.Output); match != nil {
			action = announcements[match[1]]
		}
		if at := slices.IndexFunc(verdictRules, result.Reports); at >= 0 {
			verdict = string(verdictRules[at])
		}
		course = append(course, fmt.Sprintf("%s: %s, %s", outcome.Events[i].Command, action, verdict))
	}
	if want := engineCourse(outcome); !slices.Equal(course, want) {
		t.Errorf("the engine: %q (%+v)\n%s: %q\n%s\n%s", want, outcome.Rejection, tool, course, r.MainTF(), results[len(results)-1].Output)
	}
}
