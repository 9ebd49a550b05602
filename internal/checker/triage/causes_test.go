package triage

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestEachArgumentThatGoesWrongIsACauseOfItsOwn(t *testing.T) {
	resource := &schema.Resource{Name: "role", Object: schema.NewObject(
		&schema.Field{Name: "domain", Type: cty.String, Optional: true}, &schema.Field{Name: "max_ttl", Type: cty.String, Optional: true, Computed: true},
		&schema.Field{Name: "serial", Type: cty.String, Computed: true}, &schema.Field{Name: "url", Type: cty.String, Computed: true},
	)}
	failure := func(rule contract.Rule, ttl string, spoilt ...string) *Failure {
		violation := contract.Violation{Rule: rule, Kind: contract.Changed}
		for _, name := range spoilt {
			violation.Mismatches = append(violation.Mismatches, contract.Mismatch{Path: cty.GetAttrPath(name), Want: cty.StringVal("a"), Got: cty.StringVal("b")})
		}
		s := scenario.Applying("role", scenario.Object(map[string]scenario.Value{"domain": scenario.Text("a"), "max_ttl": scenario.Text(ttl)}))
		return NewFailure(nil, resource, s, trace.Outcome{Events: []trace.Event{{}}}, trace.Violation{Violation: violation})
	}
	for want, found := range map[string][]*Failure{
		`[domain][] "1h"; [max_ttl][] "1h"; `:       {failure(contract.Converge, "1h", "domain"), failure(contract.Converge, "1h", "max_ttl")},
		`[max_ttl][] "24h"; `:                       {failure(contract.Converge, "", "max_ttl"), failure(contract.Converge, "24h", "max_ttl")},
		`[domain][url] "1h"; [max_ttl][url] "1h"; `: {failure(contract.Converge, "1h", "url", "domain", "max_ttl")},
		`[domain][] "1h"; [serial url][] "1h"; `:    {failure(contract.ApplyResult, "1h", "domain", "serial", "url")},
		`[serial url][] "1h"; [url][] "2h"; `:       {failure(contract.ApplyResult, "1h", "serial", "url"), failure(contract.ApplyResult, "2h", "url")},
		`[serial url][] "1h"; `:                     {failure(contract.ApplyResult, "1h", "serial", "url"), failure(contract.ApplyResult, "2h", "serial")},
	} {
		var kept []*Failure
		for _, f := range found {
			kept = Keep(kept, f)
		}
		got := ""
		for _, f := range merge(kept) {
			got += fmt.Sprintf("%v%v %s; ", f.attributes, f.attributesOf(f.consequences), f.scenario.Steps[0].Config.Fields["max_ttl"])
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheCauseOfAReplacementIsWhatForcesIt(t *testing.T) {
	object := schema.NewObject(&schema.Field{Name: "note", Type: cty.String, Optional: true}, &schema.Field{Name: "zone", Type: cty.String, Optional: true})
	state := func(note, zone string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"note": cty.StringVal(note), "zone": cty.StringVal(zone)})
	}
	next := contract.PlanCall{
		Schema: object, Prior: state("A", "EU"), Config: state("a", "eu"), Planned: state("a", "eu"), RequiresReplace: []cty.Path{cty.GetAttrPath("zone")},
	}
	violation := trace.Violation{Violation: contract.JudgeConverge(next)[0]}
	violation.Object.Plan = &next
	s := scenario.Applying("role", scenario.FromCty(next.Config))
	kept := Keep(nil, NewFailure(nil, &schema.Resource{Object: object}, s, trace.Outcome{Events: []trace.Event{{}}}, violation))
	if got := fmt.Sprint(len(kept), kept[0].attributes, kept[0].attributesOf(kept[0].consequences)); got != "1 [zone] [note]" {
		t.Error(got)
	}
}

func TestAFailureThatLeavesMoreUnknownIsKeptOverASmallerOne(t *testing.T) {
	resource := &schema.Resource{Object: schema.NewObject(
		&schema.Field{Name: "arn", Type: cty.String, Computed: true}, &schema.Field{Name: "url", Type: cty.String, Computed: true},
	)}
	leaving := func(url cty.Value, steps ...scenario.Value) *Failure {
		result := cty.ObjectVal(map[string]cty.Value{"arn": cty.UnknownVal(cty.String), "url": url})
		call := contract.ApplyCall{Schema: resource.Object, Planned: result, Result: result}
		violation := trace.Violation{Violation: contract.JudgeApply(call)[0]}
		return NewFailure(nil, resource, scenario.Applying("role", steps...), trace.Outcome{Events: []trace.Event{{Step: len(steps) - 1}}}, violation)
	}
	none := scenario.Object(nil)
	kept := Keep(Keep(nil, leaving(cty.StringVal("a"), none)), leaving(cty.UnknownVal(cty.String), none, none))
	if got := fmt.Sprint(len(kept), kept[0].attributes); got != "1 [arn url]" {
		t.Error(got)
	}
}
