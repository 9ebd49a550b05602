package triage

import (
	"slices"
	"testing"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

func TestWhatAUserIsLikeliestToMeetIsConfirmedFirst(t *testing.T) {
	taking := func(commands int, f finding.Finding) *draft {
		return &draft{finding: f, events: make([]trace.Event, commands)}
	}
	drafts := []*draft{
		taking(1, finding.Finding{Path: "accepted", Severity: contract.Error, Accepted: true}),
		taking(1, finding.Finding{Path: "warning", Severity: contract.Warning}),
		taking(1, finding.Finding{Path: "unusual", Severity: contract.Error, UnusualInput: true}),
		taking(4, finding.Finding{Path: "slow", Severity: contract.Error}),
		taking(2, finding.Finding{Path: "quick", Severity: contract.Error}),
	}
	var got []string
	for _, d := range slices.SortedStableFunc(slices.Values(drafts), compareUrgency) {
		got = append(got, d.finding.Path)
	}
	if want := []string{"quick", "slow", "unusual", "warning", "accepted"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
