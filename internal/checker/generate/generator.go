// Package generate makes scenarios for a resource type, learns from what the
// provider rejects, and shrinks the scenarios that fail.
//
// It knows formats, such as timestamps, but no provider. The same seed, examples
// and sequence of calls give the same scenarios.
package generate

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/schema"
)

// Options says what to generate from.
type Options struct {
	Seed     uint64
	Examples []scenario.Value
	// CreateOnly leaves out updates, for a run that applies nothing.
	CreateOnly bool
	// RealTarget keeps every number modest, since it may cost money.
	RealTarget bool
	// Hints holds values to try first, by slot.
	Hints map[string][]scenario.Value
	Fixed Fixed
	// Probe asks for imports and for comparisons with fresh creates.
	Probe bool
	// Old is the schema of the version to upgrade from, or nil.
	Old *schema.Resource
	// TimeTravel allows jumps of the clock.
	TimeTravel bool
}

// A Generator is for one resource type and one goroutine at a time.
type Generator struct {
	resource *schema.Resource
	options  Options
	random   *rand.Rand
	made     int

	// working holds configurations that the provider has accepted.
	working []scenario.Value
	// Until there is one, attempt is the last that was rejected for a known reason,
	// and culprits holds its arguments at fault.
	attempt  scenario.Value
	culprits []string
	pools    map[poolKey]*pool
	hints    map[string][]*hint
	// edits tallies each kind of edit at each slot, and tried counts the attempts.
	edits map[editKey]tally
	tried map[editKey]int
	// conflicts and companions hold, for a slot, the siblings that error messages
	// have said must be absent or present with it.
	conflicts, companions map[string][]string
	// wanted counts how often an error named a top-level argument that was absent.
	wanted    map[string]int
	exercised map[string]bool
	// names holds the arguments by which an object goes.
	names []scenario.Path
	// survey holds its trials that are still to come, for the last of those surveyed.
	survey   []sounding
	surveyed []scenario.Value
	// upgrades counts those trials, and vainImports the imports that came to nothing.
	upgrades, vainImports int
}

type poolKey struct {
	slot string
	kind scenario.Kind
}

// A Trial is a scenario with the memory of how it was made.
type Trial struct {
	scenario.Scenario
	// changes holds, for each step, what sets it apart from something that worked.
	changes [][]change
}

// New returns a generator.
func New(resource *schema.Resource, options Options) *Generator {
	name := fnv.New64a()
	name.Write([]byte(resource.Name))
	options.Examples = each(options.Examples, options.Fixed.impose)
	g := &Generator{
		resource: resource, options: options, random: rand.New(rand.NewPCG(options.Seed, name.Sum64())),
		pools: map[poolKey]*pool{}, hints: newHints(options.Hints), edits: map[editKey]tally{}, tried: map[editKey]int{},
		conflicts: map[string][]string{}, companions: map[string][]string{}, wanted: map[string]int{}, exercised: map[string]bool{},
	}
	for _, example := range options.Examples {
		example.Walk(func(path scenario.Path, v scenario.Value) {
			if v.IsPrimitive() {
				g.pool(path, v.Kind).imitate(v)
			}
		})
	}
	return g
}

// Next returns another scenario.
func (g *Generator) Next() Trial {
	defer func() { g.made++ }()
	var trial Trial
	switch {
	case g.opening():
		trial = g.varyCircumstances(g.smallEdit())
	case g.surveying():
		trial = g.nextSounding()
	default:
		trial = g.varyCircumstances(g.startingFrom(g.start()))
	}
	g.addProbes(&trial)
	return trial
}

func (t *Trial) add(config scenario.Value, changes []change) {
	t.Steps = append(t.Steps, scenario.Step{Kind: scenario.Apply, Config: config})
	t.changes = append(t.changes, changes)
}

// startingFrom makes a trial that creates a configuration, and goes on in any way.
func (g *Generator) startingFrom(config scenario.Value, changes []change) Trial {
	trial := Trial{Scenario: scenario.Scenario{Resource: g.resource.Name, Unhurried: isUnhurried(g.made) && len(g.working) > 0}}
	add := trial.add
	if len(g.working) > 0 && !trial.Unhurried && (g.options.CreateOnly && g.chance(0.6) || g.chance(0.2)) {
		add(g.hide(config, changes))
	} else {
		add(config, changes)
	}
	// On a slow target, much waits to learn whether the first example works.
	if g.options.CreateOnly || g.options.RealTarget && g.made == 0 && len(g.options.Examples) > 0 {
		return trial
	}
	first := config
	for step := 1; step == 1 || step == 2 && g.chance(0.12); step++ {
		switch {
		case step == 2 && g.chance(0.5):
			config, changes = first, nil
		case len(g.working) > 1 && g.chance(0.1):
			config, changes = pick(g.random, g.working), nil
		case !trial.Unhurried && g.chance(0.05):
			// Nothing changes, but the plan cannot know that.
			add(g.hide(config, nil))
			continue
		default:
			config, changes = g.edit(config, 1+g.few())
		}
		if !trial.Unhurried && g.chance(0.45) {
			add(g.hide(config, changes))
		} else {
			add(config, changes)
		}
	}
	return trial
}

// isUnhurried picks the few scenarios that may take seconds, ever more rarely.
func isUnhurried(n int) bool { return n == 48 || n == 300 || n > 0 && n%2000 == 0 }

// start returns a configuration to create: each example as it stands, and later
// one near something that worked. Without any, it builds one from the schema.
func (g *Generator) start() (scenario.Value, []change) {
	examples := g.options.Examples
	switch {
	case g.made < len(examples):
		return examples[g.made], nil
	case len(g.working) == 0 && len(g.culprits) > 0 && g.chance(0.75):
		return g.mend()
	case len(g.working) == 0 && len(examples) > 0 && g.chance(0.5):
		return g.edit(pick(g.random, examples), 1)
	case len(g.working) == 0 || len(examples) == 0 && g.chance(0.04):
		return g.fromScratch()
	case g.chance(0.4):
		// The oldest are the examples and the plainest ones.
		return g.edit(pick(g.random, g.working[:min(len(g.working), max(len(examples), 3))]), g.random.IntN(3))
	default:
		return g.edit(pick(g.random, g.working), g.few())
	}
}

// fromScratch sets what is required, and guesses at what else may be needed.
func (g *Generator) fromScratch() (scenario.Value, []change) {
	config := g.options.Fixed.impose(g.build(nil, 0))
	changes := g.allNew(config)
	optional := slices.DeleteFunc(g.settable(nil), func(key string) bool {
		return config.Fields[key].Kind != scenario.Null || g.options.Fixed.covers(scenario.Path{}.Key(key))
	})
	if g.made == 0 || len(optional) == 0 {
		return config, changes
	}
	for range min(len(g.wanted), 1) + g.few() {
		path := scenario.Path{}.Key(weighted(g.random, optional, func(key string) float64 { return 1 + 10*float64(min(g.wanted[key], 3)+len(g.hints[key])) }))
		var made []change
		config, made = g.perform(config, edit{path, set})
		changes = append(changes, made...)
	}
	return config, changes
}

// mend replaces only what was wrong with the last attempt, so that arguments which
// are checked one after the other are also got right one after the other.
func (g *Generator) mend() (scenario.Value, []change) {
	config := g.attempt
	for _, key := range g.culprits {
		if path := (scenario.Path{}).Key(key); g.removable(config, path) && g.wanted[key] == 0 && g.chance(0.5) {
			config = config.Without(path)
		} else {
			config = config.With(path, g.build(path, 0))
		}
	}
	config = g.options.Fixed.impose(config)
	return config, g.allNew(config)
}

// allNew makes every argument a suspect in case of a rejection.
func (g *Generator) allNew(config scenario.Value) []change {
	free := slices.DeleteFunc(config.Keys(), func(key string) bool { return g.options.Fixed.covers(scenario.Path{}.Key(key)) })
	return each(free, func(key string) change { return g.changeAt(scenario.Path{}.Key(key), set, config.Fields[key]) })
}

func (g *Generator) pool(path scenario.Path, kind scenario.Kind) *pool {
	key := poolKey{path.Slot(g.resource.Object), kind}
	p, ok := g.pools[key]
	if !ok {
		p = newPool(g.resource, key.slot, path.Shape(g.resource.Object), kind)
		if kind == scenario.Number && !p.brief && !g.options.RealTarget && takesHugeNumbers(key.slot) {
			p.add(awkward/2, hugeNumbers...)
		}
		g.pools[key] = p
	}
	return p
}

func (g *Generator) chance(p float64) bool { return g.random.Float64() < p }

// few returns 0 most of the time, and each larger number ever more rarely.
func (g *Generator) few() int {
	n := 0
	for n < 6 && g.chance(0.4) {
		n++
	}
	return n
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func weighted[T any](random *rand.Rand, items []T, weight func(T) float64) T {
	var chosen T
	total := 0.0
	for _, item := range items {
		w := weight(item)
		if total += w; random.Float64()*total <= w {
			chosen = item
		}
	}
	return chosen
}
