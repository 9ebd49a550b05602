package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// inSmallEdits reports whether the search is in its first phase on a real target, which
// makes single edits to the examples. There may be time for only a few dozen scenarios.
func (g *Generator) inSmallEdits() bool {
	const length = 40
	examples := len(g.options.Examples)
	return g.options.RealTarget && !g.options.CreateOnly && examples > 0 && len(g.accepted) > 0 && g.made >= examples && g.made < examples*(1+length)
}

// smallEdit creates an accepted example and updates it by one edit, or the other
// way round.
func (g *Generator) smallEdit() Generated {
	generated := Generated{Scenario: scenario.Scenario{Resource: g.resource.Name}}
	example := g.accepted[g.made%min(len(g.accepted), len(g.options.Examples))]
	edited, changes := g.edit(example, 1)
	switch {
	case slices.ContainsFunc(changes, func(c change) bool { return c.operation == set }) && g.chance(0.5):
		generated.add(edited, changes)
		generated.add(example, nil)
	case g.chance(0.2):
		generated.add(example, nil)
		generated.add(g.makeUnknown(edited, changes))
	default:
		generated.add(example, nil)
		generated.add(edited, changes)
	}
	return generated
}

// realTargetWeight scales the weight of an edit on a real target. Names are seldom
// edited, since that only makes another object or refers to a missing one.
//
// During the small edits, changing an argument comes before adding one, and outer
// arguments come before nested ones. Edits that move blocks to other positions come
// first of all, because providers often carry computed values over by position.
func (g *Generator) realTargetWeight(config scenario.Value, e edit) float64 {
	switch {
	case !g.options.RealTarget:
		return 1
	case slices.ContainsFunc(g.names, e.path.Within):
		return 0.02
	case !g.inSmallEdits():
		return 1
	}
	weight := 1 / float64(len(e.path))
	switch moved := movedElements(config, e); {
	case len(moved) > 0 && moved[0].Kind == scenario.Mapping && g.tried[g.keyOf(e)] < 2:
		return 100 * weight
	case len(moved) > 0:
		return 4 * weight
	case e.operation == set:
		return 0.3 * weight
	default:
		return weight
	}
}

// movedElements returns the elements to which an edit may give other positions.
func movedElements(config scenario.Value, e edit) []scenario.Value {
	switch {
	case e.operation == reorder || e.operation == insert:
		list, _ := config.At(e.path)
		return list.Items
	case e.operation == remove && e.path.Last().Indexed:
		list, _ := config.At(e.path.Parent())
		return list.Items[e.path.Last().Index+1:]
	default:
		return nil
	}
}
