package mend

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
)

// ConfigAsPrior returns the configuration with the prior spelling of each argument
// that means the same. A provider that is asked with it sees no change in those.
//
// With collections it also respells lists, maps and the order of blocks. That is safe only
// if the plan then has no change, and is not the final plan of an apply.
func (s *Set) ConfigAsPrior(call contract.PlanCall, collections bool) (cty.Value, Outcome) {
	var o Outcome
	p := root(call.Schema, call.Config, cursorFor(s.equivalent...))
	p.prior = call.Prior
	return conforming(p, o.respellAsPrior(p, respellable{collections: collections}), &o)
}

// PriorAsPlanned returns the prior state with the planned spelling of each value that
// means the same. It is for where ConfigAsPrior cannot help, as between null and "".
func (s *Set) PriorAsPlanned(call contract.PlanCall) (cty.Value, Outcome) {
	return s.respell(root(call.Schema, call.Prior, cursor{}), call.Planned)
}

// Plan returns the planned value that the CLI is to see. Apply must still be given the
// provider's own: see Restore.
func (s *Set) Plan(call contract.PlanCall) (cty.Value, Outcome) {
	plan := mendedPlan{PlanCall: call}
	if call.Config.IsNull() || !isSet(call.Planned) {
		return call.Planned, plan.outcome
	}
	if s.Respells() && call.Action() != contract.NoOp {
		plan.try(s.equivalent, (*Outcome).respellPlan)
	}
	if plan.Action() != contract.NoOp && !call.Prior.IsNull() && call.Config.IsWhollyKnown() {
		plan.try(s.keepKnown, (*Outcome).keepKnown)
	}
	for _, m := range s.planUnknown {
		plan.try([]*Mend{m}, (*Outcome).planUnknown)
	}
	return plan.Planned, plan.outcome
}

// A mendedPlan takes one edit after another, but none that makes it worse.
type mendedPlan struct {
	contract.PlanCall
	outcome Outcome
}

// try makes an edit with some mends, or lets them stand aside.
func (m *mendedPlan) try(mends []*Mend, edit func(*Outcome, contract.PlanCall, place) cty.Value) {
	if len(mends) == 0 {
		return
	}
	p := root(m.Schema, m.Planned, cursorFor(mends...))
	p.prior, p.config = m.Prior, m.Config
	var o Outcome
	edited := m.PlanCall
	edited.Planned = edit(&o, m.PlanCall, p)
	if edited.Planned.RawEquals(m.Planned) {
		return
	}
	reason := Worse(m.PlanCall, edited)
	if reason == "" && m.Action() == contract.Replace && edited.Action() == contract.Update {
		reason = WouldNotReplace
	}
	if reason != "" {
		m.outcome.Add(o.StoodAside(reason))
		return
	}
	m.PlanCall = edited
	m.outcome.Add(o)
}

// Worse returns why a mended plan must not be used in place of another, or "".
func Worse(own, mended contract.PlanCall) Reason {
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

// respellPlan gives back the configured spelling where the plan contradicts it, and
// then the prior one wherever it may.
func (o *Outcome) respellPlan(call contract.PlanCall, p place) cty.Value {
	contradictions := contract.CheckPlan(call.Schema, call.Prior, call.Config, call.Planned)
	p.want = call.Config
	p.value = p.edit(func(field place) cty.Value {
		path := cty.GetAttrPath(field.key.AsString())
		if !slices.ContainsFunc(contradictions, func(m contract.Mismatch) bool { return m.Path.HasPrefix(path) }) {
			return field.value
		}
		return o.respell(field)
	})
	return o.respellAsPrior(p, respellable{nulls: call.Legacy})
}

// keepKnown returns the prior state if the plan differs from it only by unknowns that are to be kept.
func (o *Outcome) keepKnown(call contract.PlanCall, p place) cty.Value {
	var keep func(place) cty.Value
	keep = func(p place) cty.Value {
		if p.value.IsKnown() {
			return p.edit(keep)
		}
		if len(p.active) == 0 || !p.unset || isAbsent(p.prior) {
			return p.value
		}
		o.credit(p.active...)
		return p.prior
	}
	kept := keep(p)
	matters := func(m contract.Mismatch) bool { return !call.Legacy || !isBlank(m.Want) || !isBlank(m.Got) }
	if len(o.Acted) == 0 || slices.ContainsFunc(contract.Differences(call.Prior, kept), matters) {
		return call.Planned
	}
	return call.Prior
}

func (o *Outcome) planUnknown(call contract.PlanCall, p place) cty.Value {
	// The values of a replacement come from a second plan, which is a create.
	changes := call.Action() == contract.Create || call.Action() == contract.Update
	return p.editTargets(func(p place) cty.Value {
		o.credit(p.active...)
		switch {
		case !p.unset:
			return unknownAsConfigured(p)
		case changes:
			return unknownAt(p)
		default:
			return p.value
		}
	})
}

func unknownAt(p place) cty.Value {
	switch {
	case !p.value.IsKnown():
		return p.value
	case p.shape.IsField():
		return cty.UnknownVal(p.shape.Type)
	default:
		return cty.UnknownVal(p.value.Type())
	}
}

// unknownAsConfigured makes a value unknown wherever its configuration is.
func unknownAsConfigured(p place) cty.Value {
	switch {
	case p.config.IsWhollyKnown():
		return p.value
	case !p.config.IsKnown():
		return unknownAt(p)
	case p.isAttribute() || !sameOutline(p.value, p.config):
		return p.config
	default:
		return p.edit(unknownAsConfigured)
	}
}
