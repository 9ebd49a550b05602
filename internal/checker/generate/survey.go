package generate

import (
	"slices"
	"strconv"

	"terraform.local/asplanned/internal/checker/scenario"
)

// A survey sets every argument once before the random search begins. Each of its
// scenarios makes one change to an accepted configuration, so a rejection has one cause.
// The arguments of a block join it when a configuration with that block is accepted.
type survey struct {
	// next holds repairs and follow-ups, arguments the first value of each argument, and
	// values the further ones. They are taken in that order.
	next, arguments, values []surveyCase
	// listedFields and listedValues hold the schema paths that have their cases.
	listedFields, listedValues map[string]bool
	// listedMoves holds, for a list of blocks, the greatest length that has its cases.
	listedMoves map[string]int
	// exercised is how many arguments had been exercised when cases were last listed.
	exercised int
	// open counts its scenarios whose outcome is not known. It is done once there has been none, and no case.
	open        int
	begun, done bool
	// results counts, by schema path, how the provider took the further values.
	results map[string]counts
}

// A surveyCase makes one scenario, unless it has become pointless.
type surveyCase func() (Generated, bool)

// A trial is one change of the survey, with the repairs that were made to it.
type trial struct {
	base, config scenario.Value
	path         scenario.Path
	changes      []change
	// furtherValue is set if the value at path is the point of the trial, so that no repair replaces it.
	furtherValue bool
	// step is the one that has config, and rejected holds the earlier attempts.
	step     int
	rejected []scenario.Value
}

func (g *Generator) nextSurveyCase() (Generated, bool) {
	for _, queue := range []*[]surveyCase{&g.survey.next, &g.survey.arguments, &g.survey.values} {
		for len(*queue) > 0 {
			next := (*queue)[0]
			*queue = (*queue)[1:]
			if generated, ok := next(); ok {
				generated.bySurvey = true
				return generated, true
			}
		}
	}
	return Generated{}, false
}

// SurveyLeft ends the survey, and returns how many scenarios it lacks. Playing those may bring up more.
func (g *Generator) SurveyLeft() int {
	switch {
	case g.survey.done:
		return 0
	case !g.survey.begun:
		return len(g.Unexercised())
	}
	for left := g.survey.open; ; left++ {
		if _, ok := g.nextSurveyCase(); !ok {
			return left
		}
	}
}

// extendSurvey lists the cases for whatever an accepted configuration is the first to hold. A
// random one is looked at only if it has a new argument, which saves time.
func (g *Generator) extendSurvey(config scenario.Value, bySurvey bool) {
	s := &g.survey
	isFirst, isExample := !s.begun, slices.ContainsFunc(g.options.Examples, config.Equal)
	if s.begun && s.exercised == len(g.exercised) && !bySurvey && !isExample {
		return
	}
	s.begun, s.exercised = true, len(g.exercised)
	var hinted, moves, waits, changes, additions []surveyCase
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if !g.isEditable(config, path) {
			return
		}
		// In an example, each element and each key of a map counts by itself.
		schemaPath, place := path.SchemaPath(g.resource.Object), "="+path.String()
		if v.IsPrimitive() && (!s.listedValues[schemaPath] || isExample && !s.listedValues[place]) {
			s.listedValues[schemaPath], s.listedValues[place] = true, isExample || s.listedValues[place]
			further, spellings := g.furtherValues(config, path, v)
			if first := min(spellings+1, len(further)); isExample {
				changes, further = append(changes, further[:first]...), further[first:]
			}
			s.values = append(s.values, further...)
		}
		if cases := g.moves(config, path); isExample && len(v.Items) > 1 {
			moves = append(moves, cases...)
		} else {
			s.values = append(s.values, cases...)
		}
		for _, key := range g.simplestFirst(path) {
			at := path.Key(key)
			if schemaPath := at.SchemaPath(g.resource.Object); v.Kind == scenario.Mapping && !s.listedFields[schemaPath] && g.isEditable(config, at) {
				s.listedFields[schemaPath] = true
				hinted = append(hinted, slices.Repeat([]surveyCase{g.hintedValue(config, at)}, len(g.hints[schemaPath]))...)
				additions = append(additions, g.firstValue(config, at))
				s.values = append(s.values, g.emptyBlock(config, at))
			}
		}
	})
	if isFirst {
		waits = g.shortWaits(config)
	}
	s.arguments = slices.Concat(hinted, moves, waits, changes, s.arguments, additions)
}

// isEditable leaves out what the user has fixed, and what only names the object or limits a wait.
func (g *Generator) isEditable(config scenario.Value, path scenario.Path) bool {
	return !g.options.Fixed.covers(path) && !g.isWaitCondition(path) && !g.isGivenTimeout(config, path) && !g.isName(path)
}

// isName reports whether an edit on a real target would only make another object, or refer to a missing one.
func (g *Generator) isName(path scenario.Path) bool {
	return g.options.RealTarget && slices.ContainsFunc(g.names, path.Within)
}

func (g *Generator) firstValue(base scenario.Value, path scenario.Path) surveyCase {
	return func() (Generated, bool) {
		if g.exercised[path.SchemaPath(g.resource.Object)] {
			return Generated{}, false
		}
		config, changes := g.put(base, g.plausible(path, true), edit{path, set})
		return g.play(trial{base: base, config: config, path: path, changes: changes, step: g.random.IntN(2)}), true
	}
}

func (g *Generator) hintedValue(base scenario.Value, path scenario.Path) surveyCase {
	return func() (Generated, bool) {
		if !g.hasUntriedHint(path.SchemaPath(g.resource.Object)) {
			return Generated{}, false
		}
		config, changes := g.put(base, g.plausible(path, true), edit{path, set})
		return g.play(trial{base: base, config: config, path: path, changes: changes, furtherValue: true, step: 1}), true
	}
}

// furtherValues tries the other spellings of a value, which it counts, and then those that are allowed or hinted at.
func (g *Generator) furtherValues(base scenario.Value, path scenario.Path, current scenario.Value) (
	cases []surveyCase, spellings int,
) {
	const mostValues = 10
	var values []scenario.Value
	p := g.pool(path, current.Kind)
	if current.Kind == scenario.String && !current.Secret {
		values = texts(formatRespellings(current.Text)...)
		// A bare number is a quantity only where the pool has such.
		if n, err := strconv.ParseFloat(current.Text, 64); err == nil && p.find(scenario.Text("500m")) != nil {
			values = append(values, scenario.Text(strconv.FormatFloat(1000*n, 'f', 0, 64)+"m"))
		}
	}
	spellings = len(values)
	for _, c := range p.byLikelihood() {
		isNew := c.value.Text != current.Text && c.rejected == 0 && !slices.ContainsFunc(values, c.value.Equal)
		if (c.prior >= priorHinted || current.Kind == scenario.Bool) && isNew && len(values) < spellings+mostValues {
			values = append(values, c.value)
		}
	}
	for i, v := range values {
		cases = append(cases, func() (Generated, bool) {
			results, c := g.survey.results[path.SchemaPath(g.resource.Object)], p.find(v)
			if i >= spellings && results.rejected >= results.accepted+2+float64(spellings) || c != nil && c.excluded {
				return Generated{}, false // the guesses do not suit this argument
			}
			config, changes := g.put(base, v, edit{path, alter})
			return g.play(trial{base: base, config: config, path: path, changes: changes, furtherValue: true, step: 1}), true
		})
	}
	return cases, spellings
}

// emptyBlock adds a block with nothing in it, which the legacy SDK hands to its provider as nil.
func (g *Generator) emptyBlock(base scenario.Value, path scenario.Path) surveyCase {
	return func() (Generated, bool) {
		shape := path.Shape(g.resource.Object)
		holdsName := slices.ContainsFunc(g.names, func(name scenario.Path) bool { return name.Within(path) })
		if !shape.IsBlock() || !shape.IsSequence() || holdsName || len(g.neededKeys(path.Index(0))) > 0 {
			return Generated{}, false
		}
		blocks, _ := base.At(path)
		items := slices.Clone(blocks.Items)
		if len(items) > 0 && len(items) == shape.Field.MaxItems {
			items = items[:len(items)-1]
		}
		config := base.With(path, scenario.List(append(items, scenario.Object(nil))...))
		return g.startingFrom(config, []change{g.changeAt(path, insert, scenario.Value{})}), true
	}
}

// moves adds a second block to a list, and then gives the blocks other positions, because
// providers often carry computed values over by position.
func (g *Generator) moves(base scenario.Value, path scenario.Path) (cases []surveyCase) {
	blocks, _ := base.At(path)
	schemaPath, length := path.SchemaPath(g.resource.Object), min(len(blocks.Items), 2)
	if length <= g.survey.listedMoves[schemaPath] || blocks.Items[0].Kind != scenario.Mapping {
		return nil
	}
	g.survey.listedMoves[schemaPath] = length
	var edits []edit
	if length > 1 {
		edits = append(edits, edit{path, reorder})
	}
	if length > 1 && g.removable(base, path.Index(0)) {
		edits = append(edits, edit{path.Index(0), remove})
	}
	if shape := path.Shape(g.resource.Object); !shape.Type.IsTupleType() && (shape.Field.MaxItems == 0 || len(blocks.Items) < shape.Field.MaxItems) {
		edits = append(edits, edit{path, insert})
	}
	for _, e := range edits {
		cases = append(cases, func() (Generated, bool) {
			config, changes := g.perform(base, e)
			return g.updating(base, config, changes), true
		})
	}
	return cases
}

// moveAll makes the last block of a configuration's first list the first, which gives every block another position.
func (g *Generator) moveAll(config scenario.Value) (moved scenario.Value, ok bool) {
	for _, path := range config.Where(func(v scenario.Value) bool { return len(v.Items) > 1 }) {
		list, _ := config.At(path)
		if shape := path.Shape(g.resource.Object); shape.Type.IsListType() && list.Items[0].Kind == scenario.Mapping &&
			g.isEditable(config, path) {
			last := len(list.Items) - 1
			return config.With(path, scenario.List(slices.Concat(list.Items[last:], list.Items[:last])...)), true
		}
	}
	return config, false
}

// play updates the trial's base to its configuration or, if its step is 0, the other way round.
func (g *Generator) play(t trial) Generated {
	generated := g.updating(t.base, t.config, t.changes)
	if t.step == 0 && !g.options.CreateOnly {
		slices.Reverse(generated.Steps)
		slices.Reverse(generated.changes)
	}
	t.step = min(t.step, len(generated.Steps)-1)
	generated.trial = &t
	return generated
}

// learnTrial queues a repair if the trial's configuration was rejected.
func (g *Generator) learnTrial(t trial, feedback Feedback) {
	rejected := feedback.Accepted == t.step && len(feedback.Diagnostics) > 0
	if schemaPath := t.path.SchemaPath(g.resource.Object); t.furtherValue && len(t.rejected) == 0 {
		results := g.survey.results[schemaPath]
		if rejected {
			results.rejected++
		} else {
			results.accepted++
		}
		g.survey.results[schemaPath] = results
	}
	if !rejected {
		return
	}
	g.survey.next = append(g.survey.next, func() (Generated, bool) {
		repaired, ok := g.repair(t, feedback.Diagnostics[0])
		if !ok {
			return Generated{}, false
		}
		return g.play(repaired), true
	})
}
