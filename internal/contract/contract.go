// Package contract holds the rules between Terraform and a provider, as pure
// functions over values.
package contract

// A Rule is one promise that a provider can break.
type Rule string

// The rules.
const (
	Crash       Rule = "crash"
	Hang        Rule = "hang"
	PlanValid   Rule = "plan-valid"
	FinalPlan   Rule = "final-plan"
	ApplyResult Rule = "apply-result"
	Converge    Rule = "converge"
	Recovery    Rule = "recovery"
	History     Rule = "history"
	Upgrade     Rule = "upgrade"
	Import      Rule = "import"
)

// Severity says whether a broken rule fails a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)
