package generate

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

const day = 24 * time.Hour

// jumps holds one span that is longer than each unit of time, the shortest first. The last
// passes the generated dates in the future.
var jumps = []time.Duration{2 * time.Minute, 2 * time.Hour, 2 * day, 40 * day, 400 * day, 4000 * day, 30000 * day}

// addUpgradeOrJump starts some scenarios on the old version, and moves the clock in others.
func (g *Generator) addUpgradeOrJump(generated Generated) Generated {
	switch {
	case len(g.accepted) == 0 || generated.RestartEachPhase:
	case g.options.Old != nil && g.made%2 == 1:
		g.startOnOld(&generated)
	case g.options.TimeTravel && g.chance(0.4):
		g.addJump(&generated)
	}
	return generated
}

// addImportAndHistory decides whether a scenario also checks those two rules. Each costs
// calls, so after a while only some scenarios do.
func (g *Generator) addImportAndHistory(generated *Generated) {
	const always = 150
	if g.options.ImportAndHistory && !generated.RestartEachPhase && !generated.Upgrade && !generated.HasLifecycle() {
		generated.History = len(generated.Steps) > 1 && (g.made < always || g.made%3 == 0)
		generated.Import = (g.made < always || g.made%3 == 1) && (g.inconclusiveImports < 20 || g.made%61 == 0)
	}
}

// startOnOld makes the scenario an upgrade. The first few are of the simplest
// configurations, which most users have.
func (g *Generator) startOnOld(generated *Generated) {
	config := generated.Steps[0].Config.Known()
	if g.upgrades < min(len(g.accepted), max(len(g.options.Examples), 1)) {
		config = g.accepted[g.upgrades]
	}
	g.upgrades++
	old := g.options.Old.Object
	for _, path := range config.Where(func(scenario.Value) bool { return true }) {
		if len(path) == 0 || path.Parent().Shape(old).Object == nil || g.options.Fixed.covers(path) {
			continue
		}
		if field := path.Parent().Shape(old).Object.Field(path.Last().Key); field == nil || !field.Configurable() {
			config = config.Without(path)
		}
	}
	generated.Upgrade, generated.Steps[0].Config, generated.changes[0] = true, config, nil
}

// addJump moves the clock in the last step, which may then also be one that
// changes nothing.
func (g *Generator) addJump(generated *Generated) {
	i := len(generated.Steps) - 1
	// A long jump passes more deadlines, and shrinking shortens it.
	step, jump := &generated.Steps[i], max(pick(g.random, jumps), pick(g.random, jumps))
	switch {
	case i > 0 && g.chance(0.4):
		step.JumpBeforePlan = jump
		if g.chance(0.3) {
			step.Config, generated.changes[i] = generated.Steps[i-1].Config.Known(), nil
		}
	case i > 0 && g.chance(0.15):
		generated.Steps[0].JumpBeforeApply = jump
	default:
		// With unknowns as well, they would usually be the cause of any fault.
		step.JumpBeforeApply = jump
		if g.chance(0.8) {
			step.Config = step.Config.Known()
			generated.changes[i] = slices.DeleteFunc(generated.changes[i], func(c change) bool { return c.operation == setUnknown })
		}
	}
}

// vary returns a scenario with a change.
func vary(s scenario.Scenario, change func(*scenario.Scenario)) scenario.Scenario {
	s.Steps = slices.Clone(s.Steps)
	change(&s)
	return s
}

// withFewerExtras lists the scenario without each of its extras.
func withFewerExtras(s scenario.Scenario) []scenario.Scenario {
	return append([]scenario.Scenario{
		vary(s, func(s *scenario.Scenario) { s.RestartEachPhase = false }),
		vary(s, func(s *scenario.Scenario) { s.Upgrade = false }),
		vary(s, func(s *scenario.Scenario) { s.Lifecycle = scenario.Lifecycle{} }),
	}, withJumpsUpTo(s, 0)...)
}

func withShorterJumps(s scenario.Scenario) (all []scenario.Scenario) {
	for _, longest := range jumps {
		all = append(all, withJumpsUpTo(s, longest)...)
	}
	return all
}

// withJumpsUpTo lists the scenario with each of its jumps cut short.
func withJumpsUpTo(s scenario.Scenario, longest time.Duration) (all []scenario.Scenario) {
	for i, step := range s.Steps {
		all = append(all,
			vary(s, func(s *scenario.Scenario) { s.Steps[i].JumpBeforePlan = min(step.JumpBeforePlan, longest) }),
			vary(s, func(s *scenario.Scenario) { s.Steps[i].JumpBeforeApply = min(step.JumpBeforeApply, longest) }))
	}
	return all
}

// followUpWithLifecycle plays a scenario that went well once more with a lifecycle block:
// each kind of replacement with create_before_destroy, and a few updates with ignore_changes.
func (g *Generator) followUpWithLifecycle(generated Generated, feedback Feedback) {
	// Where two objects cannot have one name, every such replacement is rejected.
	const mostRejections, mostFollowUps = 2, 24
	if generated.CreateBeforeDestroy && len(feedback.Diagnostics) > 0 {
		g.rejectedReplacements++
	}
	if len(generated.Steps) != 2 || feedback.Accepted < 2 || feedback.BrokeRule || feedback.LeftBehind || len(g.followedUp) >= mostFollowUps ||
		generated.HasLifecycle() || generated.Upgrade || generated.HasJumps() || generated.HasUnknowns() {
		return
	}
	changed := g.changedArguments(generated.Steps[0].Config, generated.Steps[1].Config)
	followUp := func(key string, lifecycle scenario.Lifecycle) {
		if g.followedUp[key] {
			return
		}
		g.followedUp[key] = true
		again := Generated{Scenario: scenario.Scenario{Resource: generated.Resource, Steps: generated.Steps, Lifecycle: lifecycle}, teachesNothing: true}
		g.survey.values = append(g.survey.values, func() (Generated, bool) {
			return again, !lifecycle.CreateBeforeDestroy || g.rejectedReplacements < mostRejections
		})
	}
	switch {
	case len(changed) == 0:
	case feedback.Replaced:
		followUp("replace "+changed[0], scenario.Lifecycle{CreateBeforeDestroy: true})
	case len(changed) > 1 || len(g.followedUp) < 2:
		// With a second change, the ignored argument's prior value goes through an update.
		followUp("ignore "+changed[0], scenario.Lifecycle{IgnoreChanges: changed[:1]})
	}
}

// followUpWithSwitches plays the first update that left a value stale once more under each switch of the type. A plan
// that overlooks such a change for one computed value tends to overlook it for those that only a switch brings in.
func (g *Generator) followUpWithSwitches(generated Generated, feedback Feedback) {
	if !feedback.Stale || g.followedUp["switches"] {
		return
	}
	g.followedUp["switches"] = true
	for _, name := range g.settable(nil) {
		path := scenario.Path{}.Key(name)
		if g.resource.Field(name).Type != cty.Bool || g.options.Fixed.covers(path) {
			continue
		}
		switchOn := func(_ int, c scenario.Value) scenario.Value { return c.With(path, scenario.Boolean(true)) }
		again := Generated{Scenario: generated.MapConfigs(switchOn), teachesNothing: true}
		g.survey.next = append(g.survey.next, func() (Generated, bool) { return again, true })
	}
}

// changedArguments leaves out those that have no prior value to keep.
func (g *Generator) changedArguments(before, after scenario.Value) []string {
	return slices.DeleteFunc(g.settable(nil), func(name string) bool {
		writeOnly := g.resource.Field(name).Contains(func(f *schema.Field) bool { return f.WriteOnly })
		return before.Fields[name].Equal(after.Fields[name]) || writeOnly || name == "timeouts"
	})
}
