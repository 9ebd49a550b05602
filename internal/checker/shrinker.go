package checker

import (
	"cmp"
	"context"
	"time"

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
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
	if k.err = cmp.Or(k.err, err); outcome.Stranded {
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
	if missed := k.replay(ctx, k.best.scenario) == nil; ctx.Err() == nil {
		if k.best.replays++; missed {
			k.best.misses++
		}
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
	k.engine.Patient = true
	for k.best.misses == 0 && k.err == nil && (k.engine.Patient || k.best.replays < replays && time.Since(began) < patience) {
		if k.recount(ctx); ctx.Err() != nil {
			k.best.misses++
		}
		k.engine.Patient = false
	}
	k.engine.Patient, k.best.upheld = false, k.best.misses == 0 && k.err == nil
	return k.err
}

// run starts no play once limited has ended. Only the end of ctx cuts one short.
func (k *shrinker) run(ctx, limited context.Context) error {
	going := func() bool { return k.err == nil && k.strandings > 0 && limited.Err() == nil }
	fails := func(s scenario.Scenario) bool { return going() && k.adopt(ctx, s) }
	steady := func() bool {
		if k.best.scenario.Unhurried || k.best.violation.Rule == contract.Hang {
			return true // each replay would cost seconds
		}
		for going() && (k.best.replays < steadyReplays || k.best.misses > 0 && k.best.replays < flakyReplays && !k.best.scenario.History) {
			k.recount(ctx)
		}
		return k.best.misses == 0
	}
	if !steady() {
		if k.best.violation.Rule == contract.History {
			return k.err
		}
		// What strikes only if the clock ticks at the right moment always strikes
		// with a pause there. Any other flake is not shrunk, since a pass would prove
		// nothing.
		flake, slow := *k.best, k.best.scenario
		slow.Unhurried = true
		for range 2 {
			if !fails(slow) {
				*k.best = flake
				return k.err
			}
		}
	}
	unshrunk := *k.best
	generate.Shrink(limited, k.best.resource, k.fixed, k.best.scenario, fails)
	k.best.shrunk = going()
	if !steady() {
		// A smaller scenario has failed by luck.
		*k.best = unshrunk
	}
	return k.err
}
