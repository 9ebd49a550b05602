package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// A reading explains every change of one plan. Each either has a cause of its own, or follows
// from another object's change. Last, each follower is given to the cause that it leads back to.
type reading struct {
	Input
	*graph
	// stale holds the computed values that the apply before the plan had planned wrongly.
	stale map[*timeline.Object][]Change
	// neighbours is built when the first conflict is looked for.
	neighbours *neighbours

	// pending holds a change under each target of a depends_on, or nil if there is none.
	pending map[string]*timeline.Object
	isAdded map[string]bool

	found []Diagnosis
	links []link
	// fallbacks explains an object whose change may also hold an edit, in case it leads back to noise or to nothing.
	fallbacks map[*timeline.Object][]Diagnosis
}

// A link says that an object changes because one of a group does.
type link struct {
	from *group
	to   *timeline.Object
}

func readPlan(in Input, inApply []Diagnosis) *reading {
	objects := slices.Concat(in.Planned, in.Deferred)
	if !slices.ContainsFunc(objects, isListed) {
		objects = append(objects, in.Outputs...)
	}
	r := &reading{Input: in, graph: newGraph(in.readConfig(), objects), stale: map[*timeline.Object][]Change{}}
	r.fallbacks, r.pending = map[*timeline.Object][]Diagnosis{}, map[string]*timeline.Object{}
	r.isAdded = map[string]bool{}
	for _, d := range inApply {
		if d.Tolerated {
			r.stale[d.Object()] = append(r.stale[d.Object()], d.Changes...)
		}
	}
	for _, o := range objects {
		r.explain(o)
		for _, d := range knownFaultsOf(o, in.readConfig) {
			d.Block = r.blocks[o]
			r.add(d)
		}
	}
	return r
}

// isListed reports whether the CLI's plan lists an object.
func isListed(o *timeline.Object) bool {
	return o.Action() != contract.NoOp || o.Listing.MovedFrom != "" || o.Listing.Importing
}

// Changes counts what a plan lists. Outputs count only if nothing else changes.
func (in Input) Changes() (count int) {
	for _, o := range slices.Concat(in.Planned, in.Deferred) {
		if isListed(o) {
			count++
		}
	}
	if count == 0 {
		return len(in.Outputs)
	}
	return count
}

func (r *reading) diagnosis(o *timeline.Object, cause Cause, changes ...Change) Diagnosis {
	return Diagnosis{Cause: cause, Rule: contract.Converge, Objects: []*timeline.Object{o}, Changes: changes,
		Block: r.blocks[o]}
}

func (r *reading) add(d Diagnosis) { r.found = append(r.found, d) }

func (r *reading) intended(o *timeline.Object, cause Cause) {
	d := r.diagnosis(o, cause)
	d.Certain = true
	r.add(d)
}

func (r *reading) follows(o *timeline.Object, groups []*group) bool {
	for _, from := range groups {
		r.links = append(r.links, link{from: from, to: o})
	}
	return len(groups) > 0
}

func (r *reading) explain(o *timeline.Object) {
	switch action, listing := o.Action(), o.Listing; {
	case action == planjson.Reading:
		r.explainDeferral(o)
	case action == planjson.Invoking:
		r.intended(o, Invoked)
	case action == contract.NoOp && listing.Importing:
		r.intended(o, Imported)
	case action == contract.NoOp && listing.MovedFrom != "":
		r.intended(o, Moved)
	case action == contract.NoOp:
	case listing.Deposed:
		r.intended(o, LeftOver)
	case action == contract.Create && o.Read != nil && o.Read.Result.IsNull():
		r.add(r.explainGone(o))
	case action == contract.Create:
		r.explainRepetition(o, Added)
	case action == contract.Delete || action == planjson.Forgetting:
		r.explainRepetition(o, Removed)
	case listing.Reason == "replace_because_tainted":
		r.intended(o, IsTainted)
	case listing.Reason == "replace_by_request":
		r.intended(o, ReplaceRequested)
	case listing.Reason == "replace_by_triggers":
		r.explainTrigger(o)
	default:
		r.explainUpdate(o)
	}
}

func (r *reading) explainTrigger(o *timeline.Object) {
	if block := r.blocks[o]; block != nil {
		triggers := block.ReplaceTriggers()
		if r.follows(o, r.allReferred(o, triggers, isChanging)) || r.follows(o, r.allReferred(o, triggers, isPending)) {
			return
		}
	}
	r.intended(o, Triggered)
}

// explainUpdate explains an update, or a replacement that the provider has asked for.
func (r *reading) explainUpdate(o *timeline.Object) {
	all := differences(*o.Plan)
	forcing := all
	if o.Action() == contract.Replace {
		forcing = forcingChanges(*o.Plan, all)
	}
	if d, ok := r.explainRenewal(o, forcing); ok {
		r.add(d)
		return
	}
	if r.explainChanges(o, slices.DeleteFunc(slices.Clone(forcing),
		func(c Change) bool { return values.Identical(c.Before, c.After) })) {
		return
	}
	// Only computed values change at the paths that force the replacement, so something else has set that off.
	arguments := slices.DeleteFunc(slices.Clone(all), func(c Change) bool {
		return values.IsBlank(values.At(o.Plan.Config, c.Path[:min(1, len(c.Path))]))
	})
	if len(o.Plan.RequiresReplace) > 0 && r.explainChanges(o, slices.DeleteFunc(arguments, Change.isBetweenEmpties)) {
		r.add(r.diagnosis(o, UnknownForces, forcing...))
		return
	}
	r.explainComputed(o, forcing)
}

// forcingChanges returns those that force a replacement. The plan shows the values of the new object,
// so it may show none there. It then returns the paths that the provider has named.
func forcingChanges(plan contract.PlanCall, all []Change) (forcing []Change) {
	if len(plan.RequiresReplace) == 0 {
		return all
	}
	if forcing = slices.DeleteFunc(slices.Clone(all),
		func(c Change) bool { return !overlapsAny(c.Path, plan.RequiresReplace) }); len(forcing) > 0 {
		return forcing
	}
	for _, path := range plan.RequiresReplace {
		forcing = append(forcing, changeOf(plan, path))
	}
	return forcing
}

// explainChanges explains the changes of arguments, and reports whether there are any.
func (r *reading) explainChanges(o *timeline.Object, changes []Change) bool {
	var known []Change
	isExplained := false
	for _, c := range changes {
		switch {
		case isProviders(o, c, changes):
		case !c.After.IsWhollyKnown() && r.explainUnknown(o, c):
			isExplained = true
		case c.After.IsKnown():
			known = append(known, c)
		}
	}
	// Once the legacy SDK plans any change, it also swaps null and empty elsewhere.
	counts := func(c Change) bool {
		isWritten := !o.Inferred && !values.IsBlank(c.After) && values.At(o.Plan.Config, c.Path).RawEquals(c.After)
		return isWritten || isSubstantial(c)
	}
	if known = preferring(known, counts); isExplained && !slices.ContainsFunc(known, counts) {
		return true
	}
	earlier := len(r.found)
	for _, ofArgument := range byArgument(known) {
		r.explainArgument(o, ofArgument)
	}
	r.found = append(r.found[:earlier], joinAlike(r.found[earlier:])...)
	return isExplained || len(known) > 0
}

// explainComputed explains a plan in which no argument changes, as far as the plan shows.
func (r *reading) explainComputed(o *timeline.Object, changes []Change) {
	// A provider may plan an argument as unknown, which hides that it differs from the configuration.
	var hidden []Change
	for _, c := range changes {
		configured := values.At(o.Plan.Config, c.Path)
		if !c.After.IsKnown() && configured.IsWhollyKnown() && !configured.IsNull() &&
			!values.Identical(c.Before, configured) {
			hidden = append(hidden, Change{c.Path, c.Before, configured})
		}
	}
	for _, ofArgument := range byArgument(hidden) {
		r.found = append(r.found, r.explainValues(o, ofArgument)...)
	}
	block := r.blocks[o]
	switch {
	case len(hidden) > 0:
	case block != nil && r.follows(o, r.allReferred(o, block.Provider().Origins(nil), isUnknown)):
	case len(changes) == 0 && o.Listing.Importing:
		r.intended(o, Imported)
	case len(changes) == 0 && !r.AfterApply:
		r.intended(o, NothingVisible)
	case o.Type == planjson.OutputType:
		r.intended(o, OutputChanges)
	case r.config == nil && o.Inferred && !slices.ContainsFunc(changes, isKnown):
		r.add(r.diagnosis(o, UntracedUnknown, changes...))
	default:
		d := r.diagnosis(o, AlwaysUnknown, preferring(changes, isKnown)...)
		d.Certain = r.AfterApply && len(changes) > 0 && (o.Previous != nil || o.Read == nil)
		r.add(d)
	}
}
