package triage

import (
	"cmp"
	"context"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
)

// How often a failure is replayed to see that it is reliable, and to measure a flaky one.
const (
	reliableReplays = 3
	flakyReplays    = 12
)

// A shrinker improves one failure in place.
type shrinker struct {
	engine *engine.Engine
	best   *Failure
	// deadline and pauseBetweenCreates are passed on to the engine.
	deadline            time.Time
	pauseBetweenCreates bool
	// failedDeletesLeft is how many more objects it may fail to delete.
	failedDeletesLeft int
	// crashes holds those that its plays have met, whatever it was looking for.
	crashes []*Failure
	err     error
	// rejected is set if the last replay was rejected, and rejections counts those of the best scenario.
	rejected   bool
	rejections int
}

// replay plays a scenario, and returns its failure if that is the same as the best.
func (s *shrinker) replay(ctx context.Context, candidate scenario.Scenario) *Failure {
	outcome, err := s.engine.Play(ctx, engine.Request{
		Resource: s.best.resource, Scenario: candidate, ImportID: s.best.typ.Settings.ImportID, PauseBetweenCreates: s.pauseBetweenCreates,
		Deadline: s.deadline,
	})
	s.err, s.rejected = cmp.Or(s.err, err), s.best.wasRejectedBefore(outcome)
	if outcome.LeftBehind {
		s.failedDeletesLeft--
	}
	var same *Failure
	for _, violation := range outcome.Violations {
		for _, found := range NewFailure(s.best.typ, s.best.resource, candidate, outcome, violation).byCause() {
			if found.sameFailure(s.best) && found.leftUnknown() >= s.best.leftUnknown() {
				same = cmp.Or(same, found)
				same.names, same.reserves = s.best.names, s.best.reserves
			} else if found.Rule() == contract.Crash {
				found.names = s.best.names
				s.crashes = keepOne(s.crashes, found)
			}
		}
	}
	if extra := outcome.ExtraCrash; extra != nil {
		for _, violation := range extra.Outcome.Violations {
			if violation.Rule == contract.Crash {
				crash := NewFailure(s.best.typ, s.best.resource, extra.Scenario, extra.Outcome, violation)
				crash.Prepare(s.best.names)
				s.crashes = keepOne(s.crashes, crash)
			}
		}
	}
	if passed(s.deadline) {
		return nil // the play may have been cut short
	}
	return same
}

func passed(deadline time.Time) bool { return time.Now().After(deadline) }

// tryCandidate makes a scenario the best if it fails in the same way.
func (s *shrinker) tryCandidate(ctx context.Context, candidate scenario.Scenario) bool {
	found := s.replay(ctx, candidate)
	if found != nil {
		*s.best = *found
		s.best.replays = 1
	}
	return found != nil
}

// replayBest replays the best scenario once more, to see whether it always fails.
func (s *shrinker) replayBest(ctx context.Context) {
	found := s.replay(ctx, s.best.scenario)
	if ctx.Err() != nil || found == nil && passed(s.deadline) {
		return
	}
	if found == nil && s.rejected {
		s.rejections++
		return
	}
	s.best.replays++
	if found == nil {
		s.best.passes++
	} else if found.violation.Event == s.best.violation.Event {
		// The search may have played it under other names.
		s.best.outcome, s.best.violation = found.outcome, found.violation
		s.best.attributes, s.best.consequences = found.attributes, found.consequences
	}
}

// replayAcrossASecond catches a fault that depends on the clock's fraction of a
// second, and so looks reliable to replays in quick succession.
func (s *shrinker) replayAcrossASecond(ctx context.Context) error {
	const samples = 8
	for i := 0; i < samples && s.err == nil && ctx.Err() == nil && !passed(s.deadline); i++ {
		time.Sleep(time.Second / samples)
		s.replayBest(ctx)
	}
	return s.err
}

// recheck gives a failure the replay that shrinking had no time for. If it needs that, it replays it with a second
// between the fresh creates of the history rule and, as far as that is quick, often enough to rule out luck. If ctx
// ends or the deadline passes first, it stays undecided.
func (s *shrinker) recheck(ctx context.Context) error {
	if !s.best.needsRecheck() {
		return s.replayOnce(ctx, ctx)
	}
	const replays, limit = 8, 3 * time.Second
	began := time.Now()
	s.pauseBetweenCreates = true
	for s.best.passes == 0 && s.err == nil && s.rejections < reliableReplays &&
		(s.pauseBetweenCreates || s.best.replays < replays && time.Since(began) < limit) {
		if ctx.Err() != nil || passed(s.deadline) {
			return nil //nolint:nilerr // running out of time is not an error
		}
		s.replayBest(ctx)
		s.pauseBetweenCreates = false
	}
	s.best.rechecked = s.best.passes == 0 && s.err == nil && ctx.Err() == nil && !passed(s.deadline)
	return s.err
}

// replayOnce shows whether a failure is there at all.
func (s *shrinker) replayOnce(ctx, limited context.Context) error {
	if s.best.replays == 0 && !s.best.isSlowToReplay() && limited.Err() == nil && !passed(s.deadline) {
		s.replayBest(ctx)
	}
	return s.err
}

func (f *Failure) isSlowToReplay() bool {
	return f.scenario.RestartEachPhase || f.Rule() == contract.Hang
}

// strip removes from a reliable failure the unknowns, clock jumps and arguments that it does not need.
//
// Here and in shrink, limited is this failure's share of the time: no scenario is started
// once it has ended. ctx is that of the whole run, and ending it cancels the call under way.
func (s *shrinker) strip(ctx, limited context.Context) error {
	s.addMissingNames(ctx, limited)
	if !s.failsReliably(ctx, limited) && !s.failsReliablyWithRestarts(ctx, limited) {
		return s.err
	}
	s.best.stripped = s.reduce(ctx, limited, func(fails func(scenario.Scenario) bool) {
		generate.Strip(limited, s.best.typ.Settings.Fixed, s.best.scenario, fails)
		generate.Isolate(s.best.resource, s.best.typ.Settings.Fixed, s.best.scenario, s.best.attributes, fails)
	})
	return s.err
}

// shrink looks for the smallest scenario that fails in the same way. It leaves a flaky
// failure as it is, since a smaller scenario could pass by chance.
func (s *shrinker) shrink(ctx, limited context.Context) error {
	stripped := s.best.stripped
	minimal := s.failsReliably(ctx, limited) && s.reduce(ctx, limited, func(fails func(scenario.Scenario) bool) {
		generate.Shrink(limited, s.best.resource, s.best.typ.Settings.Fixed, s.best.typ.FirstExample(), s.best.scenario, fails)
	})
	s.best.stripped, s.best.shrunk, s.best.minimal = stripped || minimal, true, minimal
	return s.err
}

func (s *shrinker) canContinue(limited context.Context) bool {
	return s.err == nil && s.failedDeletesLeft > 0 && s.rejections < reliableReplays && limited.Err() == nil
}

// reduce reports whether a search for smaller scenarios came to its end.
func (s *shrinker) reduce(ctx, limited context.Context, search func(fails func(scenario.Scenario) bool)) bool {
	before := *s.best
	search(func(candidate scenario.Scenario) bool {
		return s.canContinue(limited) && !s.best.losesFreshName(candidate) && s.tryCandidate(ctx, candidate)
	})
	complete := s.canContinue(limited)
	if !s.failsReliably(ctx, limited) {
		// A smaller scenario has failed by luck.
		*s.best = before
		return false
	}
	return complete
}

func (s *shrinker) failsReliably(ctx, limited context.Context) bool {
	if s.best.isSlowToReplay() {
		return true
	}
	isOpen := func(f *Failure) bool {
		return f.passes == 0 && f.replays < reliableReplays ||
			f.passes > 0 && f.replays < flakyReplays && !f.isFragile()
	}
	for s.canContinue(limited) && isOpen(s.best) {
		s.replayBest(ctx)
	}
	return s.best.passes == 0
}

// failsReliablyWithRestarts tries a flaky failure with RestartEachPhase. A fault that
// needs the clock to tick between plan and apply always shows with the pause there.
func (s *shrinker) failsReliablyWithRestarts(ctx, limited context.Context) bool {
	flake, slow := *s.best, s.best.scenario
	slow.RestartEachPhase = true
	for range 2 {
		if rule := flake.Rule(); rule != contract.FinalPlan && rule != contract.ApplyResult ||
			!s.canContinue(limited) || !s.tryCandidate(ctx, slow) {
			*s.best = flake
			return false
		}
	}
	return true
}
