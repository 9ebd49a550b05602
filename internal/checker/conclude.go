package checker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
)

// conclude turns the search's suspects into findings, and saves them.
func (s *session) conclude(ctx context.Context, subjects []*subject, options Options) ([]report.Finding, error) {
	var suspects []*suspect
	for _, subject := range subjects {
		suspects = append(suspects, subject.suspects...)
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	// Errors come first, in case the time runs out.
	slices.SortStableFunc(suspects, func(a, b *suspect) int { return cmp.Compare(a.violation.Severity, b.violation.Severity) })
	options.Progress(report.Progress{Phase: "shrinking, for at most " + options.ShrinkLimit.String()})
	shrinking, cancel := context.WithTimeout(ctx, options.ShrinkLimit)
	defer cancel()
	// No one suspect may take all the time.
	share := max(options.ShrinkLimit/4, options.ShrinkLimit*time.Duration(len(s.engines))/time.Duration(len(suspects)))
	shrinkErr := inParallel(s, suspects, func(e *engine.Engine, one *suspect) error {
		limited, cancel := context.WithTimeout(shrinking, share)
		defer cancel()
		return (&shrinker{engine: e, best: one}).run(ctx, limited)
	})

	var drafts []*draft
	for _, cause := range merge(suspects) {
		drafts = append(drafts, s.newDraft(cause))
	}
	options.Progress(report.Progress{Phase: "confirming"})
	confirmErr := inParallel(s, drafts, func(e *engine.Engine, d *draft) error { return s.confirm(ctx, e, d) })

	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Path, b.Path))
	})
	var findings []report.Finding
	for _, d := range drafts {
		if err := s.save(d, options.Out, findings); err != nil {
			return findings, err
		}
		findings = append(findings, d.Finding)
	}
	return findings, cmp.Or(shrinkErr, confirmErr)
}

// A shrinker improves one suspect in place.
type shrinker struct {
	engine *engine.Engine
	best   *suspect
	err    error
}

// replay plays a scenario, and returns it as a suspect if it fails like the best.
func (k *shrinker) replay(ctx context.Context, s scenario.Scenario) *suspect {
	outcome, err := k.engine.Play(ctx, k.best.resource, s, time.Time{})
	k.err = cmp.Or(k.err, err)
	for _, violation := range outcome.Violations {
		if found := newSuspect(k.best.resource, s, outcome, violation); found.sameFailure(k.best) {
			return found
		}
	}
	return nil
}

// run starts no play once limited has ended. Only the end of ctx cuts one short.
func (k *shrinker) run(ctx, limited context.Context) error {
	const steadyReplays, flakyReplays = 3, 12
	fails := func(s scenario.Scenario) bool {
		if k.err != nil || limited.Err() != nil {
			return false
		}
		found := k.replay(ctx, s)
		if found != nil {
			*k.best = *found
		}
		return found != nil
	}
	// count replays the best scenario to see whether it always fails.
	count := func(times int) {
		for ; k.best.replays < times && k.err == nil && limited.Err() == nil; k.best.replays++ {
			if k.replay(ctx, k.best.scenario) == nil && ctx.Err() == nil {
				k.best.misses++
			}
		}
	}
	// Each replay of these costs seconds.
	if k.best.violation.Rule == contract.Hang {
		generate.Shrink(limited, k.best.resource, k.best.scenario, fails)
		return k.err
	}
	if !k.best.scenario.Unhurried {
		count(steadyReplays)
	}
	if k.best.misses > 0 {
		if count(flakyReplays); 2*k.best.misses < k.best.replays {
			return k.err
		}
		// What strikes only when the clock ticks at the right moment always does
		// with a pause there.
		slow := k.best.scenario
		if slow.Unhurried = true; !fails(slow) || !fails(slow) {
			k.best.misses, k.best.replays = max(k.best.misses, 1), max(k.best.replays, 2)
			return k.err
		}
	}
	steady := *k.best
	generate.Shrink(limited, k.best.resource, k.best.scenario, fails)
	if !k.best.scenario.Unhurried {
		count(steadyReplays)
	}
	// A smaller scenario may have failed by luck. If so, the flake is the shrinker's.
	if k.best.misses > 0 {
		count(flakyReplays)
		if *k.best = steady; !steady.scenario.Unhurried {
			count(flakyReplays)
		}
	}
	return k.err
}
