package mend

import "terraform.local/asplanned/internal/contract"

// Calls holds the calls that broke a rule, as the CLI saw them. plan-valid has Plan,
// final-plan has FirstPlan and Plan, apply-result has Apply, and converge has Apply,
// Read and NextPlan.
type Calls struct {
	FirstPlan, Plan *contract.PlanCall
	Apply           *contract.ApplyCall
	Read            *contract.ReadCall
	NextPlan        *contract.PlanCall
}

// Suggest returns mends with which the calls would have kept the rule, for every
// attribute at fault at once, or nil if it has tested none that do.
func Suggest(resourceType string, rule contract.Rule, calls Calls) []Mend { return nil }
