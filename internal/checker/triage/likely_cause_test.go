package triage

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestTheLikelyCauseOfAPlanThatIsNotEmptyFollowsFromItsValues(t *testing.T) {
	object := schema.NewObject(&schema.Field{Name: "ttl", Type: cty.String, Optional: true})
	with := func(ttl string) cty.Value { return cty.ObjectVal(map[string]cty.Value{"ttl": cty.StringVal(ttl)}) }
	for _, c := range []struct {
		refreshed, planned string
		unknown            bool
		want               diagnose.Cause
	}{
		{"3600", "1h", false, diagnose.Respelt},
		{"", "a", false, diagnose.NotReturned},
		{"", "a", true, diagnose.UnknownNotSent},
		{"a", "", false, diagnose.ServerAdds},
	} {
		plan := contract.PlanCall{Schema: object, Prior: with(c.refreshed), Config: with(c.planned), Planned: with(c.planned)}
		violation := trace.Violation{
			Violation: contract.JudgeConverge(plan)[0], Object: timeline.Object{Type: "thing", Schema: object, Plan: &plan},
		}
		ttl := scenario.Value{Kind: scenario.String, Text: c.planned, Unknown: c.unknown}
		s := scenario.Applying("thing", scenario.Object(map[string]scenario.Value{"ttl": ttl}))
		if got := likelyCause(&Failure{scenario: s, violation: violation, stripped: true}); got != c.want {
			t.Errorf("%+v: got %s", c, got.Explanation)
		}
	}
}
