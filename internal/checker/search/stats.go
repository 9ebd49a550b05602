package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

// stats counts what was played on one type.
type stats struct {
	scenarios, withUnknowns, lifecycles, rejected int
	// planned is set once a configuration got as far as a plan, and accepted once a step succeeded.
	planned, accepted bool
	// rejections holds the errors by their summary.
	rejections map[string]*rejection
}

// A rejection counts the errors with one summary, and keeps the text of the first.
type rejection struct {
	count int
	text  string
}

func (s *stats) add(played scenario.Scenario, outcome trace.Outcome) {
	s.scenarios++
	if played.HasUnknowns() {
		s.withUnknowns++
	}
	if outcome.Lifecycle {
		s.lifecycles++
	}
	s.lifecycles += outcome.ExtraLifecycles
	s.planned = s.planned || outcome.Planned || len(outcome.Violations) > 0
	// A result that contradicts its plan still comes from a create that has succeeded.
	applied := outcome.Rejection == nil && slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool { return v.Rule == contract.ApplyResult })
	s.accepted = s.accepted || outcome.Accepted > 0 || applied
	if outcome.Rejection == nil {
		return
	}
	s.rejected++
	if s.rejections == nil {
		s.rejections = map[string]*rejection{}
	}
	const mostKinds = 50
	summary := outcome.Rejection.Diagnostics[0].Summary
	if known := s.rejections[summary]; known != nil {
		known.count++
	} else if len(s.rejections) < mostKinds {
		s.rejections[summary] = &rejection{count: 1, text: rejectionText(outcome.Rejection)}
	}
}

func rejectionText(r *trace.Rejection) string {
	return printable.Abridge(r.Diagnostics[0].String(), 300)
}

func (s *stats) commonRejection() string {
	if len(s.rejections) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Collect(maps.Values(s.rejections)), func(a, b *rejection) int {
		return cmp.Or(a.count-b.count, strings.Compare(a.text, b.text))
	}).text
}
