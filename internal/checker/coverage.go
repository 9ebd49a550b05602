package checker

import (
	"slices"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// coverage tracks the rules that need more than a plain lifecycle to be judged.
type coverage struct {
	judged, unjudged map[contract.Rule]int
	reasons          map[contract.Rule]string
	// guesses holds the imports that failed with an ID whose format may be wrong.
	guesses []*suspect
}

func newCoverage() coverage {
	return coverage{judged: map[contract.Rule]int{}, unjudged: map[contract.Rule]int{}, reasons: map[contract.Rule]string{}}
}

func (c *coverage) add(outcome trace.Outcome) {
	for _, rule := range outcome.Judged {
		c.judged[rule]++
	}
	for rule, reason := range outcome.Unjudged {
		c.unjudged[rule]++
		c.reasons[rule] = reason
	}
}

// knowsIDFormat reports whether imports have served more often than not. An id
// that serves only now and then does so by luck.
func (c *coverage) knowsIDFormat() bool {
	return c.judged[contract.Import] > c.unjudged[contract.Import] || c.reasons[contract.Import] != engine.UnknownIDFormat
}

// allSuspects returns the suspects, with those of the import rule only as far as
// the format of the ID is known.
func (subject *subject) allSuspects() []*suspect {
	if subject.coverage.knowsIDFormat() {
		return slices.Concat(subject.suspects, subject.coverage.guesses)
	}
	return slices.DeleteFunc(slices.Clone(subject.suspects), func(s *suspect) bool { return s.violation.Rule == contract.Import })
}

// notChecked gives the reason for each rule that was on and was never judged.
func (c *coverage) notChecked(upgrading bool) map[contract.Rule]string {
	reasons := map[contract.Rule]string{
		contract.History: "no update in place went through",
		contract.Import:  "no object settled after its create",
	}
	if upgrading {
		reasons[contract.Upgrade] = "no configuration that both versions accept was tried"
	}
	for rule := range reasons {
		if c.judged[rule] > 0 && (rule != contract.Import || c.knowsIDFormat()) {
			delete(reasons, rule)
		} else if reason := c.reasons[rule]; reason != "" {
			reasons[rule] = reason
		}
	}
	return reasons
}
