package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// start returns a configuration to create: each example as it stands, and later
// one near something that worked. Without any, it builds one from the schema.
func (g *Generator) start() (scenario.Value, []change) {
	examples := g.options.Examples
	switch {
	case g.made < len(examples):
		return examples[g.made], nil
	case len(g.accepted) == 0 && len(g.rejectedArguments) > 0 && g.chance(0.75):
		return g.repairLastRejected()
	case len(g.accepted) == 0 && len(examples) > 0 && g.chance(0.5):
		return g.edit(pick(g.random, examples), 1)
	case len(g.accepted) == 0 || len(examples) == 0 && g.chance(0.04):
		return g.fromScratch()
	case g.chance(0.4):
		// The oldest are the examples and the simplest ones.
		return g.edit(pick(g.random, g.accepted[:min(len(g.accepted), max(len(examples), 3))]), g.random.IntN(3))
	default:
		return g.edit(pick(g.random, g.accepted), g.few())
	}
}

// fromScratch sets what is required, and guesses at what else may be needed.
func (g *Generator) fromScratch() (scenario.Value, []change) {
	config := g.options.Fixed.apply(g.withExamplesLimits(g.build(nil, 0)))
	changes := g.allNew(config)
	optional := slices.DeleteFunc(g.settable(nil), func(key string) bool {
		return config.Fields[key].Kind != scenario.Null || g.options.Fixed.covers(scenario.Path{}.Key(key))
	})
	if g.made == 0 || len(optional) == 0 {
		return config, changes
	}
	for range min(len(g.askedFor), 1) + g.few() {
		key := weighted(g.random, optional, func(key string) float64 { return 1 + 10*float64(min(g.askedFor[key], 3)+len(g.hints[key])) })
		path := scenario.Path{}.Key(key)
		var made []change
		config, made = g.perform(config, edit{path, set})
		changes = append(changes, made...)
	}
	return config, changes
}

// repairLastRejected replaces only what was wrong with the last rejected configuration, so that arguments which
// are checked one after the other are also got right one after the other.
func (g *Generator) repairLastRejected() (scenario.Value, []change) {
	config := g.lastRejected
	for _, key := range g.rejectedArguments {
		if path := (scenario.Path{}).Key(key); g.removable(config, path) && g.askedFor[key] == 0 && g.chance(0.5) {
			config = config.Without(path)
		} else {
			config = config.With(path, g.build(path, 0))
		}
	}
	config = g.options.Fixed.apply(g.withExamplesLimits(config))
	return config, g.allNew(config)
}

// allNew lists every argument as a change, so that a rejection may count against any.
func (g *Generator) allNew(config scenario.Value) []change {
	free := slices.DeleteFunc(config.Keys(), func(key string) bool { return g.options.Fixed.covers(scenario.Path{}.Key(key)) })
	return each(free, func(key string) change { return g.changeAt(scenario.Path{}.Key(key), set, config.Fields[key]) })
}
