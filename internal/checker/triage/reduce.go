package triage

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/contract"
)

// A reducer turns many failures into one small one for each cause.
type reducer struct {
	target *target.Target
	// limit is the time for shrinking, which ends at deadline.
	limit    time.Duration
	deadline time.Time
	// failures holds those that are still in the running, and unrepeated one for each that came from chance.
	failures, unrepeated []*Failure
	// minor holds those that were taken out as hardly worth a fix.
	minor []*Failure

	mu sync.Mutex
	// crashes holds those that were met while shrinking other failures.
	crashes []*Failure
}

// strip replays each failure before any gets more of the time, and then takes the few plays that tell causes apart.
func (r *reducer) strip(ctx context.Context) error {
	r.review()
	return cmp.Or(r.improve(ctx, r.failures, (*shrinker).replayOnce), r.improve(ctx, r.failures, (*shrinker).strip),
		// These have no attribute, so only the arguments that are left tell their causes apart.
		r.improve(ctx, filter(r.failures, (*Failure).isGone), (*shrinker).shrink))
}

// reduce shrinks only the simplest failure of each cause. Shrinking may show that it has another cause, or that it
// came from chance. The next simplest then takes its place. After an error, it only merges.
func (r *reducer) reduce(ctx context.Context, err error) ([]*Failure, error) {
	for {
		r.review()
		simplest := merge(r.failures)
		unshrunk := filter(simplest, func(f *Failure) bool { return !f.shrunk })
		if err != nil || len(unshrunk) == 0 {
			return simplest, err
		}
		err = r.improve(ctx, unshrunk, (*shrinker).shrink)
	}
}

// review brings in new crashes, and takes out the failures that came from chance and the minor ones. Their
// reserves take their place.
func (r *reducer) review() {
	for _, crash := range r.crashes {
		if !slices.ContainsFunc(slices.Concat(r.failures, r.unrepeated), crash.sameFailure) {
			r.failures = append(r.failures, crash)
		}
	}
	r.crashes = nil
	for _, f := range filter(r.failures, func(f *Failure) bool { return f.passes > 0 }) {
		r.failures, f.reserves = append(r.failures, f.reserves...), nil
		if f.isChance() && f.Rule() != contract.History && !slices.ContainsFunc(r.unrepeated, f.sameFailure) {
			r.unrepeated = append(r.unrepeated, f)
		}
	}
	r.failures = filter(r.failures, func(f *Failure) bool { return !f.isChance() })
	for _, f := range filter(r.failures, (*Failure).isMinor) {
		mayCount := func(other *Failure) bool { return len(other.unusual) == 0 || f.violation.Severity == contract.Error }
		r.failures, r.minor = append(r.failures, filter(f.reserves, mayCount)...), append(r.minor, f)
	}
	r.failures = filter(r.failures, func(f *Failure) bool { return !f.isMinor() })
}

// needsRecheck reports whether two states differ that may do so by chance, or by the clock.
func (f *Failure) needsRecheck() bool {
	return f.Rule() == contract.History && len(f.attributes) > 0 && !f.rechecked
}

func filter(failures []*Failure, wanted func(*Failure) bool) []*Failure {
	return slices.DeleteFunc(slices.Clone(failures), func(f *Failure) bool { return !wanted(f) })
}

// improve takes errors and plausible failures first, in case the time runs out, and gives each failure only
// a share of that time.
func (r *reducer) improve(ctx context.Context, failures []*Failure, work func(s *shrinker, ctx, limited context.Context) error) error {
	engines := enginesFor(r.target, failures)
	share := max(r.limit/4, r.limit*time.Duration(len(engines))/time.Duration(max(len(failures), 1)))
	bySeverity := slices.SortedStableFunc(slices.Values(failures), func(a, b *Failure) int {
		return cmp.Or(cmp.Compare(a.violation.Severity, b.violation.Severity), cmp.Compare(len(a.unusual), len(b.unusual)))
	})
	return target.InParallel(engines, bySeverity, func(e *engine.Engine, f *Failure) error {
		limited, cancel := context.WithTimeout(ctx, min(share, time.Until(r.deadline)))
		defer cancel()
		s := &shrinker{engine: e, best: f, deadline: r.deadline, failedDeletesLeft: r.target.Policy.MaxFailedDeletes}
		err := work(s, ctx, limited)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.crashes = append(r.crashes, s.crashes...)
		return err
	})
}

// sameCause is the loose comparison that merges a stripped failure into the simplest
// one of a cause. In general, two that need the same conditions are merged if they
// are at the same place. Two without any are merged if they fail in the same way, both on
// create or both on update.
func (f *Failure) sameCause(other *Failure) bool {
	if f.resource == other.resource && f.Rule() == contract.Converge && other.Rule() == contract.Converge &&
		f.violation.Severity > other.violation.Severity && len(f.attributes) > 0 {
		// A change that a second apply settles says nothing beside one that stays.
		return f.samePlace(other)
	}
	if !f.sameRule(other) || !f.samePlace(other) {
		return false
	}
	sameKind, overlap := f.sameKind(other), len(f.attributes) > 0
	switch rule := f.violation.Rule; {
	case rule == contract.Crash || rule == contract.Hang || rule == contract.History:
		return sameKind
	case rule == contract.PlanValid && sameKind && overlap:
		// The kind says whether that value was unknown. Other unknowns only trigger the plan, and are not the cause.
		return true
	case f.isGone() && other.isGone() && f.isOverdue() && other.isOverdue():
		return true
	case f.needsMoreThan(other) || other.needsMoreThan(f):
		return false
	case f.isGone() && other.isGone() && f.conditions()&hasHugeNumber == 0:
		return len(f.arguments())+len(other.arguments()) == 0 || shareAny(f.arguments(), other.arguments())
	default:
		return overlap || sameKind && (len(f.scenario.Steps) > 1) == (len(other.scenario.Steps) > 1)
	}
}

// isOverdue reports whether the last step holds a time that the provider's clock
// has passed. Whichever argument that is, the cause is the same.
func (f *Failure) isOverdue() bool {
	now := time.Now().Add(f.outcome.Events[f.violation.Event].Clock)
	return len(f.scenario.Steps[len(f.scenario.Steps)-1].Config.Where(func(v scenario.Value) bool {
		moment, err := time.Parse(time.RFC3339, v.Text)
		return err == nil && moment.Before(now)
	})) > 0
}

// merge returns the simplest failure of each cause.
func merge(failures []*Failure) []*Failure {
	var causes []*Failure
	errorsFirst := func(a, b *Failure) int {
		return cmp.Or(cmp.Compare(a.violation.Severity, b.violation.Severity), simplerFirst(a, b))
	}
	for _, s := range slices.SortedStableFunc(slices.Values(failures), errorsFirst) {
		s.merged = nil
		if i := slices.IndexFunc(causes, s.sameCause); i >= 0 {
			causes[i].merged = append(causes[i].merged, s)
		} else {
			causes = append(causes, s)
		}
	}
	return causes
}
