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

// StaleValues keeps those of the legacy SDK's tolerated mismatches that can mislead a dependent: computed
// values that were planned as known. One empty value for another is how that SDK writes "nothing".
func StaleValues(call contract.ApplyCall, mismatches []contract.Mismatch) []contract.Mismatch {
	var stale []contract.Mismatch
	for _, c := range innermost(mismatches) {
		saysNothing := len(values.LeavesOf(c.Before))+len(values.LeavesOf(c.After)) == 0
		if c.Before.IsKnown() && !saysNothing && isComputed(call.Schema, call.Config, c.Path) {
			stale = append(stale, contract.Mismatch{Path: c.Path, Want: c.Before, Got: c.After})
		}
	}
	return stale
}

// followStaleValues finds what refers to each stale value. A dependent that has failed because of
// one gets no diagnosis, since its own provider did nothing wrong.
func followStaleValues(found []Diagnosis, g *graph) []Diagnosis {
	var kept []Diagnosis
	isVictim := map[*timeline.Object]bool{}
	failed := slices.DeleteFunc(slices.Clone(found), func(d Diagnosis) bool { return d.Rule != contract.FinalPlan })
	for _, d := range found {
		if !d.Tolerated {
			kept = append(kept, d)
			continue
		}
		stale, unused := d.Changes, d
		d.Changes, unused.Changes = nil, nil
		for _, c := range stale {
			followers := usersOf(d.Object(), c, failed, g, isVictim)
			if d.Follows = append(d.Follows, followers...); len(followers) > 0 {
				d.Changes, d.Harmless = append(d.Changes, c), false
			} else {
				unused.Changes = append(unused.Changes, c)
			}
		}
		for _, part := range []Diagnosis{d, unused} {
			if len(part.Changes) > 0 {
				kept = append(kept, part)
			}
		}
	}
	return slices.DeleteFunc(kept, func(d Diagnosis) bool {
		return d.Rule == contract.FinalPlan && isVictim[d.Object()]
	})
}

// usersOf names what refers to a stale value, and notes those that it has made fail.
func usersOf(
	source *timeline.Object, stale Change, failed []Diagnosis, g *graph, isVictim map[*timeline.Object]bool,
) (names []string) {
	var uses []tracer.Use
	block := g.blocks[source]
	if block != nil {
		uses = g.config.UsesOf(block.Address, stale.Path)
	}
	for _, use := range uses {
		// An output is evaluated again after the apply, and a whole resource is mostly passed on for another attribute.
		if use.Block != nil && use.Argument != "for_each" && use.Origin.NamesAttribute() {
			names = append(names, use.Address)
		}
	}
	for _, d := range failed {
		user := g.blocks[d.Object()]
		// A saved plan does not show for sure that an argument has changed, so there the reference is enough.
		isUser := slices.ContainsFunc(uses, func(use tracer.Use) bool {
			return user != nil && use.Block == user &&
				(d.Cause == InputChanged || d.Object().Inferred && use.Origin.NamesAttribute())
		})
		if isUser || d.Cause == InputChanged &&
			slices.ContainsFunc(d.Changes, func(c Change) bool { return showsChange(c, stale) }) {
			isVictim[d.Object()] = true
			if user != nil {
				names = slices.DeleteFunc(names, func(name string) bool { return name == user.Address })
			}
			names = append(names, g.nameOf(d.Object()))
		}
	}
	return names
}

// showsChange reports whether a change is another, alone or inside a text.
func showsChange(c, other Change) bool {
	old := textOf(other.Before)
	return values.FingerprintOf(c.Before) == values.FingerprintOf(other.Before) &&
		values.FingerprintOf(c.After) == values.FingerprintOf(other.After) ||
		old != "" && strings.Contains(textOf(c.Before), old) &&
			strings.ReplaceAll(textOf(c.Before), old, textOf(other.After)) == textOf(c.After)
}

// followsStale gives a change in the next plan to the stale value that the apply was planned with.
func (r *reading) followsStale(o *timeline.Object, origins []tracer.Origin) bool {
	for _, origin := range origins {
		from := r.referred(o, origin, test{"stale", func(source *timeline.Object, reference tracer.Origin) bool {
			return source.Previous != nil && slices.ContainsFunc(r.stale[source.Previous], func(c Change) bool {
				return reference.Overlaps(c.Path)
			})
		}})
		if from != nil {
			return r.follows(o, []*group{from})
		}
	}
	return false
}

// suspectsStale looks at a change that only catches up with a computed value of an object that does not change.
// Unless the reference is new, that value has changed in an apply that had planned it as unchanged.
func (r *reading) suspectsStale(o *timeline.Object, c Change, origins []tracer.Origin) bool {
	if !isSet(c.Before) || !slices.ContainsFunc(origins, tracer.Origin.NamesAttribute) || !isUnrelated(c) {
		return false
	}
	for _, origin := range origins {
		from := r.referred(o, origin, exists)
		if from == nil || len(from.objects) != 1 || from.objects[0].Action() != contract.NoOp ||
			from.objects[0].Plan == nil {
			continue
		}
		source, path := from.objects[0], origin.Path()
		current := textOf(values.At(source.Plan.Prior, path))
		if len(path) == 0 || current == "" || !isComputedByGuess(source, path) ||
			r.near().isIdentifier(textOf(c.Before), current) {
			continue
		}
		prefix, suffix, isInside := strings.Cut(textOf(c.After), current)
		if isInside && strings.HasPrefix(textOf(c.Before), prefix) && strings.HasSuffix(textOf(c.Before), suffix) ||
			len(origins) == 1 && !origin.Exact && !isInside {
			d := r.diagnosis(source, StaleSuspected, Change{path, cty.NullVal(cty.String), cty.StringVal(current)})
			r.addOnce(d)
			return r.follows(o, []*group{from})
		}
	}
	return false
}

func isComputedByGuess(o *timeline.Object, path cty.Path) bool {
	return isComputed(o.Schema, o.Plan.Config, path) || o.GuessedSchema && values.At(o.Plan.Config, path).IsNull()
}
