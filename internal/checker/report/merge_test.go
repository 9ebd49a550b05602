package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

func TestTwoSearchesOfOneTypeAddUp(t *testing.T) {
	at := func(path string) finding.Finding {
		return finding.Finding{Resource: "a", Rule: contract.FinalPlan, Severity: contract.Error, Path: path, Attribute: path}
	}
	first := &Report{
		Shard: shard.Shard{Index: 1, Count: 3}, Lifecycles: 1, Findings: []finding.Finding{at("x"), at("x")},
		Acceptances: []Acceptance{{Where: "1", Occurred: true}, {Where: "2"}},
		Resources: []Resource{{
			Resource: "a", Status: Failed, Scenarios: 10, Rejected: 5, Exercised: []string{"x"}, NeverExercised: []string{"rule", "z"},
			RulesNotChecked: map[contract.Rule]redact.Text{"import": "no id", "history": "no update"},
		}},
	}
	third := &Report{
		Shard: shard.Shard{Index: 3, Count: 3}, Lifecycles: 2, Findings: []finding.Finding{at("x"), at("y")},
		Acceptances: []Acceptance{{Where: "1"}, {Where: "2"}},
		Resources: []Resource{{
			Resource: "a", Status: Passed, Scenarios: 10, Exercised: []string{"rule"}, NeverExercised: []string{"rule.days", "x", "z"},
			RulesNotChecked: map[contract.Rule]redact.Text{"import": "no id"},
		}},
	}
	want := []Resource{{
		Resource: "a", Status: Failed, Scenarios: 20, Rejected: 5, RejectedShare: 0.25, Exercised: []string{"rule", "x"}, NeverExercised: []string{"rule.days", "z"},
		RulesNotChecked: map[contract.Rule]redact.Text{"import": "no id"},
	}}
	for _, reports := range [][]*Report{{first, third}, {third, first}} {
		merged, err := Merge(reports)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(merged.Resources, want) || !reflect.DeepEqual(merged.Findings, []finding.Finding{at("x"), at("x"), at("y")}) || merged.Lifecycles != 3 {
			t.Errorf("got %+v", merged)
		}
		if unused := merged.unusedAcceptances(); len(unused) != 1 || unused[0].Where != "2" {
			t.Errorf("only the acceptance that no run needed is unused, not %+v", unused)
		}
		if got := fmt.Sprint(merged.Incomplete()); got != "results are missing for --shard 2/3" {
			t.Error(got)
		}
		if whole, _ := Merge([]*Report{merged, {Shard: shard.Shard{Index: 2, Count: 3}}}); whole.Incomplete() != nil {
			t.Errorf("a merged report should merge again: %v", whole.Incomplete())
		}
	}
	if _, err := Merge([]*Report{{Provider: "a 1.0.0"}, {Provider: "a 1.1.0"}}); err == nil {
		t.Error("two providers were merged")
	}
}

var notResults = map[string]string{
	``:                 "does not hold the results",
	`{"version": 1}`:   "does not hold the results",
	`{"version": 2}`:   "upgrade asplanned",
	`{"shard": "3/2"}`: "is not a valid shard",
	`{"version": 1, "resources": [], "findings": [{"severity": "fatal"}]}`: "neither an error nor a warning",
}

func TestOnlyResultsAreRead(t *testing.T) {
	for content, want := range notResults {
		if _, err := Parse([]byte(content)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: want %q, got %v", content, want, err)
		}
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"version": 1, "seed": 7, "later": 1, "resources": [], "findings": []}`)
	if err != nil {
		t.Fatal(err)
	}
	if r, err := Parse([]byte(wide)); err != nil || r.Seed != 7 {
		t.Errorf("results from PowerShell: %v", err)
	}
}

func TestAHugeFileIsRefusedByName(t *testing.T) {
	name := filepath.Join(t.TempDir(), "results.json")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, largestFile+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadAll([]string{name}); err == nil || !strings.Contains(err.Error(), name+": it is larger than the limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzResults(f *testing.F) {
	var seed strings.Builder
	if err := JSON(&seed, hostileReport()); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.String())
	for content := range notResults {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		r, err := Parse([]byte(content))
		if err != nil {
			return
		}
		merged, err := Merge([]*Report{r, r})
		if err != nil {
			t.Fatal(err)
		}
		for name, format := range formats {
			if strings.ContainsFunc(render(t, format, merged), func(r rune) bool { return r != '\n' && printable.IsUnsafe(r) }) {
				t.Errorf("%s holds a control character", name)
			}
		}
	})
}

func TestATypeWhoseSearchDidNotFinishKeepsARunFromPassing(t *testing.T) {
	passed, thin := Resource{Resource: "a", Status: Passed, Scenarios: 90}, Resource{Resource: "b", Status: Incomplete, Scenarios: 3}
	for _, other := range []Resource{thin, {Resource: "b", Status: NotChecked}} {
		if (&Report{Applied: true, Resources: []Resource{passed, other}}).Incomplete() == nil {
			t.Errorf("the run passes beside %+v", other)
		}
	}
	passed.Resource = "b"
	merged, err := Merge([]*Report{{Applied: true, Resources: []Resource{thin}}, {Applied: true, Resources: []Resource{passed}}})
	if err != nil || merged.Incomplete() != nil {
		t.Errorf("one search of the type has finished, and yet: %v, %v", err, merged.Incomplete())
	}
}

func TestFindingsOfTheFirstReleaseGetTodaysFields(t *testing.T) {
	for stored, want := range map[string]string{
		`"path": "rule[0].label"`: "|rule.label|",
		`"summary": "The refresh after an apply reports the object gone, so the next plan creates it again."`: "object-gone||",
		`"summary": "Importing what was just created fails: it is gone, sorry."`:                              "call-failed||",
		`"summary": "The provider did not answer ReadResource within 15s."`:                                   "call-failed||ReadResource",
		`"summary": "The provider ended during ReadResource.", "details": ["at a.b b.go:1", "at a.c c.go:2"]`: "call-failed||a.b b.go:1 a.c",
	} {
		r, err := Parse([]byte(`{"version": 1, "resources": [], "findings": [{"severity": "error", ` + stored + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if f := r.Findings[0]; fmt.Sprintf("%s|%s|%s", f.Kind, f.Attribute, f.Site) != want {
			t.Errorf("%s: got %+v", stored, f)
		}
	}
}
