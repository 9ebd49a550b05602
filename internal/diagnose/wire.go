package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// provedByWire finds the two kinds of a never-empty plan that the CLI's own calls prove: a plan whose only
// change to an object is a spelling, and an update that left a value as it was.
func provedByWire(o *timeline.Object) []Diagnosis {
	if o.Apply != nil {
		return ofIdleUpdate(o)
	}
	if action := o.Action(); o.Plan == nil || o.Inferred || o.FinalPlan != nil ||
		action != contract.Update && action != contract.Replace {
		return nil
	}
	d := Diagnosis{Rule: contract.Converge, Objects: []*timeline.Object{o}, Changes: plannedChanges(*o.Plan),
		Certain: true}
	if d.explainResult(); !d.IsSpellingOnly() || !o.Plan.Config.IsWhollyKnown() {
		return nil
	}
	d.Mends = mend.Suggest(o, contract.Converge)
	return []Diagnosis{d}
}

// ofIdleUpdate looks at the legacy SDK, which returns what the server holds after an update. Where that
// is the old value, the next plan starts from the same state and configuration as this one.
func ofIdleUpdate(o *timeline.Object) []Diagnosis {
	call := o.Apply
	if !call.Legacy || call.Failed || call.Prior.IsNull() || call.Result.IsNull() {
		return nil
	}
	plan := contract.PlanCall{Schema: call.Schema, Prior: call.Prior, Config: call.Config, Planned: call.Planned,
		Legacy: true}
	idle := slices.DeleteFunc(plannedChanges(plan), func(c Change) bool {
		held, _ := values.Follow(call.Result, c.Path)
		return !c.After.IsWhollyKnown() || values.IsEmpty(c.Before) && values.IsEmpty(c.After) ||
			isComputed(call.Schema, call.Config, c.Path) || !values.Identical(held, c.Before) ||
			isInChangedSet(c.Path, call.ApplyCall)
	})
	if len(idle) == 0 {
		return nil
	}
	plan.Prior = call.Result
	next := &timeline.Object{Type: o.Type, Provider: o.Provider, Schema: o.Schema, Plan: &plan, Previous: o}
	d := Diagnosis{Rule: contract.Converge, Objects: []*timeline.Object{next}, Changes: idle, Certain: true}
	d.explainResult()
	d.Objects, d.Mends = []*timeline.Object{o}, mend.Suggest(next, contract.Converge)
	return []Diagnosis{d}
}

// isInChangedSet reports whether a path leads into a set or a list that the apply has changed. An element that
// is not found in the result may then be there with other computed values, or at another position.
func isInChangedSet(path cty.Path, call contract.ApplyCall) bool {
	for i := range path {
		prior := values.At(call.Prior, path[:i])
		if t := prior.Type(); t.IsSetType() || t.IsListType() && !values.Opaque(prior) && prior.LengthInt() > 1 {
			return !values.Identical(prior, values.At(call.Result, path[:i]))
		}
	}
	return false
}
