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

// A witness makes further objects to hold a play against, one at a time, since
// they all have the same name.
type witness struct {
	*play
	until time.Time
	err   error
}

// judgeHistory holds the second step of a finished play against fresh creates of
// its configuration.
func (p *play) judgeHistory(ctx context.Context, s scenario.Scenario, until time.Time) error {
	if len(s.Steps) < 2 || s.Upgrade || len(p.settled) == 0 || s.Steps[0].JumpBeforeApply+s.Steps[1].JumpBeforeApply > 0 ||
		slices.ContainsFunc(p.Violations, func(v trace.Violation) bool {
			return p.Events[v.Event].Step < 2 && !v.Tolerated && v.Rule != contract.Import
		}) {
		return nil
	}
	w := &witness{play: p, until: until}
	first, second := s.Steps[0], s.Steps[1]
	fresh := scenario.Step{Kind: scenario.Apply, Config: second.Config.Known(), JumpBeforePlan: first.JumpBeforePlan + second.JumpBeforePlan}
	switch r := p.Rejection; {
	case r != nil && r.Step == 1 && len(p.settled) == 1:
		if !r.WhileUnknown && !p.invalid && w.states(ctx, fresh) != nil {
			w.report(contract.CallFailed, fmt.Sprintf("The update fails, although its configuration can be created: %s", quote(&client.Rejection{Diagnostics: r.Diagnostics})), nil)
		}
	case len(p.settled) < 2 || fresh.JumpBeforePlan > 0 || p.settled[0].config.RawEquals(p.settled[1].config):
	case p.settled[1].action == contract.Update || p.settled[1].action == contract.NoOp:
		w.compare(ctx, first, second, fresh)
	}
	return w.err
}

// compare makes only as many objects as it takes to explain a difference away.
// The fresh ones come between two that are updated. So if those two agree on a
// time, the fresh ones were made at that time too.
func (w *witness) compare(ctx context.Context, first, second, create scenario.Step) {
	from, to := w.settled[0], w.settled[1]
	t := history.Transition{Object: w.resource.Object, From: from.config, To: to.config, Created: from.state, Updated: to.state, Legacy: w.legacy}
	fresh := w.states(ctx, create)
	if fresh == nil {
		return
	}
	w.Judged = append(w.Judged, contract.History)
	found := t.Compare(fresh[0], w.began, time.Now())
	if history.MainKind(found) == "" {
		return
	}
	if w.PauseBetweenCreates {
		time.Sleep(trace.Pause)
	}
	another := w.states(ctx, create)
	if another == nil {
		return
	}
	found = t.KeepRepeatable(found, fresh[0], another[0])
	suspected := history.MainKind(found)
	if suspected == "" {
		return
	}
	steps := []scenario.Step{first, second}
	if suspected == history.UpdateDiffersFromCreate {
		steps = append(steps, first, second)
	}
	again := w.states(ctx, steps...)
	if again == nil {
		return
	}
	if found = t.KeepRepeatable(found, to.state, again[1]); suspected == history.UpdateDiffersFromCreate {
		found = t.KeepReversible(found, again[2], again[3])
	}
	if trace, mismatches := history.Verdict(found); trace != "" && (trace != history.UpdateDiffersFromCreate || trace == suspected) {
		w.report(trace, fmt.Sprintf("The update ends elsewhere than a create of the same configuration: %s.", history.Describe(trace)), mismatches)
	}
}

// states plays steps on a new object, and returns the state after each. It returns
// nil unless all went well.
func (w *witness) states(ctx context.Context, steps ...scenario.Step) []cty.Value {
	if w.err != nil || w.LeftBehind || ctx.Err() != nil || passed(w.until) {
		return nil
	}
	var other *play
	other, w.err = w.live(ctx, w.resource, scenario.Scenario{Resource: w.resource.Name, Steps: steps}, w.until)
	w.seen, w.LeftBehind = append(w.seen, other.seen...), other.LeftBehind
	if other.ranThrough {
		w.ExtraLifecycles++
	}
	if !other.ranThrough || len(other.settled) < len(steps) {
		return nil
	}
	states := make([]cty.Value, len(steps))
	for i, step := range other.settled {
		states[i] = step.state
	}
	return states
}

// report blames the last command of the second step.
func (w *witness) report(kind contract.Kind, summary string, mismatches []contract.Mismatch) {
	event := 0
	for i, e := range w.Events {
		if e.Step == 1 && e.Command != trace.Destroy {
			event = i
		}
	}
	w.Judged = append(w.Judged, contract.History)
	w.Violations = append(w.Violations, trace.Violation{
		Violation: contract.Violation{Rule: contract.History, Kind: kind, Summary: summary, Mismatches: mismatches},
		Severity:  contract.Warning, Event: event,
	})
}
