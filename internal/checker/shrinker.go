package checker

import (
	"cmp"
	"context"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
)

// How often a suspect is replayed to see that it is steady, and to measure a flake.
const (
	steadyReplays = 3
	flakyReplays  = 12
)

// A shrinker improves one suspect in place.
type shrinker struct {
	engine *engine.Engine
	best   *suspect
	fixed  generate.Fixed
	// strandings is how many more objects it may fail to delete.
	strandings int
	err        error
}

// replay plays a scenario, and returns it as a suspect if it fails like the best.
func (k *shrinker) replay(ctx context.Context, s scenario.Scenario) *suspect {
	outcome, err := k.engine.Play(ctx, k.best.resource, s, time.Time{})
	if k.err = cmp.Or(k.err, err); outcome.LeftBehind {
		k.strandings--
	}
	for _, violation := range outcome.Violations {
		if found := newSuspect(k.best.resource, s, outcome, violation); found.sameFailure(k.best) {
			return found
		}
	}
	return nil
}

// adopt makes a scenario the best if it fails in the same way.
func (k *shrinker) adopt(ctx context.Context, s scenario.Scenario) bool {
	found := k.replay(ctx, s)
	if found != nil {
		*k.best = *found
	}
	return found != nil
}

// recount replays the best scenario once more, to see whether it always fails.
func (k *shrinker) recount(ctx context.Context) {
	found := k.replay(ctx, k.best.scenario)
	if ctx.Err() != nil {
		return
	}
	if k.best.replays++; found == nil {
		k.best.misses++
	} else if found.violation.Event == k.best.violation.Event {
		// The search may have played it under other names.
		k.best.outcome, k.best.violation = found.outcome, found.violation
	}
}

// replayAcrossASecond catches a fault that depends on the clock's fraction of a
// second, and so looks steady to replays in quick succession.
func (k *shrinker) replayAcrossASecond(ctx context.Context) error {
	const samples = 8
	for i := 0; i < samples && k.err == nil && ctx.Err() == nil; i++ {
		time.Sleep(time.Second / samples)
		k.recount(ctx)
	}
	return k.err
}

// uphold replays a breach of the history rule with a second between the fresh
// creates and, as far as that is quick, often enough to rule out luck. If ctx ends
// first, it counts as a miss.
func (k *shrinker) uphold(ctx context.Context) error {
	const replays, patience = 8, 3 * time.Second
	began := time.Now()
	k.engine.PauseBetweenCreates = true
	for k.best.misses == 0 && k.err == nil && (k.engine.PauseBetweenCreates || k.best.replays < replays && time.Since(began) < patience) {
		if k.recount(ctx); ctx.Err() != nil {
			k.best.misses++
		}
		k.engine.PauseBetweenCreates = false
	}
	k.engine.PauseBetweenCreates, k.best.upheld = false, k.best.misses == 0 && k.err == nil
	return k.err
}

// strip finds out whether the suspect is steady, and which unusual conditions it
// needs. Like shrink, it starts no play once limited has ended, and only the end
// of ctx cuts one short.
func (k *shrinker) strip(ctx, limited context.Context) error {
	if !k.steady(ctx, limited) && !k.steadyWithAPause(ctx, limited) {
		return k.err
	}
	k.best.stripped = k.reduce(ctx, limited, func(fails func(scenario.Scenario) bool) {
		generate.Strip(limited, k.fixed, k.best.scenario, fails)
	})
	return k.err
}

// shrink leaves a flake as it is, since a pass would prove nothing.
func (k *shrinker) shrink(ctx, limited context.Context) error {
	if stripped := k.best.stripped; k.steady(ctx, limited) {
		k.best.stripped = k.reduce(ctx, limited, func(fails func(scenario.Scenario) bool) {
			generate.Shrink(limited, k.best.resource, k.fixed, k.best.scenario, fails)
		}) || stripped
	}
	k.best.shrunk = true
	return k.err
}

func (k *shrinker) going(limited context.Context) bool {
	return k.err == nil && k.strandings > 0 && limited.Err() == nil
}

// reduce reports whether a search for smaller scenarios came to its end.
func (k *shrinker) reduce(ctx, limited context.Context, search func(fails func(scenario.Scenario) bool)) bool {
	before := *k.best
	search(func(s scenario.Scenario) bool { return k.going(limited) && k.adopt(ctx, s) })
	complete := k.going(limited)
	if !k.steady(ctx, limited) {
		// A smaller scenario has failed by luck.
		*k.best = before
		return false
	}
	return complete
}

func (k *shrinker) steady(ctx, limited context.Context) bool {
	if k.best.scenario.RestartEachPhase || k.best.violation.Rule == contract.Hang {
		return true // each replay would cost seconds
	}
	for k.going(limited) && (k.best.replays < steadyReplays || k.best.misses > 0 && k.best.replays < flakyReplays && !k.best.scenario.History) {
		k.recount(ctx)
	}
	return k.best.misses == 0
}

// steadyWithAPause tries a flake unhurried. What strikes only if the clock ticks at
// the right moment always strikes with a pause there.
func (k *shrinker) steadyWithAPause(ctx, limited context.Context) bool {
	flake, slow := *k.best, k.best.scenario
	slow.RestartEachPhase = true
	for range 2 {
		if slow.History || !k.going(limited) || !k.adopt(ctx, slow) {
			*k.best = flake
			return false
		}
	}
	return true
}
