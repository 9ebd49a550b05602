package triage

import (
	"testing"

	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
)

func TestAnAcceptanceCoversOnlyWhatItDescribes(t *testing.T) {
	acceptance := settings.Acceptance{Resource: "shop_r*", Rule: contract.Converge, Path: "rule", Containing: "update"}
	for name, c := range map[string]struct {
		change func(*finding.Finding)
		want   bool
	}{
		"a place below":      {func(*finding.Finding) {}, true},
		"one of its others":  {func(f *finding.Finding) { f.Path, f.OtherPaths = "id", []string{"rule.days"} }, true},
		"a longer name":      {func(f *finding.Finding) { f.Path = "rules" }, false},
		"the whole resource": {func(f *finding.Finding) { f.Path = "" }, false},
		"another rule":       {func(f *finding.Finding) { f.Rule = contract.Crash }, false},
		"another type":       {func(f *finding.Finding) { f.Resource = "shop_bucket" }, false},
		"another text":       {func(f *finding.Finding) { f.Summary = "replace" }, false},
	} {
		found := finding.Finding{Resource: "shop_rules", Rule: contract.Converge, Path: "rule[1].days", Summary: "it wants to update"}
		c.change(&found)
		if Covers(acceptance, found) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}
