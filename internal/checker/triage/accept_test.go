package triage

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/contract"
)

func TestAnAcceptanceCoversOnlyWhatItDescribes(t *testing.T) {
	acceptance := settings.Acceptance{Resource: "shop_r*", Rule: contract.Converge, Path: "rule", Containing: "update"}
	for name, c := range map[string]struct {
		change func(*finding.Finding)
		want   bool
	}{
		"a place below":      {func(*finding.Finding) {}, true},
		"one of its others":  {func(f *finding.Finding) { f.Path, f.OtherPaths = "id", []string{"rule.days"} }, false},
		"a longer name":      {func(f *finding.Finding) { f.Path = "rules" }, false},
		"the whole resource": {func(f *finding.Finding) { f.Path = "" }, false},
		"another rule":       {func(f *finding.Finding) { f.Rule = contract.Crash }, false},
		"another type":       {func(f *finding.Finding) { f.Resource = "shop_bucket" }, false},
		"another text":       {func(f *finding.Finding) { f.Summary = "replace" }, false},
	} {
		found := finding.Finding{Resource: "shop_rules", Rule: contract.Converge, Path: "rule[1].days", Summary: "it wants to update"}
		c.change(&found)
		findings := []finding.Finding{found}
		if Accept(findings, []settings.Acceptance{acceptance}); findings[0].Accepted != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

// findingsAt takes each finding as its attribute, followed by those under "also at".
func findingsAt(kind contract.Kind, places ...string) (findings []finding.Finding) {
	for _, place := range places {
		paths := strings.Fields(place)
		findings = append(findings, finding.Finding{
			Resource: "thing", Rule: contract.ApplyResult, Kind: kind, Path: paths[0], Attribute: paths[0], OtherPaths: paths[1:],
		})
	}
	return findings
}

func accepting(paths string) (blocks []settings.Acceptance) {
	for path := range strings.FieldsSeq(paths) {
		blocks = append(blocks, settings.Acceptance{Resource: "thing", Rule: contract.ApplyResult, Path: path})
	}
	return blocks
}

func TestAnAcceptanceDoesNotReachANewFaultThroughAlsoAt(t *testing.T) {
	for name, c := range map[string]struct {
		named    string
		findings []finding.Finding
		accepted string
	}{
		"a second attribute goes wrong too":     {"time", findingsAt(contract.Changed, "time day"), ""},
		"each attribute is named":               {"day time", findingsAt(contract.Changed, "time day"), "time"},
		"only the also at is named":             {"id", findingsAt(contract.Changed, "zone id", "size id"), ""},
		"a new fault that also spoils the name": {"note", findingsAt(contract.Changed, "zone note", "note"), "note"},
		"a second attribute left unknown":       {"arn", findingsAt(contract.UnknownAfterApply, "arn url"), ""},
		"both attributes left unknown":          {"url arn", findingsAt(contract.UnknownAfterApply, "arn url"), "arn"},
	} {
		blocks := accepting(c.named)
		Accept(c.findings, blocks)
		var accepted []string
		for _, f := range c.findings {
			if f.Accepted {
				accepted = append(accepted, f.Attribute)
			}
		}
		if got := strings.Join(accepted, " "); got != c.accepted {
			t.Errorf("%s: accepted %q, want %q", name, got, c.accepted)
		}
		Accept(c.findings, append(blocks, Baseline(c.findings, "")...))
		if slices.ContainsFunc(c.findings, func(f finding.Finding) bool { return !f.Accepted }) {
			t.Errorf("%s: a baseline leaves %+v", name, c.findings)
		}
	}
}

func TestTheBaselineOfACrashHoldsOnAnotherLineButNotForAnotherCaller(t *testing.T) {
	crash := func(site redact.Text) finding.Finding {
		return finding.Finding{Resource: "thing", Rule: contract.Crash, Kind: contract.CallFailed, Site: site, Details: []redact.Text{"at cty.AsString ops.go:1"}}
	}
	later := []finding.Finding{crash("cty.AsString ops.go:2 shop.create"), crash("cty.AsString ops.go:1 shop.update")}
	Accept(later, Baseline([]finding.Finding{crash("cty.AsString ops.go:1 shop.create")}, "Known."))
	if !later[0].Accepted || later[1].Accepted {
		t.Errorf("got %+v", later)
	}
}
