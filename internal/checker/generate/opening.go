package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// opening reports whether it is still the time for small edits to the examples.
// On a real target there may be time for only a few dozen trials.
func (g *Generator) opening() bool {
	const length = 40
	examples := len(g.options.Examples)
	return g.options.RealTarget && !g.options.CreateOnly && examples > 0 && len(g.working) > 0 && g.made >= examples && g.made < examples*(1+length)
}

// smallEdit creates a working example and updates it by one edit, or the other
// way round.
func (g *Generator) smallEdit() Trial {
	trial := Trial{Scenario: scenario.Scenario{Resource: g.resource.Name}}
	example := g.working[g.made%min(len(g.working), len(g.options.Examples))]
	edited, changes := g.edit(example, 1)
	switch {
	case slices.ContainsFunc(changes, func(c change) bool { return c.operation == set }) && g.chance(0.5):
		trial.add(edited, changes)
		trial.add(example, nil)
	case g.chance(0.2):
		trial.add(example, nil)
		trial.add(g.hide(edited, changes))
	default:
		trial.add(example, nil)
		trial.add(edited, changes)
	}
	return trial
}

// urgency rates an edit for a real target. Another name only makes another
// object, or points at one that is not there. In the opening, what an example
// holds comes before what it lacks, and what moves much before what moves little.
// First of all come a few of each way to move blocks to other positions, which is
// where values are carried over wrongly.
func (g *Generator) urgency(config scenario.Value, e edit) float64 {
	switch {
	case !g.options.RealTarget:
		return 1
	case slices.ContainsFunc(g.names, e.path.Within):
		return 0.02
	case !g.opening():
		return 1
	}
	weight := 1 / float64(len(e.path))
	switch moved := displaced(config, e); {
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

// displaced returns the elements to which an edit may give other positions.
func displaced(config scenario.Value, e edit) []scenario.Value {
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
