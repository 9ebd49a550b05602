package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// explainFinalPlan goes by changes that lead from the first plan to the final one.
func (d *Diagnosis) explainFinalPlan(violation contract.Violation) {
	o := d.Object()
	first, final := o.Promise(), o.FinalPlan
	switch {
	case o.Unmended != nil && len(contract.JudgeFinalPlan(*first, *o.Unmended)) == 0 && o.Inferred:
		d.Cause = SavedWithoutMends
	case o.Inferred && isSavedWithMends(o, d.Changes):
		d.Cause, d.Certain = SavedWithMends, false
	case inputChanged(o, d.Changes):
		d.Cause = InputChanged
	case violation.Kind == contract.WrongAction && final.Action() == contract.Replace:
		d.Cause = LateReplacement
	case d.explainSpelling(d.Changes):
	case !first.Config.IsWhollyKnown() || o.HadUnknownProviderConfig():
		d.Cause = UnknownIgnored
	default:
		// A saved plan does not say for sure which arguments were unknown.
		d.Cause, d.Certain = UnstablePlan, !o.Inferred
	}
}

// isSavedWithMends reports whether a saved plan has the stored value wherever the final plan has the
// configured one, although the provider was not told of any change: it plans the same for the same input.
func isSavedWithMends(o *timeline.Object, changes []Change) bool {
	final := o.FinalPlan
	return len(changes) > 0 && !final.Prior.IsNull() && o.Unmended == nil && !slices.ContainsFunc(changes, func(c Change) bool {
		_, isSpelling := spellingOf([]Change{{c.Path, c.After, c.Before}})
		return !isSpelling || values.IsEmpty(c.Before) ||
			!values.At(final.Prior, c.Path).RawEquals(c.Before) || !values.At(final.Config, c.Path).RawEquals(c.After)
	})
}

// inputChanged reports whether an argument was known in the first plan, and is another in the final one.
func inputChanged(o *timeline.Object, changes []Change) bool {
	first, final := o.Promise(), o.FinalPlan
	if !o.Inferred {
		return len(contract.CheckCompatible(o.Schema, first.Config, final.Config)) > 0
	}
	// A saved plan has no configuration. But a provider plans a configured value as it is.
	return slices.ContainsFunc(changes, func(c Change) bool {
		configured := values.At(final.Config, c.Path)
		_, isSpelling := spellingOf([]Change{c})
		return !values.Opaque(configured) && !values.Opaque(c.Before) && !values.IsEmpty(c.Before) && !isSpelling &&
			configured.RawEquals(c.After) && values.At(first.Config, c.Path).IsWhollyKnown()
	})
}
