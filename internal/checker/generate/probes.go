package generate

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/scenario"
)

const day = 24 * time.Hour

// jumps outlast one or a few of each unit of time, the shortest first. The last
// passes the generated dates in the future.
var jumps = []time.Duration{2 * time.Minute, 2 * time.Hour, 2 * day, 40 * day, 400 * day, 4000 * day, 30000 * day}

// varyCircumstances starts some trials on the old version, and moves the clock in others.
func (g *Generator) varyCircumstances(trial Trial) Trial {
	switch {
	case len(g.working) == 0 || trial.Unhurried:
	case g.options.Old != nil && g.made%2 == 1:
		g.startOnOld(&trial)
	case g.options.TimeTravel && g.chance(0.4):
		g.addJump(&trial)
	}
	return trial
}

// addProbes decides what else a trial is to find out. Each probe costs calls, so
// after a while only some trials carry one.
func (g *Generator) addProbes(trial *Trial) {
	const eager = 150
	if g.options.Probe && !trial.Unhurried && !trial.Upgrade {
		trial.History = len(trial.Steps) > 1 && (g.made < eager || g.made%3 == 0)
		trial.Import = (g.made < eager || g.made%3 == 1) && (g.vainImports < 20 || g.made%61 == 0)
	}
}

// startOnOld makes the trial an upgrade. The first few are of the plainest
// configurations, which most users have.
func (g *Generator) startOnOld(trial *Trial) {
	config := trial.Steps[0].Config.Known()
	if g.upgrades < min(len(g.working), max(len(g.options.Examples), 1)) {
		config = g.working[g.upgrades]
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
	trial.Upgrade, trial.Steps[0].Config, trial.changes[0] = true, config, nil
}

// addJump moves the clock in the last step, which may then also be one that
// changes nothing.
func (g *Generator) addJump(trial *Trial) {
	i := len(trial.Steps) - 1
	// A long jump passes more deadlines, and shrinking shortens it.
	step, jump := &trial.Steps[i], max(pick(g.random, jumps), pick(g.random, jumps))
	switch {
	case i > 0 && g.chance(0.4):
		if step.JumpBefore = jump; g.chance(0.3) {
			step.Config, trial.changes[i] = trial.Steps[i-1].Config.Known(), nil
		}
	case i > 0 && g.chance(0.15):
		trial.Steps[0].JumpWithin = jump
	default:
		// With unknowns as well, the fault would most often be theirs.
		if step.JumpWithin = jump; g.chance(0.8) {
			step.Config = step.Config.Known()
			trial.changes[i] = slices.DeleteFunc(trial.changes[i], func(c change) bool { return c.operation == hide })
		}
	}
}

// vary returns a scenario with a change.
func vary(s scenario.Scenario, change func(*scenario.Scenario)) scenario.Scenario {
	s.Steps = slices.Clone(s.Steps)
	change(&s)
	return s
}

// withFewerProbes lists the scenario without each of its extras.
func withFewerProbes(s scenario.Scenario) []scenario.Scenario {
	return append([]scenario.Scenario{
		vary(s, func(s *scenario.Scenario) { s.Unhurried = false }),
		vary(s, func(s *scenario.Scenario) { s.Upgrade = false }),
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
			vary(s, func(s *scenario.Scenario) { s.Steps[i].JumpBefore = min(step.JumpBefore, longest) }),
			vary(s, func(s *scenario.Scenario) { s.Steps[i].JumpWithin = min(step.JumpWithin, longest) }))
	}
	return all
}
