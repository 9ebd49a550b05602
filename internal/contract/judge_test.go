package contract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// verdict spells violations as "rule kind", with a ? after each that is tolerated.
func verdict(violations []Violation) string {
	var parts []string
	for _, v := range violations {
		parts = append(parts, fmt.Sprintf("%s %s%s", v.Rule, v.Kind, map[bool]string{true: "?"}[v.Tolerated]))
	}
	return strings.Join(parts, ", ")
}

func planCall(t *testing.T, prior, config, planned string, replace ...cty.Path) PlanCall {
	return PlanCall{Schema: object, Prior: value(t, prior), Config: value(t, config), Planned: value(t, planned), RequiresReplace: replace}
}

func TestAPlanIsJudgedInTerraformsOrder(t *testing.T) {
	for name, c := range map[string]struct {
		call         PlanCall
		want, legacy string
	}{
		"a valid plan":   {planCall(t, "null", `arg="a"`, `arg="a", out="?"`), "", ""},
		"a rewrite":      {planCall(t, "null", `arg="a"`, `arg="A"`), "plan-valid changed-case", "plan-valid changed-case?"},
		"no object":      {planCall(t, "null", `arg="a"`, "null"), "plan-valid vanished", "plan-valid vanished"},
		"a destroy":      {planCall(t, `arg="a"`, "null", "null"), "", ""},
		"a kept object":  {planCall(t, `arg="a"`, "null", `arg="a"`), "plan-valid object-kept", "plan-valid object-kept"},
		"two faults":     {planCall(t, "null", `wo="a"`, `arg="b", wo="a"`), "plan-valid appeared", "plan-valid appeared?, plan-valid write-only-returned"},
		"a missing path": {planCall(t, ``, ``, ``, cty.GetAttrPath("no")), "plan-valid invalid-replace-path", "plan-valid invalid-replace-path"},
	} {
		if got := verdict(JudgePlan(c.call)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		c.call.Legacy = true
		if got := verdict(JudgePlan(c.call)); got != c.legacy {
			t.Errorf("%s, from the legacy SDK: got %q, want %q", name, got, c.legacy)
		}
	}
}

func TestTheFinalPlanKeepsTheActionAndTheKnownValues(t *testing.T) {
	arg := cty.GetAttrPath("arg")
	update := planCall(t, `arg="a"`, `arg="?"`, `arg="?"`)
	for name, c := range map[string]struct {
		first, second PlanCall
		want          string
	}{
		"an unknown is filled":  {update, planCall(t, `arg="a"`, `arg="b"`, `arg="b"`), ""},
		"nothing is left to do": {update, planCall(t, `arg="a"`, `arg="a"`, `arg="a"`), ""},
		"a replacement":         {update, planCall(t, `arg="a"`, `arg="b"`, `arg="b"`, arg), "final-plan wrong-action"},
		"a known value changes": {update, planCall(t, `arg="a"`, `arg="b"`, `arg="b", out="c"`), "final-plan appeared"},
		"half of a replacement": {planCall(t, `arg="a", out="1"`, `arg="b"`, `arg="b", out="1"`, arg), planCall(t, "null", `arg="b"`, `arg="b", out="?"`), ""},
		"a destroy":             {planCall(t, ``, "null", "null"), planCall(t, ``, "null", "null"), ""},
	} {
		c.second.Legacy = true
		if got := verdict(JudgeFinalPlan(c.first, c.second)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnApplyIsJudgedInTerraformsOrder(t *testing.T) {
	const unknown, gone, writeOnly = "apply-result unknown-after-apply", "apply-result object-gone", "apply-result write-only-returned"
	for name, c := range map[string]struct{ planned, result, want, legacy, failed string }{
		"as planned":    {`arg="a", out="?"`, `arg="a", out="b"`, "", "", ""},
		"a change":      {`arg="a"`, `arg="a "`, "apply-result changed-spacing", "apply-result changed-spacing?", ""},
		"an unknown":    {`arg="a", out="?"`, `arg="b", out="?"`, unknown, unknown, unknown},
		"no object":     {`arg="a"`, "null", gone, gone, ""},
		"write-only":    {``, `wo="a", out="?"`, writeOnly, writeOnly, writeOnly},
		"a delete":      {"null", "null", "", "", ""},
		"a kept object": {"null", `arg="a"`, "apply-result object-kept", "apply-result object-kept", ""},
	} {
		judge := func(legacy, failed bool) string {
			return verdict(JudgeApply(ApplyCall{Schema: object, Planned: value(t, c.planned), Result: value(t, c.result), Legacy: legacy, Failed: failed}))
		}
		if got, want := [3]string{judge(false, false), judge(true, false), judge(false, true)}, [3]string{c.want, c.legacy, c.failed}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestThePlanAfterAnApplyMustBeEmpty(t *testing.T) {
	drift := planCall(t, `arg="A", out="1"`, `arg="a"`, `arg="a", out="?"`)
	for want, call := range map[string]PlanCall{
		"":                      planCall(t, `arg="a"`, `arg="a"`, `arg="a"`),
		"converge object-gone":  planCall(t, "null", `arg="a"`, `arg="a"`),
		"converge changed-case": drift,
		"converge wrong-action": planCall(t, ``, `wo="a"`, ``, cty.GetAttrPath("wo")),
	} {
		if got := verdict(JudgeConverge(call)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expectAt(t, JudgeConverge(drift)[0].Mismatches, ".arg")
}
