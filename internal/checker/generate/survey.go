package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// The survey takes every other trial until it is through. It puts each argument of
// the first configuration that worked through the cases that go wrong most often,
// which chance alone would be slow to cover. It then does so for a few that work
// with other arguments in place of those.

// A sounding makes one trial of the survey.
type sounding func() Trial

// surveying reports whether the next trial is the survey's.
func (g *Generator) surveying() bool {
	if len(g.working) == 0 || g.made < len(g.options.Examples) || g.made%2 == 1 || isUnhurried(g.made) {
		return false
	}
	const mostBases = 4
	for _, config := range g.working {
		if len(g.survey) == 0 && len(g.surveyed) < mostBases && !slices.ContainsFunc(g.surveyed, func(base scenario.Value) bool { return extends(config, base) }) {
			g.survey, g.surveyed = g.planSurvey(config), append(g.surveyed, config)
		}
	}
	return len(g.survey) > 0
}

// extends reports whether a configuration has every argument of another.
func extends(config, base scenario.Value) bool {
	return !slices.ContainsFunc(base.Keys(), func(key string) bool {
		return config.Fields[key].Kind == scenario.Null && base.Fields[key].Kind != scenario.Null
	})
}

func (g *Generator) nextSounding() Trial {
	next := g.survey[0]
	g.survey = g.survey[1:]
	return next()
}

// planSurvey tries a value only where it is in the pool, and so is safe, and
// has not only been rejected.
func (g *Generator) planSurvey(base scenario.Value) (survey []sounding) {
	edits := slices.DeleteFunc(g.possibleEdits(base), func(e edit) bool {
		return g.options.Fixed.covers(e.path) || e.path.Last().Index > 0 || g.options.RealTarget && slices.ContainsFunc(g.names, e.path.Within)
	})
	places := func(v scenario.Value) (found []edit) {
		for _, e := range edits {
			if e.operation != set && e.operation != alter || kindOf(e.path.Shape(g.resource.Object).Type) != v.Kind {
				continue
			}
			if c := g.pool(e.path, v.Kind).find(v); c != nil && (c.accepted > 0 || c.rejected < 1) {
				found = append(found, e)
			}
		}
		return found
	}
	oneByOne := func(values ...scenario.Value) {
		for _, v := range values {
			for _, e := range places(v) {
				survey = append(survey, func() Trial { return g.startingFrom(g.put(base, v, e)) })
			}
		}
	}
	for _, v := range booleans {
		// On a real target, every switch at once may cost money or bar the delete.
		if all := places(v); len(all) > 1 && !g.options.RealTarget {
			survey = append(survey, func() Trial { return g.startingFrom(g.put(base, v, all...)) })
		}
	}
	oneByOne(scenario.Num("0"), scenario.Text(pastTime), scenario.Num("-1"))
	for _, e := range edits {
		switch e.operation {
		case empty:
			survey = append(survey, func() Trial { return g.startingFrom(g.perform(base, e)) })
		case set, alter:
			survey = append(survey, func() Trial { return g.arrivingLate(base, e) })
			if g.options.TimeTravel {
				survey = append(survey, func() Trial { return g.savedForLong(base, e) })
			}
		}
	}
	oneByOne(scenario.Text(""))
	return survey
}

// put gives one value to the place of each edit.
func (g *Generator) put(config, v scenario.Value, edits ...edit) (scenario.Value, []change) {
	var changes []change
	for _, e := range edits {
		config, changes = config.With(e.path, v), append(changes, g.changeAt(e.path, e.operation, v))
		if e.operation == set && len(edits) == 1 {
			config, changes = g.accommodate(config, e.path, changes)
		}
	}
	return config, changes
}

// arrivingLate updates base by an edit whose value is unknown until apply.
func (g *Generator) arrivingLate(base scenario.Value, e edit) Trial {
	config, changes := g.perform(base, e)
	if g.hideable(config, e.path) {
		config, changes = g.hideAt(config, changes, e.path)
	}
	return g.updating(base, config, changes)
}

// savedForLong updates base by an edit whose plan outlasts every deadline.
func (g *Generator) savedForLong(base scenario.Value, e edit) Trial {
	config, changes := g.perform(base, e)
	trial := g.updating(base, config, changes)
	trial.Steps[len(trial.Steps)-1].JumpWithin = slices.Max(jumps)
	return trial
}

// updating leaves base out if nothing is applied.
func (g *Generator) updating(base, config scenario.Value, changes []change) Trial {
	trial := Trial{Scenario: scenario.Scenario{Resource: g.resource.Name}}
	if !g.options.CreateOnly {
		trial.add(base, nil)
	}
	trial.add(config, changes)
	return trial
}
