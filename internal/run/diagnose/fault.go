package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A fault is a violation with the calls that show it. It holds values, so it never
// leaves this package.
type fault struct {
	resource  *schema.Resource
	violation contract.Violation
	calls     calls
}

// diagnosis describes the fault without any value.
func (f fault) diagnosis() record.Diagnosis {
	mismatches := f.violation.Mismatches
	switch f.violation.Kind {
	case contract.ObjectGone:
		mismatches = nil // no one attribute is at fault
	case contract.WriteOnlyReturned, contract.InvalidReplacePath, contract.UnknownAfterApply:
	default:
		mismatches = innermost(mismatches)
	}
	d := record.Diagnosis{
		Resource:  f.resource.Name,
		Rule:      f.violation.Rule,
		Calls:     f.sequence(),
		Tolerated: f.violation.Tolerated,
		Mends:     mend.Suggest(f.object(), f.violation.Rule),
	}
	for _, m := range mismatches {
		// Hiding a step can make several paths one.
		if change := f.change(m); !slices.Contains(d.Changes, change) {
			d.Changes = append(d.Changes, change)
		}
	}
	d.Cause = f.cause(mismatches, d.Mends)
	if d.Rule == contract.ApplyResult && !d.Tolerated {
		apply := f.calls.Apply
		d.Tainted = !apply.Failed && apply.Prior.IsNull() && !apply.Result.IsNull()
	}
	return d
}

func (f fault) change(m contract.Mismatch) record.Change {
	change := record.Change{Path: record.NewPath(f.resource.Object, m.Path), Kind: m.Kind(), From: shapeOf(m.Want), To: shapeOf(m.Got)}
	if change.From == record.Known && change.To == record.Known && m.Want.CanIterateElements() && m.Got.CanIterateElements() {
		switch before, after := m.Want.LengthInt(), m.Got.LengthInt(); {
		case after > before:
			change.To = record.Longer
		case after < before:
			change.To = record.Shorter
		}
	}
	return change
}

func shapeOf(v cty.Value) record.Shape {
	switch {
	case !v.IsKnown():
		return record.Unknown
	case v.IsNull():
		return record.Null
	default:
		return record.Known
	}
}

func (f fault) sequence() []record.Call {
	var calls []record.Call
	addPlan := func(plan *contract.PlanCall) {
		if plan != nil {
			calls = append(calls, record.Call{Method: protocol.Plan, Action: plan.Action(), UnknownArguments: !plan.Config.IsWhollyKnown()})
		}
	}
	addPlan(f.calls.FirstPlan)
	if apply := f.calls.Apply; apply == nil {
		addPlan(f.calls.Plan)
	} else {
		action := contract.Update
		switch {
		case apply.Prior.IsNull():
			action = contract.Create
		case apply.Planned.IsNull():
			action = contract.Delete
		}
		calls = append(calls, record.Call{Method: protocol.Plan, Action: action}, record.Call{Method: protocol.Apply, Action: action})
	}
	if f.calls.Read != nil {
		calls = append(calls, record.Call{Method: protocol.Read})
	}
	addPlan(f.calls.NextPlan)
	return calls
}

type calls struct {
	FirstPlan, Plan *contract.PlanCall
	Apply           *contract.ApplyCall
	Read            *contract.ReadCall
	NextPlan        *contract.PlanCall
}

func (f fault) object() *timeline.Object {
	o := &timeline.Object{Type: f.resource.Name, Schema: f.resource.Object, Plan: f.calls.FirstPlan, FinalPlan: f.calls.Plan}
	if f.calls.Apply != nil {
		o.Apply = &timeline.Applied{ApplyCall: *f.calls.Apply}
	}
	if f.calls.NextPlan != nil {
		return &timeline.Object{Type: o.Type, Schema: o.Schema, Read: f.calls.Read, Plan: f.calls.NextPlan, Previous: o}
	}
	return o
}
