package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// A historyCheck makes further objects to compare a finished play with. It makes
// one at a time, since they all have the same name.
type historyCheck struct {
	play    *play
	request Request
	err     error
}

// judgeHistory compares the second step of a finished play with fresh creates of
// its configuration.
func (p *play) judgeHistory(ctx context.Context, request Request) error {
	s := request.Scenario
	if len(s.Steps) < 2 || s.Upgrade || s.HasLifecycle() || len(p.converged) == 0 {
		return nil
	}
	if s.Steps[0].JumpBeforeApply+s.Steps[1].JumpBeforeApply > 0 || p.brokeRuleBefore(2) {
		return nil
	}
	h := &historyCheck{play: p, request: request}
	first, second := s.Steps[0], s.Steps[1]
	fresh := scenario.Step{Config: second.Config.Known(), JumpBeforePlan: first.JumpBeforePlan + second.JumpBeforePlan}
	switch r := p.outcome.Rejection; {
	case r != nil && r.Step == 1 && len(p.converged) == 1:
		if !r.WhileUnknown && !p.failedValidation && h.states(ctx, fresh) != nil {
			reason := quote(&client.Rejection{Diagnostics: r.Diagnostics})
			h.report(contract.CallFailed, "The update fails, although its configuration can be created: "+reason, nil)
		}
	case len(p.converged) < 2 || fresh.JumpBeforePlan > 0 || p.converged[0].config.RawEquals(p.converged[1].config):
		// There was no update to compare, or the clock has moved.
	case p.converged[1].action == contract.Update || p.converged[1].action == contract.NoOp:
		h.compare(ctx, first, second, fresh)
	}
	return h.err
}

// brokeRuleBefore reports whether an earlier step has a violation that affects the object.
func (p *play) brokeRuleBefore(step int) bool {
	return slices.ContainsFunc(p.outcome.Violations, func(v trace.Violation) bool {
		return p.outcome.Events[v.Event].Step < step && !v.Tolerated && v.Kind != trace.StaleForDependents && v.Rule != contract.Import
	})
}

// compare makes further objects only while a difference is left to rule out. The
// fresh ones are made between two that are updated. So if those two agree on a time,
// the fresh ones were made at that time too.
func (h *historyCheck) compare(ctx context.Context, first, second, create scenario.Step) {
	from, to := h.play.converged[0], h.play.converged[1]
	t := history.Transition{
		Object: h.play.resource.Object, Legacy: h.play.outcome.Legacy,
		From: from.config, To: to.config, Created: from.state, Updated: to.state,
	}
	fresh := h.states(ctx, create)
	if fresh == nil {
		return
	}
	h.play.outcome.Judged = append(h.play.outcome.Judged, contract.History)
	found := t.Compare(fresh[0], h.play.began, time.Now())
	if history.MainKind(found) == "" {
		return
	}
	if h.request.PauseBetweenCreates {
		time.Sleep(trace.Pause)
	}
	another := h.states(ctx, create)
	if another == nil {
		return
	}
	found = t.KeepRepeatable(found, fresh[0], another[0])
	mainKind := history.MainKind(found)
	if mainKind == "" {
		return
	}
	steps := []scenario.Step{first, second}
	if mainKind == history.UpdateDiffersFromCreate {
		steps = append(steps, first, second)
	}
	again := h.states(ctx, steps...)
	if again == nil {
		return
	}
	found = t.KeepRepeatable(found, to.state, again[1])
	if mainKind == history.UpdateDiffersFromCreate {
		found = t.KeepReversible(found, again[2], again[3])
	}
	if kind, mismatches := history.Verdict(found); kind != "" && (kind != history.UpdateDiffersFromCreate || kind == mainKind) {
		h.report(kind, fmt.Sprintf("The update ends elsewhere than a create of the same configuration: %s.", history.Descriptions[kind]), mismatches)
	}
}

// states plays steps on a new object, and returns the state after each. It returns
// nil unless all went well.
func (h *historyCheck) states(ctx context.Context, steps ...scenario.Step) []cty.Value {
	if h.err != nil || h.play.outcome.LeftBehind || ctx.Err() != nil || passed(h.request.Deadline) {
		return nil
	}
	var other *play
	request := h.request
	request.Scenario = scenario.Scenario{Resource: request.Resource.Name, Steps: steps}
	other, h.err = h.play.engine.createAndDestroy(ctx, request)
	h.play.valuesSeen, h.play.outcome.LeftBehind = append(h.play.valuesSeen, other.valuesSeen...), other.outcome.LeftBehind
	if other.outcome.Crashed() {
		other.outcome.Secrets = other.secrets()
		request.Scenario.FreshNames = h.request.Scenario.FreshNames
		h.play.outcome.ExtraCrash = &trace.Play{Scenario: request.Scenario, Outcome: other.outcome}
	}
	if other.completed {
		h.play.outcome.ExtraLifecycles++
	}
	if !other.completed || len(other.converged) < len(steps) {
		return nil
	}
	states := make([]cty.Value, len(steps))
	for i, step := range other.converged {
		states[i] = step.state
	}
	return states
}

// report records a violation at the last command of the second step, or at the one that failed.
func (h *historyCheck) report(kind contract.Kind, summary string, mismatches []contract.Mismatch) {
	event := 0
	for i, e := range h.play.outcome.Events {
		if e.Step == 1 && e.Command != trace.Destroy {
			event = i
		}
		if e.Step == 1 && e.Failed {
			break
		}
	}
	h.play.outcome.Judged = append(h.play.outcome.Judged, contract.History)
	h.play.outcome.Violations = append(h.play.outcome.Violations, trace.Violation{
		Violation: contract.Violation{Rule: contract.History, Kind: kind, Summary: summary, Mismatches: mismatches},
		Severity:  contract.Warning, Event: event,
	})
}
