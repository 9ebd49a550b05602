package report

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/values"
)

// changeLines gives the changes of a diagnosis, with their values where those may be shown.
func changeLines(d diagnose.Diagnosis) []string {
	const most = 6
	var lines []string
	shown := 0
	for ; shown < len(d.Changes) && len(lines) < most; shown++ {
		lines = slices.Compact(append(lines, shownChange(d, d.Changes[shown])...))
	}
	if more := len(d.Changes) - shown + max(0, len(lines)-most); more > 0 {
		lines = append(lines[:most], fmt.Sprintf("and %d more", more))
	}
	return lines
}

func shownChange(d diagnose.Diagnosis, c diagnose.Change) []string {
	o := d.Object()
	path, note := diagnose.ShownPath(o, c.Path), ""
	if o.Listing == nil {
		path = d.PublicPath(c.Path)
	} else if o.Action() == contract.Replace && slices.ContainsFunc(o.Plan.RequiresReplace, c.Overlaps) {
		note = "  # forces replacement"
	}
	switch {
	case d.Cause == diagnose.StaleSuspected, d.IsWarning() && !o.MayShow(c.Path), d.Rule == contract.Converge &&
		values.Identical(c.Before, c.After):
		return []string{path + note}
	case d.Rule != contract.Converge || o.Listing == nil || o.Apply != nil:
		// A saved plan says what was sensitive in it. A value that came later was in no plan.
		return []string{path + " " + shapeOf(d, c)}
	case !o.MayShow(c.Path):
		return []string{"~ " + path + " = (sensitive value)" + note}
	}
	inner := c.InDocument()
	if len(inner) == 0 {
		return []string{planLine(path, c) + note}
	}
	lines := []string{"~ " + path + ", inside its text:" + note}
	for _, part := range inner {
		lines = append(lines, "    "+planLine(innerPath(part.Path), part))
	}
	return lines
}

// planLine writes a change as the CLI's plan does.
func planLine(path string, c diagnose.Change) string {
	switch {
	case c.Before.IsNull():
		return "+ " + path + " = " + literal(c.After)
	case c.After.IsNull():
		return "- " + path + " = " + literal(c.Before)
	}
	before, after := differingParts(c.Before, c.After)
	return "~ " + path + " = " + literal(before) + " -> " + literal(after)
}

// A phrasing says, for one rule, that a value went from nothing to something, the reverse, or to another value.
type phrasing struct{ appeared, vanished, changed string }

var phrasings = map[contract.Rule]phrasing{
	contract.PlanValid: {
		"is not configured, but the plan gives it a value", "is configured, but the plan leaves it out",
		"is planned with another value than the configured one",
	},
	contract.FinalPlan: {
		"was empty in the plan, and got a value during the apply",
		"had a value in the plan, and lost it during the apply",
		"had one value in the plan, and another during the apply",
	},
	contract.ApplyResult: {
		"was planned as empty, and the apply returned a value", "was planned with a value, and the apply returned none",
		"was planned with one value, and the apply returned another",
	},
	contract.Converge: {
		"is read as empty, so the plan sets it", "is read with a value, which the plan removes",
		"is read with another value than the planned one",
	},
}

// shapeOf describes a change without its values, in words that follow its path.
func shapeOf(d diagnose.Diagnosis, c diagnose.Change) string {
	words := phrasings[d.Rule]
	switch {
	case d.Cause == diagnose.InvalidReplacePath:
		return "does not exist"
	case d.Cause == diagnose.WriteOnlyReturned:
		return "is write-only, but was returned"
	case !c.Before.IsKnown() && !c.After.IsKnown(), d.Cause == diagnose.LeftUnknown:
		return "is still unknown"
	case !c.Before.IsKnown() && d.Rule == contract.PlanValid:
		return "is unknown in the configuration, but known in the plan"
	case !c.Before.IsKnown():
		return "was unknown in the plan, and got a value that the plan had not allowed for"
	case !c.After.IsKnown():
		return "has a value, and is then planned as unknown"
	case values.IsEmpty(c.Before) && values.IsEmpty(c.After):
		return "changes between two kinds of empty value"
	case values.IsBlank(c.Before):
		return words.appeared
	case values.IsBlank(c.After):
		return words.vanished
	default:
		return words.changed
	}
}

func indentAll(lines []string, by string) []string {
	return strings.Split(indent(strings.Join(lines, "\n"), by), "\n")[:len(lines)]
}
