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

// coverage tracks the history, import and upgrade rules, which not every scenario can judge.
type coverage struct {
	judged map[contract.Rule]int
	// reasons holds the last reason for which each rule was skipped.
	reasons map[contract.Rule]string
	// wrongImportIDs counts the imports that did not take the object's id, and wrongImportID is the last of them.
	wrongImportIDs int
	wrongImportID  trace.Skip
}

func newCoverage() coverage {
	return coverage{judged: map[contract.Rule]int{}, reasons: map[contract.Rule]string{}}
}

func (c *coverage) add(outcome trace.Outcome) {
	for _, rule := range outcome.Judged {
		c.judged[rule]++
	}
	for rule, skip := range outcome.Skipped {
		c.reasons[rule] = skip.Reason
		if skip.UnknownImportID {
			c.wrongImportIDs++
			c.wrongImportID = skip
		}
	}
}

// knowsImportID reports whether the importer took the id more often than not. An id
// that works only now and then does so by luck.
func (c *coverage) knowsImportID() bool {
	return c.wrongImportIDs == 0 || c.judged[contract.Import] > c.wrongImportIDs
}

// notChecked gives the reason for each rule that was on and was never judged.
func (c *coverage) notChecked(upgrading bool) map[contract.Rule]string {
	reasons := map[contract.Rule]string{
		contract.History: "no update in place went through",
		contract.Import:  "no object converged after its create",
	}
	if upgrading {
		reasons[contract.Upgrade] = "no configuration that both versions accept was tried"
	}
	for rule, fallback := range reasons {
		switch {
		case rule == contract.Import && !c.knowsImportID():
			reasons[rule] = c.wrongImportID.Reason
		case c.judged[rule] > 0:
			delete(reasons, rule)
		default:
			reasons[rule] = cmp.Or(c.reasons[rule], fallback)
		}
	}
	return reasons
}
