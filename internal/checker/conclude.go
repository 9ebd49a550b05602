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
)

// conclude turns the search's suspects into findings, and saves them.
func (s *session) conclude(ctx context.Context, subjects []*subject, options Options) ([]report.Finding, error) {
	var suspects []*suspect
	fixed := map[string]generate.Fixed{}
	for _, subject := range subjects {
		fixed[subject.name] = subject.settings.Fixed
		suspects = append(suspects, subject.allSuspects()...)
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
	share := max(options.ShrinkLimit/4, options.ShrinkLimit*time.Duration(len(s.unhindered()))/time.Duration(len(suspects)))
	shrinkErr := inParallel(s, suspects, func(e *engine.Engine, one *suspect) error {
		limited, cancel := context.WithTimeout(shrinking, share)
		defer cancel()
		return (&shrinker{engine: e, best: one, fixed: fixed[one.resource.Name], strandings: s.mostStranded()}).run(ctx, limited)
	})

	options.Progress(report.Progress{Phase: "confirming"})
	causes, siftErr := s.sift(ctx, suspects)
	var drafts []*draft
	for _, cause := range causes {
		drafts = append(drafts, s.newDraft(cause))
	}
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
	return findings, cmp.Or(shrinkErr, siftErr, confirmErr)
}

// sift returns one suspect for each cause. A breach of the history rule may be
// chance or the clock, so it stands only if it holds up, and else gives way to the
// next of its cause.
func (s *session) sift(ctx context.Context, suspects []*suspect) ([]*suspect, error) {
	for {
		suspects = slices.DeleteFunc(suspects, func(one *suspect) bool { return one.violation.Rule == contract.History && one.misses > 0 })
		causes := merge(suspects)
		doubtful := slices.DeleteFunc(slices.Clone(causes), func(one *suspect) bool { return one.violation.Rule != contract.History || one.upheld })
		if len(doubtful) == 0 {
			return causes, nil
		}
		if err := inParallel(s, doubtful, func(e *engine.Engine, one *suspect) error { return (&shrinker{engine: e, best: one}).uphold(ctx) }); err != nil {
			return slices.DeleteFunc(causes, func(one *suspect) bool { return one.violation.Rule == contract.History && !one.upheld }), err
		}
	}
}
