package checker

import (
	"cmp"
	"context"
	"slices"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/finding"
)

// conclude turns the search's suspects into findings, and saves them.
func (s *session) conclude(ctx context.Context, subjects []*subject, options Options) ([]finding.Finding, error) {
	var suspects []*suspect
	for _, subject := range subjects {
		suspects = append(suspects, subject.allSuspects()...)
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	options.Progress(progress.State{Phase: "shrinking, for at most " + options.ShrinkLimit.String()})
	causes, siftErr := s.newSifter(subjects, options.ShrinkLimit).sift(ctx, suspects)

	options.Progress(progress.State{Phase: "confirming"})
	var drafts []*draft
	for _, cause := range causes {
		drafts = append(drafts, s.newDraft(cause))
	}
	confirmErr := inParallel(s, drafts, func(e *engine.Engine, d *draft) error { return s.confirm(ctx, e, d) })

	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Path, b.Path))
	})
	var findings []finding.Finding
	for _, d := range drafts {
		if err := s.save(d, options.Out, findings); err != nil {
			return findings, err
		}
		findings = append(findings, d.Finding)
	}
	return findings, cmp.Or(siftErr, confirmErr)
}
