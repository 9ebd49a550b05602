package report

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/contract"
)

func TestALargeReportFitsTwoScreensAndGroupsOneCause(t *testing.T) {
	r := &Report{Applied: true}
	for i := range 100 {
		name := fmt.Sprintf("type_%02d", i)
		shared := finding.Finding{Resource: name, Rule: contract.Converge, Kind: contract.Changed, Severity: contract.Error, Path: "ttl", Attribute: "ttl"}
		own := shared
		own.Severity, own.Path, own.Attribute = contract.Warning, name, name
		r.Findings = append(r.Findings, own, shared)
		r.Resources = append(r.Resources, Resource{Resource: name, Status: Failed, Scenarios: 1, NeverExercised: []string{"x"}, Tolerated: []string{"a", "b"}})
		r.SkippedExamples = append(r.SkippedExamples, SkippedExample{Where: name})
	}
	r, err := Merge([]*Report{r})
	if err != nil {
		t.Fatal(err)
	}
	text := render(t, Text, r)
	if !strings.HasPrefix(text, "error  converge  type_00.ttl\n") || strings.Count(text, ".ttl") != 1 || strings.Count(text, "\n") > 120 ||
		!strings.Contains(text, "type_08 and 91 more") || !strings.Contains(text, "at 200 attributes of 100 types") {
		t.Error(text)
	}
	if full, json := render(t, FullText, r), render(t, JSON, r); strings.Count(full, ".ttl") != 100 || strings.Count(json, `"path": "ttl"`) != 100 {
		t.Error("the full text and the JSON should keep a finding for each type")
	}
	page := render(t, HTML, r)
	if !strings.Contains(page, "and 99 more types") || strings.Index(page, "type_00.ttl") > strings.Index(page, `<h2 id="resources">`) {
		t.Error("the page should start with the grouped error")
	}
}

func TestFindingsOfTwoRunsAreMatchedByKindAndNotByTheirWords(t *testing.T) {
	found := func(kind contract.Kind, summary redact.Text, unusual bool) finding.Finding {
		return finding.Finding{Resource: "a", Rule: contract.Import, Severity: contract.Warning, Kind: kind, Summary: summary, UnusualInput: unusual}
	}
	merged, err := Merge([]*Report{
		{Findings: []finding.Finding{found(contract.CallFailed, "odd", true)}},
		{Findings: []finding.Finding{found(contract.ObjectGone, "odd", true), found(contract.CallFailed, "plausible", false)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if f := merged.Findings; len(f) != 2 || f[0].Summary != "plausible" || f[1].Kind != contract.ObjectGone {
		t.Errorf("got %+v", f)
	}
}
