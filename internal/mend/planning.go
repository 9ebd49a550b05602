package mend

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// A planning is the least destructive plan so far for one call. Kinds improve it one after another.
//
// While they do, Shown.Config is the configuration that the shown plan must agree with.
// It differs from the real one where a mend has put in what the server holds.
type planning struct {
	Planning
	Plan
}

// ask is Ask for values that a mend has edited, and that may not fit the schema.
func (p *planning) ask(prior, config cty.Value) *contract.PlanCall {
	if !conforms(p.Schema, prior) || !conforms(p.Schema, config) {
		return nil
	}
	return p.Ask(prior, config)
}

// showing returns the shown call with the plan of an answer.
func (p *planning) showing(answer *contract.PlanCall) contract.PlanCall {
	shown := p.Shown
	shown.Planned, shown.RequiresReplace = answer.Planned, answer.RequiresReplace
	if answer.Action() != contract.Replace {
		// Against the real prior state, a path that is merely listed could count as changed.
		shown.RequiresReplace = slices.DeleteFunc(slices.Clone(shown.RequiresReplace), func(path cty.Path) bool {
			return !values.Equal(values.At(shown.Prior, path), values.At(answer.Prior, path))
		})
	}
	return shown
}

// prefer takes another answer of the provider, and shows it as shown, unless that is the same or worse.
func (p *planning) prefer(answer *contract.PlanCall, shown contract.PlanCall, by Outcome) {
	if reason := worse(p.Shown, shown); reason != "" {
		p.Add(by.stoodAside(reason))
		return
	}
	if shown.Planned.RawEquals(p.Shown.Planned) && shown.Action() == p.Shown.Action() {
		return
	}
	p.Answer, p.Own, p.Shown = answer, *answer, shown
	p.Add(by)
}

// edit changes the shown plan with some mends, or lets them stand aside. It reports false if they do.
func (p *planning) edit(mends []*Mend, change func(*Outcome, place) cty.Value) bool {
	var by Outcome
	edited := p.Shown
	root := rootOf(p.Shown, p.Shown.Planned, cursorFor(mends...))
	if edited.Planned = change(&by, root); edited.Planned.RawEquals(p.Shown.Planned) {
		return true
	}
	reason := worse(p.Shown, edited)
	if reason == "" && p.Shown.Action() == contract.Replace && edited.Action() == contract.Update {
		reason = WouldNotReplace
	}
	if reason != "" {
		p.Add(by.stoodAside(reason))
		return false
	}
	p.Shown = edited
	p.Add(by)
	return true
}

// finish gives the shown call its real configuration back.
//
// The CLI accepts a plan that contradicts the configuration only from the legacy SDK. Claiming to be that turns
// the CLI's own check off, so it is done only for a plan that passes ours, against the edited configuration.
func (p *planning) finish() Plan {
	if !p.Shown.Config.RawEquals(p.Config) {
		isValid := countErrors(p.Shown) == 0
		p.Shown.Config = p.Config
		p.Shown.Legacy = p.Shown.Legacy || isValid && countErrors(p.Shown) > 0
	}
	return p.Plan
}

// worse returns why a mended plan must not be used in place of another, or "".
func worse(own, mended contract.PlanCall) Reason {
	if !conforms(mended.Schema, mended.Planned) {
		return WouldBeInvalid
	}
	switch before, after := own.Action(), mended.Action(); {
	case before == contract.NoOp && after != contract.NoOp:
		return WouldChange
	case before == contract.Update && after == contract.Replace:
		return WouldReplace
	case countErrors(mended) > countErrors(own):
		return WouldBeInvalid
	default:
		return ""
	}
}

// countErrors counts the places for which Terraform would refuse a plan.
func countErrors(call contract.PlanCall) (count int) {
	for _, violation := range contract.JudgePlan(call) {
		if !violation.Tolerated {
			count += max(1, len(violation.Mismatches))
		}
	}
	return count
}
