// Package generate makes scenarios for a resource type, learns from what the
// provider rejects, and shrinks the scenarios that fail.
//
// It knows formats, such as timestamps, but no provider. The same seed, examples
// and sequence of calls give the same scenarios.
package generate

import (
	"hash/fnv"
	"math/rand/v2"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// Options says what to generate from.
type Options struct {
	Seed     uint64
	Examples []scenario.Value
	// CreateOnly leaves out updates, for a run that applies nothing.
	CreateOnly bool
	// RealTarget keeps every number modest, since it may cost money.
	RealTarget bool
	// Hints holds values to try first, by schema path.
	Hints map[string][]scenario.Value
	Fixed Fixed
	// LeftToProvider holds the top-level arguments that users leave to the provider. It may grow, and may be nil.
	LeftToProvider map[string]bool
	// ImportAndHistory asks for imports and for comparisons with fresh creates.
	ImportAndHistory bool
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

	// accepted holds configurations that the provider has accepted.
	accepted []scenario.Value
	// While accepted is empty, lastRejected is the last configuration whose error named
	// its cause, and rejectedArguments holds the arguments that the error was about.
	lastRejected      scenario.Value
	rejectedArguments []string
	pools             map[poolKey]*pool
	hints             map[string][]*hint
	// edits counts how often each edit was accepted and rejected, and tried how often it was made.
	edits map[editKey]counts
	tried map[editKey]int
	// conflicts and requiredWith hold, for a schema path, the siblings that error messages
	// have said must be absent or present with it.
	conflicts, requiredWith map[string][]string
	// askedFor counts how often an error named a top-level argument that was absent.
	askedFor  map[string]int
	exercised map[string]bool
	// names holds the arguments that make up an object's id.
	names []scenario.Path
	// bases holds the configurations that boundary cases were made for, and pending
	// the cases of the last one that are still to come.
	bases   []scenario.Value
	pending []boundaryCase
	survey  survey
	// followedUp holds the lifecycle blocks that were tried, and rejectedReplacements counts
	// the rejections under create_before_destroy.
	followedUp           map[string]bool
	rejectedReplacements int
	// crashes holds, for each crash or hang, what is suspected of provoking it.
	crashes []features
	// upgrades counts the scenarios that started on the old version.
	upgrades int
	// inconclusiveImports counts the imports that could not be judged.
	inconclusiveImports int
}

type poolKey struct {
	schemaPath string
	kind       scenario.Kind
}

// A Generated is a scenario together with the edits that made it.
type Generated struct {
	scenario.Scenario
	// changes holds, for each step, how it differs from an accepted configuration.
	changes [][]change
	// bySurvey is set for a scenario of the survey, and trial too if it is repaired if it is rejected.
	bySurvey bool
	trial    *trial
	// teachesNothing is set if the outcome says nothing about which configurations are accepted.
	teachesNothing bool
}

// New returns a generator.
func New(resource *schema.Resource, options Options) *Generator {
	name := fnv.New64a()
	name.Write([]byte(resource.Name))
	options.Examples = each(options.Examples, options.Fixed.apply)
	g := &Generator{
		resource: resource, options: options, random: rand.New(rand.NewPCG(options.Seed, name.Sum64())),
		pools: map[poolKey]*pool{}, hints: newHints(options.Hints), edits: map[editKey]counts{}, tried: map[editKey]int{},
		conflicts: map[string][]string{}, requiredWith: map[string][]string{}, askedFor: map[string]int{}, exercised: map[string]bool{},
		survey:     survey{listedFields: map[string]bool{}, listedValues: map[string]bool{}, listedMoves: map[string]int{}, results: map[string]counts{}},
		followedUp: map[string]bool{},
	}
	g.options.Examples = each(g.options.Examples, g.withWaitsOff)
	for _, example := range g.options.Examples {
		example.Walk(func(path scenario.Path, v scenario.Value) {
			if v.IsPrimitive() {
				g.pool(path, v.Kind).addExample(v)
			}
		})
	}
	return g
}

// Next returns another scenario.
func (g *Generator) Next() Generated {
	defer func() { g.made++ }()
	// Where nearly everything crashes, there may be nothing else to play.
	const mostAttempts = 20
	generated := g.propose()
	for attempt := 1; attempt < mostAttempts && g.provokesKnownCrash(generated.Scenario); attempt++ {
		generated = g.propose()
	}
	g.addImportAndHistory(&generated)
	if generated.bySurvey {
		g.survey.open++
	}
	return generated
}

// propose takes the examples first, then the survey with boundary cases in between, and then random edits.
func (g *Generator) propose() Generated {
	if len(g.accepted) == 0 || g.made < len(g.options.Examples) || restartsEachPhase(g.made) {
		return g.addUpgradeOrJump(g.startingFrom(g.start()))
	}
	// A real target may leave time for only a few dozen scenarios, so the survey gets more of them.
	boundaryTurn := g.made%4 == 0 || g.made%2 == 0 && !g.options.RealTarget
	// Upgrades and jumps of the clock are added only to random scenarios, and cannot wait for a long survey.
	randomTurn := g.made%4 == 1 && (g.options.Old != nil || g.options.TimeTravel)
	if boundaryTurn && g.hasBoundaryCase() {
		return g.nextBoundaryCase()
	}
	if !randomTurn {
		if generated, ok := g.nextSurveyCase(); ok {
			return generated
		}
	}
	if g.made%2 == 0 && g.hasBoundaryCase() {
		return g.nextBoundaryCase()
	}
	return g.addUpgradeOrJump(g.startingFrom(g.start()))
}

func (t *Generated) add(config scenario.Value, changes []change) {
	t.Steps = append(t.Steps, scenario.Step{Config: config})
	t.changes = append(t.changes, changes)
}

// startingFrom makes a scenario that creates a configuration, and then makes random updates.
func (g *Generator) startingFrom(config scenario.Value, changes []change) Generated {
	generated := Generated{Scenario: scenario.Scenario{Resource: g.resource.Name}}
	generated.RestartEachPhase = restartsEachPhase(g.made) && len(g.accepted) > 0
	add := generated.add
	if len(g.accepted) > 0 && !generated.RestartEachPhase && (g.options.CreateOnly && g.chance(0.6) || g.chance(0.2)) {
		add(g.makeUnknown(config, changes))
	} else {
		add(config, changes)
	}
	if g.options.CreateOnly {
		return generated
	}
	// On a real target the next scenarios wait for the first example, and where writes are slow there may be no
	// other. So it gets only the one update that needs no new value.
	if g.options.RealTarget && g.made == 0 && len(g.options.Examples) > 0 {
		if moved, ok := g.moveAll(config); ok {
			add(moved, nil)
		}
		return generated
	}
	first := config
	for step := 1; step == 1 || step == 2 && g.chance(0.12); step++ {
		switch {
		case step == 2 && g.chance(0.5):
			config, changes = first, nil
		case len(g.accepted) > 1 && g.chance(0.1):
			config, changes = pick(g.random, g.accepted), nil
		case !generated.RestartEachPhase && g.chance(0.05):
			// Nothing changes, but the plan cannot know that.
			add(g.makeUnknown(config, nil))
			continue
		default:
			config, changes = g.edit(config, 1+g.few())
		}
		if !generated.RestartEachPhase && g.chance(0.45) {
			add(g.makeUnknown(config, changes))
		} else {
			add(config, changes)
		}
	}
	return generated
}

// restartsEachPhase picks the few scenarios that restart the provider, since each takes seconds.
func restartsEachPhase(n int) bool { return n == 48 || n == 300 || n > 0 && n%2000 == 0 }

func (g *Generator) pool(path scenario.Path, kind scenario.Kind) *pool {
	key := poolKey{path.SchemaPath(g.resource.Object), kind}
	p, ok := g.pools[key]
	if !ok {
		p = newPool(g.resource, path, kind)
		if kind == scenario.Number && !p.maySleep && !g.options.RealTarget && takesHugeNumbers(key.schemaPath) {
			p.add(priorAwkward/2, hugeNumbers...)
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

// weighted picks an item with a chance that is proportional to its weight.
func weighted[T any](random *rand.Rand, items []T, weight func(T) float64) T {
	var chosen T
	total := 0.0
	for _, item := range items {
		w := weight(item)
		total += w
		if random.Float64()*total <= w {
			chosen = item
		}
	}
	return chosen
}
