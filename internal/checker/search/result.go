package search

import (
	"fmt"
	"math"
	"slices"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/contract"
)

// A Result is what a search has found and tried.
type Result struct{ search *search }

// Failures returns the simplest scenario that the search has seen for each failure.
func (r *Result) Failures() (failures []*triage.Failure) {
	for _, typ := range r.search.types {
		for _, failure := range typ.trustedFailures() {
			failure.Prepare(typ.naming.Names)
			failures = append(failures, failure)
		}
	}
	return failures
}

// AddTo fills in what was tried on each type, and the examples that were not used. The
// report's findings must be complete, since they decide which types have failed.
func (r *Result) AddTo(result *report.Report) {
	t := r.search.target
	for _, typ := range r.search.types {
		failed := slices.ContainsFunc(result.FindingsOf(typ.Name), finding.Finding.Fails)
		result.Resources = append(result.Resources, r.search.summary(typ, failed))
		result.Lifecycles += typ.stats.lifecycles
	}
	for _, skip := range slices.Concat(t.SkippedExamples, r.search.rejectedExamples) {
		result.SkippedExamples = append(result.SkippedExamples, report.SkippedExample{Where: skip.Where, Reason: t.Secrets.Redact(skip.Reason)})
	}
}

func (s *search) summary(typ *typeSearch, failed bool) report.Resource {
	t, stats := s.target, typ.stats
	r := report.Resource{
		Resource: typ.Name, Examples: len(typ.Examples), CommonRejection: t.Secrets.Redact(stats.commonRejection()),
		Scenarios: stats.scenarios, WithUnknowns: stats.withUnknowns, Lifecycles: stats.lifecycles, Rejected: stats.rejected,
	}
	if r.Scenarios == 0 {
		r.Status, r.Reason = report.NotChecked, report.NotReached+": raise --budget, or name fewer types"
		return r
	}
	r.RejectedShare = math.Round(1000*float64(r.Rejected)/float64(r.Scenarios)) / 1000
	typ.queue.learn(typ.queue.issued)
	r.Exercised, r.NeverExercised = typ.queue.generator.Exercised(), typ.queue.generator.Unexercised()
	because := ", so give a working example. The commonest error: " + r.CommonRejection
	if r.Rejected == 0 {
		because = " before the run ended"
	}
	left := typ.queue.generator.SurveyLeft()
	if left > 0 {
		r.Reason = t.Secrets.Redact(s.timeNeeded(stats.scenarios, left))
	}
	switch {
	case failed:
		r.Status = report.Failed
	case !stats.planned:
		r.Status, r.Reason = report.NotChecked, "no configuration got as far as a plan"+because
	case t.Options.Apply && !stats.accepted:
		r.Status, r.Reason = report.PlannedOnly, "no create succeeded"+because
	case left > 0:
		r.Status = report.Incomplete
	case !t.Options.Apply:
		r.Status = report.PlannedOnly
	default:
		r.Status = report.Passed
	}
	if t.Options.Apply && stats.accepted {
		r.RulesNotChecked = map[contract.Rule]redact.Text{}
		for rule, reason := range typ.coverage.notChecked(t.Old != nil) {
			r.RulesNotChecked[rule] = t.Secrets.Redact(reason)
		}
	}
	if typ.halted() {
		r.Reason = "its search ended early, because its objects cannot be deleted"
	}
	return r
}

// timeNeeded says which limit would let a survey finish. Other scenarios take as many turns as those of the
// survey, which also grows with each block that it gets into.
func (s *search) timeNeeded(played, left int) string {
	needed := played + 3*left
	limit := fmt.Sprintf("--scenarios %d", needed)
	if s.options.Scenarios == 0 || played < s.options.Scenarios {
		limit = fmt.Sprintf("--budget %.0fm", math.Ceil(s.options.Budget.Minutes()*float64(needed)/float64(played)))
	}
	return fmt.Sprintf("the search ended with %d or more arguments and values untried, and needs about %s", left, limit)
}
