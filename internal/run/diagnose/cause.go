package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

var causesByKind = map[contract.Kind]record.Cause{
	contract.InvalidReplacePath: record.InvalidReplacePath,
	contract.WriteOnlyReturned:  record.WriteOnlyReturned,
	contract.UnknownAfterApply:  record.LeftUnknown,
	contract.ObjectKept:         record.ObjectKept,
}

// cause names the likely reason, from the mismatches and the mends that cure them.
func (f fault) cause(mismatches []contract.Mismatch, mends []mend.Mend) record.Cause {
	rule, kind := f.violation.Rule, f.violation.Kind
	if rule == contract.ApplyResult && f.calls.Apply.Failed {
		return record.FailedHalfway
	}
	if cause, ok := causesByKind[kind]; ok {
		return cause
	}
	switch {
	case kind == contract.ObjectGone && rule == contract.Converge:
		return record.ObjectNotFound
	case kind == contract.ObjectGone:
		return record.ObjectLost
	case rule == contract.FinalPlan && kind == contract.WrongAction:
		return record.LateReplacement
	case len(mismatches) == 0:
		return record.AlwaysReplaced
	case len(mends) > 0 && !slices.ContainsFunc(mends, func(m mend.Mend) bool { return m.Equivalent == "" }):
		return record.Respelt
	case rule == contract.FinalPlan && f.calls.FirstPlan.Config.IsWhollyKnown():
		return record.UnstablePlan
	case rule == contract.FinalPlan:
		return record.UnknownIgnored
	case rule == contract.PlanValid && kind == contract.Appeared:
		return record.UndeclaredDefault
	case rule == contract.PlanValid:
		return record.PlanRewrites
	default:
		return f.resultCause(mismatches)
	}
}

// resultCause explains an object that is not as planned, after apply or after the
// refresh that follows. A computed value usually differs because an argument does,
// so an argument decides.
func (f fault) resultCause(mismatches []contract.Mismatch) record.Cause {
	apply := f.calls.Apply
	i := slices.IndexFunc(mismatches, func(m contract.Mismatch) bool { return !isComputed(apply.Schema, apply.Config, m.Path) })
	switch {
	case i < 0 && f.violation.Rule == contract.ApplyResult:
		return record.StaleComputed
	case i < 0 && f.violation.Kind == contract.BecameUnknown:
		return record.AlwaysUnknown
	case i < 0:
		return record.AlwaysRecomputed
	}
	wanted, held := mismatches[i].Want, mismatches[i].Got
	if f.violation.Rule == contract.Converge {
		wanted, held = held, wanted // the next plan leads from what is held to what is wanted
	}
	switch {
	case held.IsNull():
		return record.ValueNotReturned
	case valueAt(apply.Prior, mismatches[i].Path).RawEquals(held):
		return record.OldValueStays
	case wanted.IsNull():
		return record.UndeclaredDefault
	default:
		return record.ValueNotKept
	}
}

// staleComputed keeps those of the legacy SDK's mismatches that can mislead a
// dependent: computed values that were planned as known. Its empty value for a
// null, and the reverse, is how that SDK writes "nothing".
func staleComputed(apply contract.ApplyCall, mismatches []contract.Mismatch) []contract.Mismatch {
	return slices.DeleteFunc(innermost(mismatches), func(m contract.Mismatch) bool {
		return !m.Want.IsKnown() || !isComputed(apply.Schema, apply.Config, m.Path) || isEmpty(m.Want) && isEmpty(m.Got)
	})
}

func isEmpty(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case v.CanIterateElements():
		return !slices.ContainsFunc(v.AsValueSlice(), func(element cty.Value) bool { return !isEmpty(element) })
	default:
		return v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False)
	}
}

// isComputed reports whether the provider chooses the value at a path. Inside a set
// nothing leads to the configured element, so there an argument counts as set.
func isComputed(root *schema.Object, config cty.Value, path cty.Path) bool {
	shape, inSet := root.Shape(), false
	for i, step := range path {
		inSet = inSet || shape.Type.IsSetType()
		if key := values.KeyOf(step); key.IsKnown() && key.Type() == cty.String {
			shape = shape.Key(key.AsString())
		} else {
			shape = shape.Index(0)
		}
		if shape.IsField() && shape.Field.Computed && (!shape.Field.Optional || !inSet && valueAt(config, path[:i+1]).IsNull()) {
			return true
		}
	}
	return false
}

// valueAt returns null where a path leads nowhere.
func valueAt(v cty.Value, path cty.Path) cty.Value {
	if slices.ContainsFunc(path, func(step cty.PathStep) bool { return !values.KeyOf(step).IsKnown() }) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	found, _ := values.Follow(v, path)
	return found
}
