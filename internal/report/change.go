package report

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/values"
)

// stages names where the two values of a change come from.
var stages = map[contract.Rule][2]string{
	contract.PlanValid:   {"in the configuration", "in the plan"},
	contract.FinalPlan:   {"in the first plan", "in the final plan"},
	contract.ApplyResult: {"in the plan", "after the apply"},
	contract.Converge:    {"as the provider reads it", "in the plan"},
}

// shownChange gives a change with its values if they may be shown, and otherwise only its shape.
func shownChange(d diagnose.Diagnosis, c diagnose.Change) string {
	o := d.Object()
	// A saved plan says what was sensitive in it. A value that came later was in no plan.
	if d.Rule != contract.Converge || !o.MayShow(c.Path) {
		return diagnose.ShownPath(o, c.Path) + ": " + shapeOf(d, c)
	}
	return fmt.Sprintf("%s = %s -> %s", diagnose.ShownPath(o, c.Path), literal(c.Before), literal(c.After))
}

func literal(v cty.Value) string {
	if !v.IsWhollyKnown() {
		return "(known after apply)"
	}
	const longest = 120
	return printable.Abridge(strings.Join(strings.Fields(string(hclwrite.TokensForValue(v).Bytes())), " "), longest)
}

// shapeOf describes a change without its values, as in "null in the plan, set after the apply".
func shapeOf(d diagnose.Diagnosis, c diagnose.Change) string {
	stage := stages[d.Rule]
	switch d.Cause {
	case diagnose.InvalidReplacePath:
		return "does not exist"
	case diagnose.WriteOnlyReturned:
		return "set " + stage[1]
	}
	word := func(v cty.Value) string {
		switch {
		case !v.IsKnown():
			return "unknown"
		case v.IsNull():
			return "null"
		default:
			return "set"
		}
	}
	after := word(c.After)
	switch {
	case !c.Before.IsKnown() && !c.After.IsKnown():
		after = "still unknown"
	case !c.Before.IsKnown():
		after = "outside what was promised"
	case !values.Opaque(c.Before) && !values.Opaque(c.After):
		after = "different"
	}
	return fmt.Sprintf("%s %s, %s %s", word(c.Before), stage[0], after, stage[1])
}
