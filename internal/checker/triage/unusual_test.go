package triage

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestOnlyAFailureThatStopsNoCommandAndNeedsAnOddInputIsSetAside(t *testing.T) {
	resource := &schema.Resource{Name: "role", Object: schema.NewObject(
		&schema.Field{Name: "groups", Type: cty.List(cty.String), Optional: true}, &schema.Field{Name: "verbs", Type: cty.List(cty.String), Optional: true},
		&schema.Field{Name: "note", Type: cty.String, Optional: true}, &schema.Field{Name: "arn", Type: cty.String, Optional: true},
		&schema.Field{Name: "address", Type: cty.String, Optional: true}, &schema.Field{Name: "prefix", Type: cty.String, Optional: true},
		&schema.Field{Name: "note_all", Type: cty.String, Optional: true},
	)}
	list := func(text string) scenario.Value { return scenario.List(scenario.Text(text)) }
	typ := &target.Type{
		Examples:       []examples.Example{{Config: scenario.Object(map[string]scenario.Value{"groups": list("")})}},
		LeftToProvider: map[string]bool{"arn": true, "address": true, "note_all": true},
		Settings:       settings.Resource{Fixed: map[string]scenario.Value{"prefix": scenario.Text("")}},
	}
	with := func(name string, v cty.Value) cty.Value {
		none := cty.NullVal(cty.String)
		all := map[string]cty.Value{"note": none, "arn": none, "address": none, "prefix": none, "note_all": none}
		all[name] = v
		return cty.ObjectVal(all)
	}
	const fails, warns = contract.Error, contract.Warning
	for _, c := range []struct {
		rule           contract.Rule
		severity       contract.Severity
		argument, at   string
		value          scenario.Value
		shrunk         bool
		minor, unusual bool
	}{
		{contract.Converge, fails, "verbs", "verbs", list(""), false, true, true},
		{contract.Converge, fails, "verbs", "verbs", list(" get "), false, true, true},
		{contract.Converge, fails, "verbs", "verbs", list("line\n"), false, true, true},
		{contract.Converge, fails, "verbs", "verbs", list("BEGIN\nkey\nEND\n"), true, false, false},
		{contract.Converge, fails, "verbs", "verbs", list("GET"), true, false, false},
		{contract.Converge, fails, "verbs", "note", list(""), true, false, true},
		{contract.Converge, fails, "groups", "groups", list(""), true, false, false},
		{contract.ApplyResult, fails, "verbs", "verbs", list(""), true, false, true},
		// A variable's default is often empty, and a file ends in a line break.
		{contract.Converge, fails, "note", "note", scenario.Text(""), true, false, true},
		{contract.Converge, fails, "note", "note", scenario.Text("line\n"), true, false, true},
		{contract.Converge, fails, "note", "note", scenario.Text(" a "), false, true, true},
		// Until it is shrunk, the unusual value may have no part in it.
		{contract.Import, warns, "note", "note", scenario.Text("é"), true, true, true},
		{contract.Import, warns, "note", "note", scenario.Text("é"), false, false, true},
		{contract.Import, warns, "note", "note", scenario.Text("a"), true, false, false},
		{contract.Converge, fails, "arn", "arn", scenario.Text("a"), false, true, true},
		{contract.Converge, fails, "arn", "note", scenario.Text("a"), true, true, true},
		{contract.Converge, fails, "arn", "note", scenario.Text("a"), false, false, true},
		{contract.Converge, fails, "arn", "arn", scenario.Text("1h"), true, false, true},
		{contract.Converge, fails, "note_all", "note_all", scenario.Text("1h"), false, true, true},
		{contract.Converge, fails, "note_all", "note", scenario.Text("a"), false, true, true},
		{contract.Converge, fails, "note_all", "address", scenario.Text("a"), false, false, true},
		// The server picks an address unless the user does.
		{contract.Converge, fails, "address", "address", scenario.Text("a"), true, false, true},
		{contract.Converge, fails, "address", "note", scenario.Text("a"), true, false, true},
		{contract.Import, warns, "prefix", "note", scenario.Text(""), true, false, false},
		{contract.FinalPlan, fails, "arn", "arn", scenario.Text("a"), true, false, true},
	} {
		mismatch := contract.Mismatch{Path: cty.GetAttrPath(c.at), Want: cty.StringVal("3600"), Got: cty.StringVal(c.value.Text)}
		violation := contract.Violation{Rule: c.rule, Kind: contract.Changed, Mismatches: []contract.Mismatch{mismatch}}
		s := scenario.Applying("role", scenario.Object(map[string]scenario.Value{c.argument: c.value}))
		plan := contract.PlanCall{Schema: resource.Object, Prior: with(c.at, mismatch.Want), Config: with(c.at, mismatch.Got), Planned: with(c.at, mismatch.Got)}
		f := NewFailure(typ, resource, s, trace.Outcome{Events: []trace.Event{{}}}, trace.Violation{
			Violation: violation, Severity: c.severity, Object: timeline.Object{Schema: resource.Object, Plan: &plan},
		})
		f.stripped, f.minimal = c.shrunk, c.shrunk
		if minor, unusual := f.isMinor(), len(f.unusual) > 0; minor != c.minor || unusual != c.unusual {
			t.Errorf("%s at %s with %s = %s, shrunk %v: minor %v, unusual %v", c.rule, c.at, c.argument, c.value, c.shrunk, minor, unusual)
		}
	}
}

func TestARemovedArgumentThatStaysIsMinorOnlyIfTheLegacySDKKeepsItAsComputed(t *testing.T) {
	resource := &schema.Resource{Object: schema.NewObject(
		&schema.Field{Name: "tier", Type: cty.String, Optional: true, Computed: true}, &schema.Field{Name: "note", Type: cty.String, Optional: true},
		&schema.Field{Name: "policy", Block: true, Nesting: schema.List, Nested: schema.NewObject(&schema.Field{Name: "role", Type: cty.String, Optional: true})},
	)}
	role, none := cty.GetAttrPath("policy").IndexInt(0).GetAttr("role"), scenario.Object(nil)
	blocks := func(all ...scenario.Value) scenario.Value {
		return scenario.Object(map[string]scenario.Value{"policy": scenario.List(all...)})
	}
	for _, c := range []struct {
		path          cty.Path
		config        scenario.Value
		legacy, minor bool
	}{
		{cty.GetAttrPath("tier"), none, true, true},
		{cty.GetAttrPath("tier"), none, false, false},
		{cty.GetAttrPath("note"), none, true, false},
		{role, none, true, true},
		{role, blocks(), true, true},
		{role, blocks(none), true, false},
	} {
		violation := trace.Violation{Severity: contract.Warning, Violation: contract.Violation{
			Rule: contract.History, Kind: history.RemovedArgumentStays, Mismatches: []contract.Mismatch{{Path: c.path}},
		}}
		outcome := trace.Outcome{Events: []trace.Event{{}}, Legacy: c.legacy}
		if NewFailure(&target.Type{}, resource, scenario.Applying("", c.config), outcome, violation).isMinor() != c.minor {
			t.Errorf("%+v is not so", c)
		}
	}
}

func noteFailure(text string, violation trace.Violation) *Failure {
	resource := &schema.Resource{Object: schema.NewObject(&schema.Field{Name: "note", Type: cty.String, Optional: true})}
	s := scenario.Applying("", scenario.Object(map[string]scenario.Value{"note": scenario.Text(text)}))
	return NewFailure(&target.Type{}, resource, s, trace.Outcome{Events: []trace.Event{{}}}, violation)
}

func TestAnUpdateThatFailsCountsWhateverItsInput(t *testing.T) {
	f := noteFailure("", trace.Violation{Severity: contract.Warning, Violation: contract.Violation{Rule: contract.History, Kind: contract.CallFailed}})
	if f.minimal = true; f.isMinor() {
		t.Error("it is set aside")
	}
}

func TestAMinorFailureTakesNoneWithItThatCounts(t *testing.T) {
	trimmed := trace.Violation{Severity: contract.Error, Violation: contract.Violation{
		Rule: contract.Converge, Kind: contract.Changed, Mismatches: []contract.Mismatch{{Path: cty.GetAttrPath("note")}},
	}}
	padded, line := noteFailure(" a ", trimmed), noteFailure("line\n", trimmed)
	if padded.joinedBy(line) != line {
		t.Error("the padded text leads")
	}
	// Shrinking may show only later that the leading one is minor.
	padded.reserves, line.reserves = []*Failure{line}, nil
	r := reducer{failures: []*Failure{padded}}
	if r.review(); len(r.failures) != 1 || r.failures[0] != line {
		t.Error("the text that ends a line is lost")
	}
}
