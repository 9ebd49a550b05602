package checker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/contract"
)

// A sifter turns many suspects into one small witness for each cause.
type sifter struct {
	*session
	fixed map[string]generate.Fixed
	// limit is the time for shrinking, which ends at deadline.
	limit    time.Duration
	deadline time.Time
}

func (s *session) newSifter(subjects []*subject, limit time.Duration) *sifter {
	fixed := map[string]generate.Fixed{}
	for _, subject := range subjects {
		fixed[subject.name] = subject.settings.Fixed
	}
	return &sifter{session: s, fixed: fixed, limit: limit, deadline: time.Now().Add(limit)}
}

// sift strips every suspect, which takes few plays and tells causes apart, and
// shrinks only the plainest of each cause. That may show it to be of another cause,
// and a breach of the history rule may turn out to be chance or the clock. Then the
// next in line takes its place.
func (f *sifter) sift(ctx context.Context, suspects []*suspect) ([]*suspect, error) {
	only := func(all []*suspect, wanted func(*suspect) bool) []*suspect {
		return slices.DeleteFunc(slices.Clone(all), func(one *suspect) bool { return !wanted(one) })
	}
	doubtful := func(one *suspect) bool { return one.violation.Rule == contract.History && !one.upheld }
	err := f.improve(ctx, suspects, (*shrinker).strip)
	if err == nil {
		// With no attribute at fault, only the arguments that are left tell their causes apart.
		err = f.improve(ctx, only(suspects, (*suspect).isGone), (*shrinker).shrink)
	}
	for {
		suspects = only(suspects, func(one *suspect) bool { return one.violation.Rule != contract.History || one.misses == 0 })
		causes := merge(suspects)
		unshrunk := only(causes, func(one *suspect) bool { return !one.shrunk })
		switch {
		case err == nil && len(unshrunk) > 0:
			err = f.improve(ctx, unshrunk, (*shrinker).shrink)
		case err == nil && slices.ContainsFunc(causes, doubtful):
			err = inParallel(f.session, only(causes, doubtful), func(e *engine.Engine, one *suspect) error {
				return (&shrinker{engine: e, best: one}).uphold(ctx)
			})
		default:
			return slices.DeleteFunc(causes, doubtful), err
		}
	}
}

// improve takes errors first, in case the time runs out, and lets no one suspect
// have all of it.
func (f *sifter) improve(ctx context.Context, suspects []*suspect, work func(k *shrinker, ctx, limited context.Context) error) error {
	share := max(f.limit/4, f.limit*time.Duration(len(f.unhindered()))/time.Duration(max(len(suspects), 1)))
	bySeverity := slices.SortedStableFunc(slices.Values(suspects), func(a, b *suspect) int { return cmp.Compare(a.violation.Severity, b.violation.Severity) })
	return inParallel(f.session, bySeverity, func(e *engine.Engine, one *suspect) error {
		limited, cancel := context.WithTimeout(ctx, min(share, time.Until(f.deadline)))
		defer cancel()
		return work(&shrinker{engine: e, best: one, fixed: f.fixed[one.resource.Name], strandings: f.mostStranded()}, ctx, limited)
	})
}
