package triage

import (
	"testing"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
)

func TestAReplayThatIsRejectedBeforeTheFailureIsNoEvidence(t *testing.T) {
	twoSteps := scenario.Applying("a_thing", scenario.Object(nil), scenario.Object(nil))
	rejectedAt := func(step, accepted, events int) trace.Outcome {
		return trace.Outcome{Rejection: &trace.Rejection{Step: step}, Accepted: accepted, Events: make([]trace.Event, events)}
	}
	plain := &Failure{scenario: twoSteps, violation: trace.Violation{Event: 3}}
	afterFailedUpdate := &Failure{scenario: twoSteps, outcome: rejectedAt(1, 1, 4), violation: trace.Violation{Event: 3}}
	for name, c := range map[string]struct {
		failure *Failure
		replay  trace.Outcome
		want    bool
	}{
		"it passes":                       {plain, trace.Outcome{Accepted: 2}, false},
		"the name is taken":               {plain, rejectedAt(0, 0, 1), true},
		"only the destroy is rejected":    {plain, rejectedAt(1, 2, 5), false},
		"it recovers from its own error":  {afterFailedUpdate, rejectedAt(1, 1, 5), false},
		"it does not reach its own error": {afterFailedUpdate, rejectedAt(0, 0, 1), true},
	} {
		if got := c.failure.wasRejectedBefore(c.replay); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestShrinkingKeepsAFreshName(t *testing.T) {
	named := func(name string) scenario.Scenario {
		return scenario.Applying("a_thing", scenario.Object(map[string]scenario.Value{"name": scenario.Text(name)}))
	}
	failure, nameless := &Failure{scenario: named("web")}, scenario.Applying("a_thing", scenario.Object(nil))
	if failure.losesFreshName(nameless) {
		t.Error("without fresh names, any argument may go")
	}
	failure.scenario.FreshNames = []scenario.Path{scenario.Path{}.Key("name")}
	loses := func(smaller scenario.Scenario) bool {
		smaller.FreshNames = failure.scenario.FreshNames
		return failure.losesFreshName(smaller)
	}
	if !loses(nameless) || !loses(named("")) || loses(named("a")) {
		t.Error("the name may be shortened, and no more")
	}
}
