package fix

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// hasWorked reports whether the changes that a cure is for are gone from a plan.
func (c *cure) hasWorked(next *survey) bool {
	r := next.same(c.cause.root)
	return r != nil && !slices.ContainsFunc(c.removes, r.stillHas)
}

func (r *root) stillHas(t target) bool {
	if t.path == nil {
		return slices.ContainsFunc(r.Diagnoses, func(d diagnose.Diagnosis) bool {
			return d.Cause == t.cause && slices.Contains(d.Addresses(), t.address)
		})
	}
	o := r.objects[t.address]
	if o == nil {
		return true
	}
	// The legacy SDK mixes empties into any plan that has another change.
	changes := changesOf(o)
	if slices.ContainsFunc(changes, isSubstantial) {
		changes = slices.DeleteFunc(changes, values.Difference.IsBetweenEmpties)
	}
	return slices.ContainsFunc(changes, func(d values.Difference) bool { return values.Overlap(d.Path, t.path) })
}

func changesOf(o *timeline.Object) []values.Difference {
	if o == nil || o.Plan == nil || o.Action() == contract.NoOp {
		return nil
	}
	return values.Diff(o.Plan.Prior, o.Plan.Planned)
}

func isSubstantial(d values.Difference) bool { return d.After.IsKnown() && !d.IsBetweenEmpties() }

// harmOf completes "the cures are taken back, because", or returns "" if the next plan is no worse for them.
func harmOf(cures []*cure, previous, next *survey) string {
	if next.Failure != nil {
		if previous.Failure != nil && !slices.ContainsFunc(cures, func(c *cure) bool { return !c.endsFailure(next) }) {
			return ""
		}
		return "the plan then fails"
	}
	for _, after := range next.roots {
		before := previous.same(after)
		if before == nil || !before.HasPlan {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(cures), func(c *cure) bool { return next.same(c.cause.root) != after })
		if harm := harmInRoot(own, before, after); harm != "" {
			return harm
		}
	}
	return ""
}

// endsFailure reports whether a plan that still fails has got past the fault that the cure is for.
func (c *cure) endsFailure(next *survey) bool {
	isSame := func(other lastapply.Fault) bool {
		fault := c.cause.fault
		return fault != nil && other.Type == fault.Type && slices.Equal(other.Paths, fault.Paths)
	}
	r := next.same(c.cause.root)
	if r == nil || len(next.Problems()) > 0 {
		return false
	}
	left := lastapply.OfPlan(r.Diagnoses)
	return len(left) > 0 && slices.ContainsFunc(lastapply.OfPlan(c.cause.root.Diagnoses), isSame) &&
		!slices.ContainsFunc(left, isSame)
}

func harmInRoot(cures []*cure, before, after *root) string {
	targets, routed := map[string][]cty.Path{}, map[string]bool{}
	// unjudged holds the targets of the cures that nobody has to judge.
	unjudged := map[string][]cty.Path{}
	// A mend for a failed apply is meant to make the plan show more of what the apply does.
	mayAdd := true
	for _, c := range cures {
		mayAdd = mayAdd && len(c.removes) == 0
		routed[c.route] = true
		for _, t := range c.removes {
			targets[t.address] = append(targets[t.address], t.path)
			if c.judgement == "" && len(t.path) > 0 {
				unjudged[t.address] = append(unjudged[t.address], t.path[:1])
			}
		}
	}
	for _, o := range slices.Concat(after.Input.Planned, after.Input.Deferred, after.Input.Outputs) {
		earlier := before.objects[o.Address()]
		// Our resource may plan the same change with other attributes.
		isPlannedOtherwise := routed[o.Type] && len(changesOf(earlier)) > 0
		switch {
		case o.Listing.Deposed:
		case makesAnew(o) && !makesAnew(earlier):
			return "the plan then replaces, creates or deletes " + o.Address()
		case !mayAdd && !isPlannedOtherwise && gainsChange(earlier, o):
			return "the plan then has a new change of " + o.Address()
		}
	}
	for _, d := range before.Diagnoses {
		for _, part := range d.Parts {
			address := part.Object().Address()
			isGone := func() bool { return losesChange(part, after.objects[address], targets[address]) }
			// A list may only be written or skipped as a whole, with all that differs in it.
			isBeside := func(c diagnose.Change) bool { return slices.ContainsFunc(unjudged[address], c.Overlaps) }
			switch {
			case part.MayKeepHeld() && !part.IsNoEdit() && isGone():
				return "it would hide what may be an edit of " + address
			case part.Rule == contract.Converge && part.Object().Plan != nil &&
				slices.ContainsFunc(part.Changes, isBeside) && before.judgementOn(part) != "" && isGone():
				return "it would also hide another difference of " + address
			}
		}
	}
	return ""
}

func makesAnew(o *timeline.Object) bool {
	anew := []contract.Action{contract.Create, contract.Replace, contract.Delete}
	return o != nil && slices.Contains(anew, o.Action())
}

func gainsChange(before, after *timeline.Object) bool {
	earlier := changesOf(before)
	if len(earlier) == 0 {
		return after.Action() != contract.NoOp && (before == nil || before.Action() == contract.NoOp)
	}
	return slices.ContainsFunc(changesOf(after), func(d values.Difference) bool {
		overlaps := func(old values.Difference) bool { return values.Overlap(old.Path[:min(1, len(old.Path))], d.Path) }
		return isSubstantial(d) && !slices.ContainsFunc(earlier, overlaps)
	})
}

// losesChange reports whether a change that no cure is for is no longer planned.
func losesChange(part diagnose.Diagnosis, after *timeline.Object, targets []cty.Path) bool {
	o := part.Object()
	return slices.ContainsFunc(part.Changes, func(c diagnose.Change) bool {
		field := o.Schema.Shape().At(c.Path[:min(1, len(c.Path))]).Field
		isProviders := field != nil && field.Computed && values.At(o.Plan.Config, c.Path[:1]).IsNull()
		if isProviders || slices.ContainsFunc(targets, c.Path.Equals) {
			return false
		}
		return !slices.ContainsFunc(changesOf(after), func(d values.Difference) bool { return c.Overlaps(d.Path) })
	})
}
