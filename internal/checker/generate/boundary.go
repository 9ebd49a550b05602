package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// Boundary cases alternate with other scenarios, until none is left. They put each argument
// of the first accepted configuration through the cases that go wrong most often,
// which random edits would be slow to cover. The same is then done for a few accepted
// configurations that have other arguments.

// A boundaryCase makes one scenario.
type boundaryCase func() Generated

// hasBoundaryCase lists the cases of another configuration if none is left.
func (g *Generator) hasBoundaryCase() bool {
	const mostBases = 4
	for _, config := range g.accepted {
		isCovered := func(base scenario.Value) bool { return extends(config, base) }
		if len(g.pending) == 0 && len(g.bases) < mostBases && !slices.ContainsFunc(g.bases, isCovered) {
			g.pending, g.bases = g.listBoundaryCases(config), append(g.bases, config)
		}
	}
	return len(g.pending) > 0
}

// extends reports whether a configuration has every argument of another.
func extends(config, base scenario.Value) bool {
	return !slices.ContainsFunc(base.Keys(), func(key string) bool {
		return config.Fields[key].Kind == scenario.Null && base.Fields[key].Kind != scenario.Null
	})
}

func (g *Generator) nextBoundaryCase() Generated {
	next := g.pending[0]
	g.pending = g.pending[1:]
	return next()
}

// listBoundaryCases tries a value only where it is in the pool, and so is safe, and
// has not only been rejected.
func (g *Generator) listBoundaryCases(base scenario.Value) (cases []boundaryCase) {
	edits := slices.DeleteFunc(g.possibleEdits(base), func(e edit) bool {
		return g.options.Fixed.covers(e.path) || e.path.Last().Index > 0 || g.isName(e.path)
	})
	places := func(v scenario.Value) (found []edit) {
		for _, e := range edits {
			if e.operation != set && e.operation != alter || kindOf(e.path.Shape(g.resource.Object).Type) != v.Kind {
				continue
			}
			if c := g.pool(e.path, v.Kind).find(v); c != nil && (c.accepted > 0 || c.rejected < 1 && !c.excluded) {
				found = append(found, e)
			}
		}
		return found
	}
	oneByOne := func(values ...scenario.Value) {
		for _, v := range values {
			for _, e := range places(v) {
				cases = append(cases, func() Generated { return g.startingFrom(g.put(base, v, e)) })
			}
		}
	}
	for _, v := range booleans {
		// On a real target, setting every bool at once may cost money or prevent the delete.
		if all := places(v); len(all) > 1 && !g.options.RealTarget {
			cases = append(cases, func() Generated { return g.startingFrom(g.put(base, v, all...)) })
		}
	}
	oneByOne(scenario.Num("0"), scenario.Text(pastTime), scenario.Num("-1"))
	for _, e := range edits {
		switch e.operation {
		case empty:
			cases = append(cases, func() Generated { return g.startingFrom(g.perform(base, e)) })
		case set, alter:
			cases = append(cases, func() Generated { return g.updateWithUnknown(base, e) })
			if len(e.path) == 1 && e.operation == set && g.resource.Field(e.path[0].Key).Computed && !g.options.RealTarget {
				cases = append(cases, func() Generated { return g.updateToUnknownAlone(base, e) })
			}
			if g.options.TimeTravel {
				cases = append(cases, func() Generated { return g.updateWithStalePlan(base, e) })
			}
		}
	}
	oneByOne(scenario.Text(""))
	return cases
}

// put gives one value to the place of each edit.
func (g *Generator) put(config, v scenario.Value, edits ...edit) (scenario.Value, []change) {
	var changes []change
	for _, e := range edits {
		config, changes = config.With(e.path, v), append(changes, g.changeAt(e.path, e.operation, v))
		if e.operation == set && len(edits) == 1 {
			config, changes = g.adjustSiblings(config, e.path, changes)
		}
	}
	return config, changes
}

// updateWithUnknown updates base by an edit whose value is unknown until apply.
func (g *Generator) updateWithUnknown(base scenario.Value, e edit) Generated {
	var config scenario.Value
	var changes []change
	if e.operation == set {
		config, changes = g.put(base, g.plausible(e.path, true), e)
	} else {
		config, changes = g.perform(base, e)
	}
	if g.canBeUnknown(config, e.path) {
		config, changes = g.makeUnknownAt(config, changes, e.path)
	}
	return g.updating(base, config, changes)
}

// updateToUnknownAlone puts an argument that is also computed, and unknown until apply, in the place of
// all optional ones. A provider that takes it for unset then has nothing to compute it from.
func (g *Generator) updateToUnknownAlone(base scenario.Value, e edit) Generated {
	config := base
	for _, name := range base.Keys() {
		if path := (scenario.Path{}).Key(name); g.removable(base, path) {
			config = config.Without(path)
		}
	}
	config, changes := g.put(config, g.plausible(e.path, true), e)
	if g.canBeUnknown(config, e.path) {
		config, changes = g.makeUnknownAt(config, changes, e.path)
	}
	return g.updating(base, config, changes)
}

// updateWithStalePlan updates base by an edit, and lets every deadline pass between its plan and its apply.
func (g *Generator) updateWithStalePlan(base scenario.Value, e edit) Generated {
	config, changes := g.perform(base, e)
	generated := g.updating(base, config, changes)
	generated.Steps[len(generated.Steps)-1].JumpBeforeApply = slices.Max(jumps)
	return generated
}

// updating leaves base out if nothing is applied.
func (g *Generator) updating(base, config scenario.Value, changes []change) Generated {
	generated := Generated{Scenario: scenario.Scenario{Resource: g.resource.Name}}
	if !g.options.CreateOnly {
		generated.add(base, nil)
	}
	generated.add(config, changes)
	return generated
}
