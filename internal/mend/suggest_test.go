package mend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

func expectMends(t *testing.T, got, want []Mend) {
	t.Helper()
	if !slices.EqualFunc(got, want, Mend.Equal) {
		t.Errorf("want\n%s\ngot\n%s", Format(want), Format(got))
	}
}

func unknownWhen(path string, changed ...string) []Mend {
	return []Mend{{Path: path, Kind: PlanUnknown{WhenChanged: changed}}}
}

func TestSuggestionsForAnApply(t *testing.T) {
	for name, c := range map[string]struct {
		prior, planned, result string
		want                   []Mend
	}{
		"the narrowest equivalence": {"null", `name = "1.0"`, `name = "1"`, equivalent("name", Number)},
		"one for all values": {"null", `tags = {a = "1.0", b = "0.5"}`, `tags = {a = "1", b = "500m"}`,
			equivalent("tags", Quantity)},
		"a set of amounts": {"null", `hosts = ["0.1", "0.2"]`, `hosts = ["100m", "200m"]`,
			equivalent("hosts", Quantity)},
		"sorted and respelt": {"null", `zones = ["b", "A"]`, `zones = ["a", "b"]`,
			equivalent("zones", Order, Case)},
		"dropped from a dynamic one": {
			"null", `body = {a = 1, ca = ""}`, `body = {a = 1}`, equivalent("body.ca", Empty),
		},
		"no key of a secret": {"null", `secrets = {private = "A"}`, `secrets = {private = "a"}`,
			equivalent("secrets", Case)},
		"no key of a map of objects": {
			"null", `named = {private = {name = "A"}}`, `named = {private = {name = "a"}}`,
			equivalent("named.name", Case),
		},
		"a stale value": {`start = "a"`, `start = "a", size = 1`, `start = "b", size = 1`,
			unknownWhen("start", "size")},
		"a null in a new block": {
			`size = 1`, `size = 1, rule = [{name = "a"}]`, `size = 1, rule = [{name = "a", start = "b"}]`,
			unknownWhen("rule.start", "rule.name"),
		},
		"the argument that a stale value quotes": {
			`name = "a/", etag = "x:a/"`, `name = "b/", size = 1, etag = "x:a/"`,
			`name = "b/", size = 1, etag = "x:b/"`, unknownWhen("etag", "name"),
		},
		"amounts beside durations": {
			"null", `tags = {a = "0.5", b = "24h"}`, `tags = {a = "500m", b = "86400"}`,
			equivalent("tags", Duration, Quantity),
		},
		"a time in another zone": {
			`etag = "2030-01-01T00:00:00Z"`, `etag = "2030-01-01T00:00:00Z", size = 1`,
			`etag = "2030-01-01T01:00:00+01:00", size = 1`,
			equivalent("etag", Timestamp),
		},
		"all at once": {
			"null", `name = "A", status = unknown`, `name = "a", status = unknown`,
			append(equivalent("name", Case), Mend{Path: "status", Kind: FillUnknown{}}),
		},

		"a lost false":                  {"null", `body = {a = 1, ca = false}`, `body = {a = 1}`, nil},
		"a lost 0":                      {"null", `size = 0`, ``, nil},
		"one empty choice for another":  {"null", `body = {block = {}}`, `body = {allow = {}}`, nil},
		"an empty block that was added": {"null", ``, `only = [{}]`, nil},
		"not only some":                 {"null", `name = "A", size = 100`, `name = "a", size = 50`, nil},
		"milli is not mega":             {"null", `name = "1M"`, `name = "1m"`, nil},
		"a thousand times larger":       {"null", `name = "2000000000"`, `name = "2000000000000"`, nil},
		"a cut password":                {"null", `name = "a #b"`, `name = "a"`, nil},
		"a block that was lost":         {"null", `only = [{}]`, ``, nil},
		"a refused default":             {"null", `start = "a"`, `start = "b"`, nil},
		"a value that was not cleared":  {`start = "a"`, ``, `start = "a"`, nil},
		"an id that moves":              {`id = "a"`, `id = "a", size = 1`, `id = "b", size = 1`, nil},
	} {
		t.Run(name, func(t *testing.T) {
			call := contract.ApplyCall{
				Schema: example, Prior: value(t, c.prior), Planned: value(t, c.planned), Result: value(t, c.result),
			}
			config := call.Planned.AsValueMap()
			for _, field := range example.Fields {
				if field.Computed {
					config[field.Name] = field.Empty()
				}
			}
			call.Config = values.KeyedLike(call.Planned, config)
			listed := &timeline.Object{
				Schema: example, Listing: &timeline.Listing{}, Apply: &timeline.Applied{ApplyCall: call},
			}
			expectMends(t, Suggest(listed, contract.ApplyResult), c.want)
		})
	}
}

func TestAnInputThatChangesBetweenPlansGetsNoSuggestion(t *testing.T) {
	first, second := planCall(t, "null", `name = "a"`, `name = "a", etag = "1"`),
		planCall(t, "null", `name = "b"`, `name = "b", etag = "2"`)
	expectMends(t, Suggest(&timeline.Object{Plan: &first, FinalPlan: &second}, contract.FinalPlan), nil)
}

func TestASuggestionThatWouldStandAsideIsNotMade(t *testing.T) {
	for _, replace := range [][]string{nil, {"etag"}} {
		first := planCall(t, `etag = "1"`, `name = unknown`, `name = unknown, etag = "1"`, replace...)
		second := planCall(t, `etag = "1"`, `name = "b"`, `name = "b", etag = "2"`)
		if got := Suggest(&timeline.Object{Plan: &first, FinalPlan: &second},
			contract.FinalPlan); (got == nil) != (replace != nil) {
			t.Errorf("with requires_replace %v: %+v", replace, got)
		}
	}
}

func TestAStaleValueThatWouldForceAReplacementGetsNoSuggestion(t *testing.T) {
	plan := planCall(t, `etag = "1"`, `size = 1`, `size = 1, etag = "1"`, "etag")
	apply := contract.ApplyCall{
		Schema: example, Prior: plan.Prior, Config: plan.Config, Planned: plan.Planned,
		Result: value(t, `size = 1, etag = "2"`),
	}
	expectMends(t, Suggest(&timeline.Object{Plan: &plan, Apply: &timeline.Applied{ApplyCall: apply}},
		contract.ApplyResult), nil)
}

func TestAReplacementInEveryPlanIsNotSuppressed(t *testing.T) {
	state := value(t, `etag = "1"`)
	for _, replace := range [][]string{nil, {"etag"}} {
		next := planCall(t, `etag = "1"`, ``, `etag = unknown`, replace...)
		calls := &timeline.Object{
			Read: &contract.ReadCall{Schema: example, Prior: state, Result: state}, Plan: &next,
			Previous: new(timeline.Object),
		}
		if got := Suggest(calls, contract.Converge); (got == nil) != (replace != nil) {
			t.Errorf("with requires_replace %v: %+v", replace, got)
		}
	}
}

func TestEverySuggestionStatesItsRisk(t *testing.T) {
	mends := append(equivalent("a", Equivalences()...),
		Mend{Kind: PlanUnknown{}}, Mend{Kind: FillUnknown{}}, Mend{Kind: KeepKnown{}}, Mend{Kind: RecomputeWhen{"b"}},
		Mend{Kind: Skip{cty.True, cty.False}}, Mend{Kind: ServerAdds{"a"}})
	for _, m := range mends {
		if lines := strings.Split(Format([]Mend{m}), "\n"); !strings.HasPrefix(lines[1], "  # Risk: ") ||
			len(lines[1]) < 30 {
			t.Errorf("%q", lines)
		}
	}
}

func TestSuggestionsForAPlanThatIsNotEmpty(t *testing.T) {
	unknownEtag := planCall(t, `etag = "1"`, ``, `etag = unknown`)
	drifted := &contract.ReadCall{
		Schema: example, Prior: value(t, `etag = "1", status = "a"`), Result: unknownEtag.Prior,
	}
	newEtag := planCall(t, `etag = "1"`, ``, `etag = "2"`)
	respelt := func(from, to string, replace ...string) *contract.PlanCall {
		return new(planCall(t, `etag = "1", name = `+from, `name = `+to, `etag = unknown, name = `+to, replace...))
	}
	noisy := planCall(t, `name = "3600", zones = []`, `name = "1h"`, `name = "1h"`)
	applied := new(timeline.Object)
	for name, c := range map[string]struct {
		o    timeline.Object
		want []Mend
	}{
		"an unknown after an apply": {
			timeline.Object{Plan: &unknownEtag, Previous: applied}, []Mend{{Path: "etag", Kind: KeepKnown{}}},
		},
		"an unknown hash": {
			timeline.Object{Plan: new(planCall(t, fmt.Sprintf(`etag = "%064d"`, 1), ``, `etag = unknown`)),
				Previous: applied}, nil,
		},
		"an unknown with no apply": {timeline.Object{Plan: &unknownEtag}, nil},
		"an unknown after drift":   {timeline.Object{Plan: &unknownEtag, Previous: applied, Read: drifted}, nil},
		"an unknown of another mend": {
			timeline.Object{Plan: &unknownEtag, Previous: applied, Unmended: &newEtag}, nil,
		},
		"a spelling with no apply": {timeline.Object{Plan: respelt(`"a"`, `"A"`)}, equivalent("name", Case)},
		"a strict one that replaces": {
			timeline.Object{Plan: respelt(`"60"`, `"1m"`, "name")}, equivalent("name", Duration),
		},
		"another, which would stop": {timeline.Object{Plan: respelt(`"a"`, `"A"`, "name")}, nil},
		"a configured false": {
			timeline.Object{Plan: new(planCall(t, ``, `body = false`, `body = false`))}, nil,
		},
		"blanks in the JSON of a plan": {timeline.Object{Plan: &noisy, Inferred: true}, equivalent("name", Duration)},
	} {
		t.Run(name, func(t *testing.T) { expectMends(t, Suggest(&c.o, contract.Converge), c.want) })
	}
}
