package triage

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestABlankElementThatAServerTidiesAwayIsNoFinding(t *testing.T) {
	resource := &schema.Resource{Name: "role", Object: schema.NewObject(
		&schema.Field{Name: "groups", Type: cty.List(cty.String), Optional: true}, &schema.Field{Name: "verbs", Type: cty.List(cty.String), Optional: true},
		&schema.Field{Name: "note", Type: cty.String, Optional: true},
	)}
	list := func(text string) scenario.Value { return scenario.List(scenario.Text(text)) }
	typ := &target.Type{Examples: []examples.Example{{Config: scenario.Object(map[string]scenario.Value{"groups": list("")})}}}
	for _, c := range []struct {
		rule          contract.Rule
		argument      string
		value         scenario.Value
		kept, unusual bool
	}{
		{contract.Converge, "verbs", list(""), false, true},
		{contract.Converge, "verbs", list(" get "), false, true},
		{contract.Converge, "verbs", list("GET"), true, false},
		{contract.Converge, "verbs", list("line\n"), true, true},
		{contract.Converge, "note", scenario.Text(" a "), true, true},
		{contract.Converge, "groups", list(""), true, false},
		{contract.ApplyResult, "verbs", list(""), true, true},
	} {
		violation := contract.Violation{Rule: c.rule, Kind: contract.Changed, Mismatches: []contract.Mismatch{{Path: cty.GetAttrPath(c.argument)}}}
		s := scenario.Applying("role", scenario.Object(map[string]scenario.Value{c.argument: c.value}))
		failure := NewFailure(typ, resource, s, trace.Outcome{Events: []trace.Event{{}}}, trace.Violation{Violation: violation})
		if kept, unusual := len(KeepGenerated(nil, failure)) == 1, len(failure.unusual) > 0; kept != c.kept || unusual != c.unusual {
			t.Errorf("%s at %s = %s: kept %v, unusual %v", c.rule, c.argument, c.value, kept, unusual)
		}
	}
}
