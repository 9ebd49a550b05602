// Package contract holds the rules between Terraform and a provider, as pure
// functions over values.
package contract

import "github.com/zclconf/go-cty/cty"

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

// mapElements rebuilds a known container with each element changed.
func mapElements(container cty.Value, change func(key, element cty.Value) cty.Value) cty.Value {
	if container.LengthInt() == 0 {
		return container
	}
	t := container.Type()
	if t.IsMapType() || t.IsObjectType() {
		elements := map[string]cty.Value{}
		for key, element := range container.Elements() {
			elements[key.AsString()] = change(key, element)
		}
		if t.IsMapType() && cty.CanMapVal(elements) {
			return cty.MapVal(elements)
		}
		return cty.ObjectVal(elements)
	}
	var elements []cty.Value
	for key, element := range container.Elements() {
		elements = append(elements, change(key, element))
	}
	switch {
	case t.IsSetType() && cty.CanSetVal(elements):
		return cty.SetVal(elements)
	case t.IsListType() && cty.CanListVal(elements):
		return cty.ListVal(elements)
	default:
		return cty.TupleVal(elements)
	}
}
