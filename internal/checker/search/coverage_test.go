package search

import (
	"testing"

	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

func TestTheOrderOfImportsDoesNotDecideWhetherTheIDIsKnown(t *testing.T) {
	skipped := func(skip trace.Skip) trace.Outcome {
		return trace.Outcome{Skipped: map[contract.Rule]trace.Skip{contract.Import: skip}}
	}
	worked := trace.Outcome{Judged: []contract.Rule{contract.Import}}
	wrongID, noID := skipped(trace.Skip{Reason: "wrong id", UnknownImportID: true}), skipped(trace.Skip{Reason: "no id"})
	for name, c := range map[string]struct {
		outcomes []trace.Outcome
		want     string
	}{
		"the wrong id last":       {[]trace.Outcome{worked, noID, wrongID, wrongID}, "wrong id"},
		"another reason last":     {[]trace.Outcome{worked, wrongID, wrongID, noID}, "wrong id"},
		"an id that mostly works": {[]trace.Outcome{worked, worked, noID, wrongID}, ""},
		"only another reason":     {[]trace.Outcome{noID}, "no id"},
	} {
		covered := newCoverage()
		for _, outcome := range c.outcomes {
			covered.add(outcome)
		}
		if got := covered.notChecked(false)[contract.Import]; got != c.want || covered.knowsImportID() == (c.want == "wrong id") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
