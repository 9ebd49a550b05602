package triage

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
)

// A reducer turns many failures into one small one for each cause.
type reducer struct {
	target *target.Target
	// limit is the time for shrinking, which ends at deadline.
	limit    time.Duration
	deadline time.Time
	// startConfirming ends the time for shrinking, and returns the deadline of what follows.
	startConfirming func() time.Time

	mu sync.Mutex
	// crashes holds those that were met while shrinking other failures.
	crashes []*Failure
}

// reduce strips every failure, which takes few plays and tells causes apart, and then
// shrinks only the simplest of each cause. Shrinking may show that it has another
// cause, and a violation of the history rule may turn out to come from chance or the
// clock. The next simplest then takes its place. One that there was no time to recheck is returned as it is.
func (r *reducer) reduce(ctx context.Context, failures []*Failure) ([]*Failure, error) {
	err := r.improve(ctx, failures, (*shrinker).strip)
	if err == nil {
		// These have no attribute, so only the arguments that are left tell their causes apart.
		err = r.improve(ctx, filter(failures, (*Failure).isGone), (*shrinker).shrink)
	}
	for {
		for _, crash := range r.crashes {
			if !slices.ContainsFunc(failures, crash.sameFailure) {
				failures = append(failures, crash)
			}
		}
		r.crashes = nil
		failures = filter(failures, func(f *Failure) bool { return f.Rule() != contract.History || f.passes == 0 })
		simplest := merge(failures)
		unshrunk := filter(simplest, func(f *Failure) bool { return !f.shrunk })
		switch {
		case err == nil && len(unshrunk) > 0:
			err = r.improve(ctx, unshrunk, (*shrinker).shrink)
		case err == nil && slices.ContainsFunc(simplest, (*Failure).needsRecheck) && ctx.Err() == nil && !passed(r.startConfirming()):
			err = target.InParallel(r.target, filter(simplest, (*Failure).needsRecheck), func(e *engine.Engine, f *Failure) error {
				s := &shrinker{engine: e, best: f, deadline: r.startConfirming()}
				defer r.keepCrashesOf(s)
				return s.recheckHistory(ctx)
			})
		default:
			return simplest, err
		}
	}
}

func (f *Failure) needsRecheck() bool { return f.Rule() == contract.History && !f.rechecked }

func (r *reducer) keepCrashesOf(s *shrinker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.crashes = append(r.crashes, s.crashes...)
}

func filter(failures []*Failure, wanted func(*Failure) bool) []*Failure {
	return slices.DeleteFunc(slices.Clone(failures), func(f *Failure) bool { return !wanted(f) })
}

// improve takes errors and plausible failures first, in case the time runs out, and gives each failure only
// a share of that time.
func (r *reducer) improve(ctx context.Context, failures []*Failure, work func(s *shrinker, ctx, limited context.Context) error) error {
	share := max(r.limit/4, r.limit*time.Duration(len(r.target.ParallelEngines()))/time.Duration(max(len(failures), 1)))
	bySeverity := slices.SortedStableFunc(slices.Values(failures), func(a, b *Failure) int {
		return cmp.Or(cmp.Compare(a.violation.Severity, b.violation.Severity), cmp.Compare(len(a.unusual), len(b.unusual)))
	})
	return target.InParallel(r.target, bySeverity, func(e *engine.Engine, f *Failure) error {
		limited, cancel := context.WithTimeout(ctx, min(share, time.Until(r.deadline)))
		defer cancel()
		s := &shrinker{engine: e, best: f, deadline: r.deadline, failedDeletesLeft: r.target.Policy.MaxFailedDeletes}
		defer r.keepCrashesOf(s)
		return work(s, ctx, limited)
	})
}
