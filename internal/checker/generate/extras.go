package generate

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/scenario"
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
