package checker

import (
	"cmp"
	"context"
	"slices"
	"time"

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
		return (&shrinker{engine: e, best: one, fixed: fixed[one.resource.Name], strandings: s.mostStranded()}).run(ctx, limited)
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
