package diagnose

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// explainUnknown follows an unknown value to where it starts. It reports
// false for one that the provider has planned, and not the configuration.
func (r *reading) explainUnknown(o *timeline.Object, c Change) bool {
	if !o.Inferred && o.Plan.Config.IsWhollyKnown() {
		return false
	}
	origins := r.origins(o, c.Path)
	sources := r.allReferred(o, origins, isUnknown)
	isExplained := r.follows(o, sources)
	for i, origin := range origins {
		// Without the text, an expression that refers to nothing is unknown only if it calls such a function.
		isAnonymous := origin.Name == tracer.SomeFunction && len(origins) == 1 && !values.At(o.Plan.Config, c.Path).IsWhollyKnown()
		if origin.IsAlwaysNew() && origin.Name != "plantimestamp" || isAnonymous {
			d := r.diagnosis(o, NewEveryTime, c)
			d.Origin, d.Certain, isExplained = &origins[i], len(sources) == 0 && !isAnonymous, true
			r.add(d)
		}
	}
	if isExplained {
		return true
	}
	i := slices.IndexFunc(origins, func(origin tracer.Origin) bool { return origin.Kind == tracer.Untraced })
	if i < 0 && (o.Inferred || values.At(o.Plan.Config, c.Path).IsWhollyKnown()) {
		return false
	}
	d := r.diagnosis(o, UntracedUnknown, c)
	if i >= 0 {
		d.Origin = &origins[i]
	}
	r.add(d)
	return true
}

// explainRepetition explains an instance that appears or goes.
func (r *reading) explainRepetition(o *timeline.Object, otherwise Cause) {
	if block := r.blocks[o]; block != nil && r.AfterApply {
		origins := block.RepetitionOrigins()
		if i := slices.IndexFunc(origins, isOutsideInput); i >= 0 {
			r.add(withInput(r.diagnosis(o, InputDiffers), origins[i]))
			return
		}
	}
	r.intended(o, otherwise)
}

func isDataSource(origin tracer.Origin) bool {
	return origin.Kind == tracer.Reference && origin.Block.IsData
}

// isOutsideInput reports whether a value can differ between two plans of the same text and state.
func isOutsideInput(origin tracer.Origin) bool {
	return origin.Kind == tracer.Function || isDataSource(origin)
}

func withInput(d Diagnosis, origin tracer.Origin) Diagnosis {
	if d.Origin = &origin; origin.Kind == tracer.Reference {
		d.CausedBy = []string{origin.Block.Address}
	}
	return d
}

// explainByInput explains a known change by what the argument is made from, if that has changed.
func (r *reading) explainByInput(o *timeline.Object, c Change) bool {
	origins := r.origins(o, c.Path)
	if o.Previous != nil && !o.Inferred && !differAt(o, c, o.Previous.Apply.Config, o.Plan.Config) {
		// The argument is as it was in the apply, so only the provider can have planned something else.
		if !differAt(o, c, o.Previous.Apply.Planned, o.Plan.Planned) || !isComputed(o.Schema, o.Plan.Config, c.Path) {
			return r.followsChange(o, c, origins, false)
		}
		d := r.diagnosis(o, UnstablePlan, c)
		d.Certain = !cameWithRefresh(o, c)
		r.add(d)
		return true
	}
	if r.followsChange(o, c, origins, !cameWithRefresh(o, c)) {
		return true
	}
	if cameWithRefresh(o, c) && !differAt(o, c, o.Read.Prior, o.Plan.Planned) {
		return false
	}
	if r.followsStale(o, origins) || r.followsRefresh(o, c, origins) {
		return true
	}
	d := r.diagnosis(o, InputDiffers, c)
	// After an apply, an argument that was not applied, or was another then, has changed since.
	d.Certain = r.AfterApply && !cameWithRefresh(o, c) &&
		(o.Previous != nil && !o.Inferred || slices.ContainsFunc(origins, isOutsideInput))
	for _, origin := range origins {
		if origin.IsAlwaysNew() && origin.Name == "plantimestamp" && !origin.Coarse {
			d.Cause, d.Certain = NewEveryTime, d.Certain || isPlanTime(c.After, r.Now)
			r.add(withInput(d, origin))
			return true
		}
	}
	i := slices.IndexFunc(origins, isOutsideInput)
	switch {
	case d.Certain && i >= 0:
		r.add(withInput(d, origins[i]))
	case d.Certain:
		r.add(d)
	case i >= 0 && isDataSource(origins[i]) && isUnrelated(c):
		d.MayBeEdit = true
		r.add(withInput(d, origins[i]))
	default:
		return r.suspectsStale(o, c, origins)
	}
	return true
}

// isUnrelated reports whether nothing suggests that a held value is what a server has made of the wanted one.
func isUnrelated(c Change) bool {
	cause, _ := compare(c.reversed(), false)
	return cause == OtherValue && !isRewriteOf(c)
}

// followsChange links a change to the planned change of what it refers to. If the
// new value is not just the old one with that change made, the link is not proved.
func (r *reading) followsChange(o *timeline.Object, c Change, origins []tracer.Origin, mayGuess bool) bool {
	var unproved []*group
	for _, origin := range origins {
		from := r.referred(o, origin, isChanging)
		switch {
		case from == nil:
		case carries(c, origin, from, asPlanned):
			return r.follows(o, []*group{from})
		case mayGuess:
			unproved = append(unproved, from)
		}
	}
	for _, from := range unproved {
		r.links = append(r.links, link{from, o})
	}
	if len(unproved) > 0 {
		r.fallbacks[o] = append(r.fallbacks[o], r.explainValues(o, []Change{c})...)
	}
	return len(unproved) > 0
}

// versionsOf returns two values of an object.
type versionsOf func(*timeline.Object) (before, after cty.Value)

func asPlanned(o *timeline.Object) (before, after cty.Value) { return o.Plan.Prior, o.Plan.Planned }

func asRefreshed(o *timeline.Object) (before, after cty.Value) { return o.Read.Prior, o.Read.Result }

// carries reports whether a change is that of a value which it refers to, alone or inside a text.
func carries(c Change, reference tracer.Origin, from *group, versions versionsOf) bool {
	const mostCompared = 20
	for _, source := range from.objects[:min(len(from.objects), mostCompared)] {
		before, after := versions(source)
		text := textOf(c.Before)
		for _, inner := range diff(cty.TupleVal(reference.Pick(before)), cty.TupleVal(reference.Pick(after))) {
			if values.Identical(inner.Before, c.Before) && values.Identical(inner.After, c.After) ||
				c.Before.IsNull() && atomsOf(inner.After).meets(atomsOf(c.After)) && before.IsNull() {
				return true
			}
			if old := textOf(inner.Before); old != "" {
				text = strings.ReplaceAll(text, old, textOf(inner.After))
			}
		}
		if text != "" && text == textOf(c.After) {
			return true
		}
	}
	return false
}

// followsRefresh explains a change by a value of another object that the refresh has changed.
func (r *reading) followsRefresh(o *timeline.Object, c Change, origins []tracer.Origin) bool {
	for _, origin := range origins {
		from := r.referred(o, origin, wasRefreshed)
		if from == nil || !carries(c, origin, from, asRefreshed) {
			continue
		}
		if source := from.objects[0]; source.Action() == contract.NoOp {
			d := r.diagnosis(source, SourceRefreshed,
				readBy(origin, diff(source.Read.Prior, source.Read.Result))...)
			if source.Previous != nil {
				d.Cause = ComputedLate
			}
			d.Refreshed = true
			r.addOnce(d)
		}
		return r.follows(o, []*group{from})
	}
	return false
}

func readBy(reference tracer.Origin, changes []Change) []Change {
	return preferring(changes, func(c Change) bool { return reference.Overlaps(c.Path) && isSubstantial(c) })
}

// addOnce adds a diagnosis that each follower of its object comes up with.
func (r *reading) addOnce(d Diagnosis) {
	if id := d.Object().Address() + d.Cause.Title; !r.isAdded[id] {
		r.isAdded[id] = true
		r.add(d)
	}
}
