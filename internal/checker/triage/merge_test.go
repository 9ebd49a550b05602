package triage

import (
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestFailuresAreMergedByCause(t *testing.T) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(&schema.Field{Name: "end", Type: cty.String, Computed: true})}
	atEnd := []contract.Mismatch{{Path: cty.GetAttrPath("end")}}
	gone := trace.Violation{Violation: contract.Violation{Rule: contract.Converge, Kind: contract.ObjectGone}}
	changed := trace.Violation{Violation: contract.Violation{Rule: contract.FinalPlan, Kind: contract.Changed, Mismatches: atEnd}}
	rewritten := trace.Violation{Violation: contract.Violation{Rule: contract.PlanValid, Kind: contract.Changed, Mismatches: atEnd}}
	step := func(name, text string) scenario.Step {
		return scenario.Step{Config: scenario.Object(map[string]scenario.Value{name: scenario.Text(text)})}
	}
	known, past, future := step("start", "a"), step("start", "2020-01-01T00:00:00Z"), step("deadline", "2090-01-01T00:00:00Z")
	unknown := scenario.Step{Config: scenario.Object(map[string]scenario.Value{"start": {Kind: scenario.String, Text: "a", Unknown: true}})}
	saved, late := known, future
	saved.JumpBeforeApply, late.JumpBeforePlan = time.Hour, 100*365*24*time.Hour

	for name, c := range map[string]struct {
		violation trace.Violation
		// Only the first has been stripped.
		first, second scenario.Step
		causes        int
	}{
		"two times that have passed":              {gone, past, step("deadline", "2021-01-01T00:00:00Z"), 1},
		"a time that a jump has passed":           {gone, past, late, 1},
		"a time that has not passed":              {gone, past, future, 2},
		"a jump in place of the unknown it needs": {changed, unknown, saved, 2},
		"a jump that may not matter":              {changed, known, saved, 1},
		"a rewritten value beside an unknown":     {rewritten, unknown, known, 1},
	} {
		var failures []*Failure
		for _, step := range []scenario.Step{c.first, c.second} {
			outcome := trace.Outcome{Events: []trace.Event{{Clock: step.JumpBeforePlan}}}
			failures = append(failures, NewFailure(nil, resource, scenario.Scenario{Steps: []scenario.Step{step}}, outcome, c.violation))
		}
		failures[0].stripped = true
		if got := len(merge(failures)); got != c.causes {
			t.Errorf("%s: got %d causes, want %d", name, got, c.causes)
		}
	}
}

func TestAChangeThatSettlesGoesWithOneThatStaysAtTheSameAttribute(t *testing.T) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(
		&schema.Field{Name: "a", Type: cty.String, Optional: true}, &schema.Field{Name: "b", Type: cty.String, Optional: true})}
	at := func(severity contract.Severity, attribute, text string) *Failure {
		violation := contract.Violation{Rule: contract.Converge, Mismatches: []contract.Mismatch{{Path: cty.GetAttrPath(attribute)}}}
		s := scenario.Applying("thing", scenario.Object(map[string]scenario.Value{attribute: scenario.Text(text)}))
		return NewFailure(nil, resource, s, trace.Outcome{Events: []trace.Event{{}}}, trace.Violation{Violation: violation, Severity: severity})
	}
	stays, elsewhere := at(contract.Error, "a", "the longer scenario"), at(contract.Warning, "b", "x")
	if got := merge([]*Failure{at(contract.Warning, "a", "x"), elsewhere, stays}); len(got) != 2 || got[0] != stays || got[1] != elsewhere {
		t.Errorf("want the error and the warning elsewhere, got %d", len(got))
	}
}

func TestAFailureGivesWayToThoseThatItDisplacedUnlessItsReplaysBearItOut(t *testing.T) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(&schema.Field{Name: "name", Type: cty.String})}
	for name, c := range map[string]struct {
		violation       contract.Violation
		passes, replays int
		want            string
	}{
		"every replay shows it":     {contract.Violation{Rule: contract.ApplyResult, Kind: contract.Changed}, 0, 3, "a"},
		"no replay shows it":        {contract.Violation{Rule: contract.ApplyResult, Kind: contract.Changed}, 12, 12, "longer"},
		"two states differ by luck": {contract.Violation{Rule: contract.History, Kind: contract.Changed}, 1, 2, "longer"},
		"an error comes only twice": {contract.Violation{Rule: contract.Converge, Kind: contract.CallFailed}, 1, 2, "longer"},
	} {
		r := &reducer{}
		for _, text := range []string{"longer", "a"} {
			s := scenario.Applying("thing", scenario.Object(map[string]scenario.Value{"name": scenario.Text(text)}))
			outcome := trace.Outcome{Events: []trace.Event{{}}}
			r.failures = Keep(r.failures, NewFailure(nil, resource, s, outcome, trace.Violation{Violation: c.violation}))
		}
		r.failures[0].passes, r.failures[0].replays = c.passes, c.replays
		if r.review(); len(r.failures) != 1 || r.failures[0].scenario.Steps[0].Config.Fields["name"].Text != c.want {
			t.Errorf("%s: want only the scenario with %q, got %d", name, c.want, len(r.failures))
		}
	}
}
