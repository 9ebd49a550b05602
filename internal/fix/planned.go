package fix

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// What a person must decide. Each completes "Take it only if".
const (
	serverIsRight  = "what the server holds is right. No apply will try to change that any more."
	meaningIsEqual = "both spellings mean the same to the server."
	driftMayHide   = "the other resource should decide this. Drift there will no longer show in any plan."
	untestedRoute  = "you want a resource that was tested on a model of AWS, and never on AWS itself."
	notEveryApply  = "you do not want this change in every apply."
	routeOnGuess   = "the cause is the one named, which is not certain."
)

// causesInPlan finds the cures for the changes of a plan.
func (s *session) causesInPlan(r *root) (all []*cause) {
	for _, d := range r.Diagnoses {
		if d.Rule != contract.Converge || d.IsWarning() || d.Cause.Kind == diagnose.KindIntended {
			continue
		}
		var order []string
		groups := map[string][]diagnose.Diagnosis{}
		for _, part := range d.Parts {
			treatment := fmt.Sprint(part.IsNoEdit(), part.MayKeepHeld(), r.judgementOn(part),
				s.isApproved(part.Object().Address()), r.hasEdits(d, part))
			if d.Cause == diagnose.NewEveryTime {
				treatment = fmt.Sprint(r.hasEdits(d, part)) // they share one call, so they are approved together
			}
			if groups[treatment] == nil {
				order = append(order, treatment)
			}
			groups[treatment] = append(groups[treatment], part)
		}
		for _, treatment := range order {
			all = append(all, r.causeOf(d, groups[treatment]))
		}
	}
	return all
}

// causeOf takes those parts of a diagnosis that get the same treatment.
func (r *root) causeOf(whole diagnose.Diagnosis, parts []diagnose.Diagnosis) *cause {
	d, first := whole, parts[0]
	d.Objects, d.Changes, d.Block = nil, nil, first.Block
	c := &cause{root: r, mayBeEdit: first.MayKeepHeld() && !first.IsNoEdit()}
	c.remedy = cmp.Or(d.Cause.Remedy, d.Cause.Explanation)
	for _, part := range parts {
		if o := part.Object(); !slices.Contains(d.Objects, o) {
			d.Objects = append(d.Objects, o)
		}
		for _, change := range part.Changes {
			c.paths = append(c.paths, diagnose.PublicPath(part.Object(), change.Path))
			if part.Object() == first.Object() {
				d.Changes = append(d.Changes, change)
			}
		}
	}
	slices.Sort(c.paths)
	c.addresses, c.paths = d.Addresses(), slices.Compact(c.paths)
	c.replaces = d.Replacements() > 0 || d.Cause.Kind == diagnose.KindMissing
	c.title, c.seen = r.Describe(d)

	route := routeCure(d, parts)
	if !first.MayKeepHeld() {
		c.add(r.planTimeCure(whole, parts), route)
		return c
	}
	c.add(r.editCure(whole, parts))
	if route != nil && route.judgement != untestedRoute {
		c.add(route)
	}
	// An equivalence also holds for the next value. Only a strict one empties the plan without an apply.
	general, exact := r.generalCure(d, parts), r.exactCure(c, parts)
	if first.IsSpellingOnly() {
		c.add(general)
	}
	c.add(exact, general, route)
	return c
}

// judgementOn says what a person must decide before an object keeps what it holds. That is nothing only if
// the meaning is certainly the same: the spellings are of a kind that has one meaning for every server, or this
// server was seen to make the one from the other. It may do that to an order or a version such as 1.10 that mattered.
func (r *root) judgementOn(part diagnose.Diagnosis) string {
	if part.Cause != diagnose.Respelt {
		return serverIsRight
	}
	mayMatter := func(e mend.Equivalence) bool { return e == mend.Order || e == mend.Number }
	isOlder := func(argument string) bool { return !r.findings.WasRewritten(part.Object(), argument) }
	switch {
	case len(part.Equivalences) == 0 || slices.ContainsFunc(part.Equivalences, mayMatter):
		return meaningIsEqual
	case part.IsSpellingOnly() || !slices.ContainsFunc(part.Arguments(), isOlder):
		return ""
	default:
		return meaningIsEqual
	}
}

func targetsOf(parts []diagnose.Diagnosis) (targets []target) {
	for _, part := range parts {
		for _, change := range part.Changes {
			targets = append(targets, target{address: part.Object().Address(), path: change.Path})
		}
	}
	return targets
}

// hasEdits reports whether each change of a part has an edit that no other object disputes, or would get too.
func (r *root) hasEdits(whole, part diagnose.Diagnosis) bool {
	isUnusable := func(edit diagnose.Edit) bool {
		return !r.mayEdit(edit) || !slices.ContainsFunc(whole.Edits, func(agreed diagnose.Edit) bool {
			return samePlace(agreed, edit) && len(agreed.AlsoReaches) == 0
		})
	}
	return len(part.Edits) > 0 && len(part.Edits) == len(part.Changes) && !slices.ContainsFunc(part.Edits, isUnusable)
}

func samePlace(a, b diagnose.Edit) bool {
	return a.Range == b.Range && a.Action == b.Action && a.Reference == b.Reference &&
		(a.Action == diagnose.Rewrite || a.Path.Equals(b.Path))
}

func (r *root) editCure(whole diagnose.Diagnosis, parts []diagnose.Diagnosis) *cure {
	if !r.hasEdits(whole, parts[0]) {
		return nil
	}
	c := &cure{judgement: r.judgementOn(parts[0]), removes: targetsOf(parts)}
	atFault := map[*timeline.Object]bool{}
	for _, part := range parts {
		atFault[part.Object()] = true
	}
	for _, part := range parts {
		for _, edit := range part.Edits {
			if slices.ContainsFunc(c.edits, func(other diagnose.Edit) bool { return samePlace(other, edit) }) {
				continue
			}
			if r.reachesOthers(edit, part.Object(), atFault) {
				return nil
			}
			if c.edits = append(c.edits, edit); edit.Action == diagnose.IgnoreChanges {
				c.judgement = driftMayHide
			}
		}
	}
	return c
}

// planTimeCure may leave a change, since the value may have changed for good since the last apply.
func (r *root) planTimeCure(whole diagnose.Diagnosis, parts []diagnose.Diagnosis) *cure {
	if whole.Cause != diagnose.NewEveryTime || len(parts) < len(whole.Parts) {
		return nil
	}
	c := r.editCure(whole, parts)
	if c != nil {
		c.judgement, c.removes = notEveryApply, wholeOf(whole, parts)
	}
	return c
}

// wholeOf returns the targets of a cure that ends a diagnosis, though it may leave a change.
func wholeOf(d diagnose.Diagnosis, parts []diagnose.Diagnosis) (targets []target) {
	for _, part := range parts {
		targets = append(targets, target{address: part.Object().Address(), cause: d.Cause})
	}
	return targets
}

// reachesOthers reports whether an edit for one object may also change an instance that is not at fault.
func (r *root) reachesOthers(edit diagnose.Edit, o *timeline.Object, atFault map[*timeline.Object]bool) bool {
	configured := values.At(o.Plan.Config, edit.Path)
	return slices.ContainsFunc(r.instancesOf(edit.Block), func(other *timeline.Object) bool {
		if atFault[other] || other.Plan == nil || other.Action() == contract.Delete {
			return false
		}
		return edit.Action != diagnose.Rewrite || values.Identical(values.At(other.Plan.Config, edit.Path), configured)
	})
}

// exactCure leaves out just the planned changes. If it cannot, it tells the cause why.
func (r *root) exactCure(of *cause, parts []diagnose.Diagnosis) *cure {
	c := &cure{judgement: r.judgementOn(parts[0]), removes: targetsOf(parts)}
	for _, part := range parts {
		mends, err := mend.Propose(part.Object(), r.Input.Planned, part.Paths()...)
		if err != nil {
			of.remedy = fmt.Sprintf("No exact mend can be written, because %v. %s", err, of.remedy)
			return nil
		}
		c.mends = append(c.mends, mends...)
	}
	return c
}

// generalCure has the mends of the diagnosis, which hold no value.
func (r *root) generalCure(d diagnose.Diagnosis, parts []diagnose.Diagnosis) *cure {
	mends, ok := r.narrowed(d.Mends, d.Objects)
	if !ok || len(mends) == 0 {
		return nil
	}
	return &cure{mends: mends, judgement: r.judgementOn(parts[0]), removes: targetsOf(parts)}
}

// narrowed gives each object its own copy of mends for its type, with a `where`. It reports false if
// an object cannot be told from others. For many objects that are all there are, the type is enough.
func (r *root) narrowed(mends []mend.Mend, objects []*timeline.Object) (narrow []mend.Mend, ok bool) {
	const few = 3
	if len(mends) == 0 || len(objects) == 0 {
		return nil, false
	}
	others := slices.DeleteFunc(slices.Clone(r.Input.Planned), func(o *timeline.Object) bool {
		return o.Type != objects[0].Type || slices.Contains(objects, o)
	})
	if len(others) == 0 && len(objects) > few {
		return mends, true
	}
	for _, o := range objects {
		where, err := mend.WhereFor(o, others)
		if err != nil {
			return nil, false
		}
		for _, m := range mends {
			if m.Where = where; !slices.ContainsFunc(narrow, m.Equal) {
				narrow = append(narrow, m)
			}
		}
	}
	return narrow, true
}

func routeCure(d diagnose.Diagnosis, parts []diagnose.Diagnosis) *cure {
	if !d.Route {
		return nil
	}
	judgement := judgementOnRoute(d.Object().Type, d.Cause.Kind, d.Certain)
	return &cure{route: d.Object().Type, judgement: judgement, removes: wholeOf(d, parts)}
}

// mayLackValue reports whether the server may not hold what was configured.
func mayLackValue(kind diagnose.Kind) bool {
	return kind == diagnose.KindNotReturned || kind == diagnose.KindOtherValue
}

func judgementOnRoute(resourceType string, kind diagnose.Kind, isCertain bool) string {
	switch {
	case family.Of(resourceType) == family.AWS:
		return untestedRoute
	case mayLackValue(kind):
		return serverIsRight // our resources take the server's answer to a write for the truth
	case !isCertain:
		return routeOnGuess
	default:
		return ""
	}
}
