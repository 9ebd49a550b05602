package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// explainFinalPlan goes by changes that lead from the first plan to the final one.
func (d *Diagnosis) explainFinalPlan(violation contract.Violation, g *graph) {
	o := d.Object()
	first, final := o.Promise(), o.FinalPlan
	switch {
	case o.Unmended != nil && len(contract.JudgeFinalPlan(*first, *o.Unmended)) == 0 && o.Inferred:
		d.Cause = SavedWithoutMends
	case o.Inferred && isSavedWithMends(o, d.Changes):
		d.Cause, d.Certain = SavedWithMends, false
	case d.explainDynamic(g):
	case inputChanged(o, d.Changes, g):
		d.Cause = InputChanged
		d.nameInput(g)
	case violation.Kind == contract.WrongAction && final.Action() == contract.Replace:
		d.Cause = LateReplacement
	case d.explainSpelling(d.Changes):
	case hadUnknownArgument(o, nil, g):
		d.Cause = UnknownIgnored
	case o.HadUnknownProviderConfig() || g.blocks[o] != nil && g.anyUnknown(o, g.blocks[o].Provider().Origins(nil)):
		d.Cause = UnknownProviderConfig
	default:
		// Without the text, a saved plan does not say for sure which arguments were unknown.
		d.Cause, d.Certain = UnstablePlan, !o.Inferred ||
			g.blocks[o] != nil && !slices.ContainsFunc(g.origins(o, nil), mayHaveChanged)
		if !d.Certain {
			d.nameInput(g)
		}
	}
}

func mayHaveChanged(origin tracer.Origin) bool {
	return origin.Kind != tracer.Literal && origin.Kind != tracer.Input
}

// hadUnknownArgument reports whether the configuration was unknown at a path, or below it, in the first plan.
func hadUnknownArgument(o *timeline.Object, path cty.Path, g *graph) bool {
	if o.Inferred && g.blocks[o] != nil {
		return g.anyUnknown(o, g.origins(o, path))
	}
	return !values.At(o.Promise().Config, path).IsWhollyKnown()
}

func (g *graph) anyUnknown(o *timeline.Object, origins []tracer.Origin) bool {
	return slices.ContainsFunc(origins, func(origin tracer.Origin) bool {
		return origin.IsAlwaysNew() || g.referred(o, origin, isUnknown) != nil
	})
}

// explainDynamic finds a dynamic block of which the first plan did not know how often it occurs.
func (d *Diagnosis) explainDynamic(g *graph) bool {
	o := d.Object()
	if g.blocks[o] == nil || d.argument() == "" {
		return false
	}
	for _, dynamic := range g.blocks[o].DynamicBlocks(d.argument()) {
		wasUnknown := !o.Inferred && !values.Attribute(o.Promise().Config, d.argument()).IsKnown()
		i := slices.IndexFunc(dynamic.ForEach, func(origin tracer.Origin) bool {
			return wasUnknown && origin.Kind == tracer.Reference || g.referred(o, origin, isUnknown) != nil
		})
		if i >= 0 {
			*d = withInput(*d, dynamic.ForEach[i])
			d.Cause, d.Place = DynamicUnknown, dynamic.Range
			return true
		}
	}
	return false
}

// nameInput says which file, data source or resource a changed argument is made from.
func (d *Diagnosis) nameInput(g *graph) {
	o := d.Object()
	var origins []tracer.Origin
	for _, c := range d.Changes {
		origins = append(origins, g.origins(o, c.Path)...)
	}
	if !o.Inferred {
		for _, m := range contract.CheckCompatible(o.Schema, o.Promise().Config, o.FinalPlan.Config) {
			origins = append(origins, g.origins(o, m.Path)...)
		}
	}
	for _, isLikely := range []func(tracer.Origin) bool{isOutsideInput, tracer.Origin.NamesAttribute} {
		if i := slices.IndexFunc(origins, isLikely); i >= 0 {
			*d = withInput(*d, origins[i])
			return
		}
	}
}

// isSavedWithMends reports whether a saved plan has the stored value wherever the final plan has the
// configured one, although the provider was not told of any change: it plans the same for the same input.
func isSavedWithMends(o *timeline.Object, changes []Change) bool {
	final := o.FinalPlan
	return len(changes) > 0 && !final.Prior.IsNull() && o.Unmended == nil &&
		!slices.ContainsFunc(changes, func(c Change) bool {
			_, isSpelling := spellingOf([]Change{{c.Path, c.After, c.Before}})
			return !isSpelling || values.IsEmpty(c.Before) ||
				!values.At(final.Prior, c.Path).RawEquals(c.Before) || !values.At(final.Config, c.Path).RawEquals(c.After)
		})
}

// inputChanged reports whether an argument was known in the first plan, and is another in the final one.
func inputChanged(o *timeline.Object, changes []Change, g *graph) bool {
	first, final := o.Promise(), o.FinalPlan
	if !o.Inferred {
		return len(contract.CheckCompatible(o.Schema, first.Config, final.Config)) > 0
	}
	// A saved plan has no configuration. But a provider plans a configured value as it is.
	return slices.ContainsFunc(changes, func(c Change) bool {
		configured := values.At(final.Config, c.Path)
		_, isSpelling := spellingOf([]Change{c})
		if values.Opaque(configured) || !c.Before.IsKnown() || isSpelling || !configured.RawEquals(c.After) ||
			hadUnknownArgument(o, outsideSets(c.Path, first.Planned, final.Planned), g) {
			return false
		}
		if g.blocks[o] == nil {
			return !values.IsEmpty(c.Before) // an unknown may have been planned as empty
		}
		return slices.ContainsFunc(g.origins(o, c.Path), mayHaveChanged)
	})
}
