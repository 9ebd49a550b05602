package triage

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

func TestTheLikelyCauseOfAPlanThatIsNotEmptyFollowsFromItsValues(t *testing.T) {
	for _, c := range []struct {
		refreshed, planned string
		unknown            bool
		want               string
	}{
		{"3600", "1h", false, "another form"},
		{"", "a", false, "the server drops it"},
		{"", "a", true, "unknown in the plan"},
		{"a", "", false, "the server fills in"},
	} {
		mismatch := contract.Mismatch{Want: cty.StringVal(c.refreshed), Got: cty.StringVal(c.planned)}
		violation := contract.Violation{Rule: contract.Converge, Kind: mismatch.Kind(), Mismatches: []contract.Mismatch{mismatch}}
		config := scenario.Object(map[string]scenario.Value{"name": {Kind: scenario.String, Text: c.planned, Unknown: c.unknown}})
		failure := &Failure{scenario: scenario.Applying("thing", config), violation: trace.Violation{Violation: violation}, stripped: true}
		if got := likelyCause(failure); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
