package triage

import (
	"context"
	"runtime"
	"slices"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
)

// Names says how the objects of one type get names of their own.
type Names struct {
	// Fresh lists the arguments that get a new suffix in every replay, and Config is a configuration that sets them.
	Fresh  []scenario.Path
	Config scenario.Value
	// Apart is set if objects that differ in them are known to be different objects.
	Apart bool
}

// Prepare gives a failure what the search has learned of its type by the end.
func (f *Failure) Prepare(names Names) {
	f.names, f.scenario.FreshNames, f.unusual = names, names.Fresh, f.unusualAttributes()
	for _, reserve := range f.reserves {
		reserve.Prepare(names)
	}
}

// enginesFor returns the engines that may replay the failures at the same time.
func enginesFor(t *target.Target, failures []*Failure) []*engine.Engine {
	mayCollide := func(f *Failure) bool { return !f.names.Apart || !f.scenario.HasFreshNames() }
	if !t.Policy.RealTarget || slices.ContainsFunc(failures, mayCollide) {
		return t.ParallelEngines()
	}
	return t.Engines[:min(len(t.Engines), runtime.GOMAXPROCS(0))]
}

// addMissingNames gives the failure the fresh names that it leaves out, if it still fails with them.
// Otherwise all its replays would share one default name, which an earlier object may still hold.
func (s *shrinker) addMissingNames(ctx, limited context.Context) {
	added := false
	candidate := s.best.scenario.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
		for _, path := range s.best.scenario.FreshNames {
			own, _ := config.At(path)
			if name, ok := s.best.names.Config.At(path); ok && own.Kind == scenario.Null {
				config, added = config.With(path, name), true
			}
		}
		return config
	})
	if added && s.canContinue(limited) {
		s.tryCandidate(ctx, candidate)
	}
}

// losesFreshName reports whether a smaller scenario leaves out a name that the failure has in every
// step. Its object would get a default name, which other plays share, or one that nobody could look for.
func (f *Failure) losesFreshName(smaller scenario.Scenario) bool {
	return f.scenario.HasFreshNames() && !smaller.HasFreshNames()
}

// wasRejectedBefore reports whether a replay was rejected before it could show the failure,
// which is no evidence either way.
func (f *Failure) wasRejectedBefore(replay trace.Outcome) bool {
	if replay.Rejection == nil {
		return false
	}
	// Where the failure follows a rejection itself, only one that comes earlier hides it.
	if own := f.outcome.Rejection; own != nil && own.Step < len(f.scenario.Steps) {
		return replay.Rejection.Step < own.Step || len(replay.Events) <= f.violation.Event
	}
	return replay.Accepted < len(f.scenario.Steps)
}
