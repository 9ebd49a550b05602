package search

import (
	"cmp"

	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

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
