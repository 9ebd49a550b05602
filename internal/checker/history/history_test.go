package history

import (
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/contract/contracttest"
)

var object, value = contracttest.Object, contracttest.Value

func TestHistoryTellsFaultsFromLegitimateDifferences(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	const xy, y = `list = [{k = "x"}, {k = "y"}]`, `list = [{k = "y"}]`
	for _, c := range []struct {
		name, from, created, to, updated, fresh string
		want                                    contract.Kind
		at                                      string
	}{
		{"stale", `arg = "a"`, `arg = "a", out = "A"`, `arg = "b"`, `arg = "b", out = "A"`, `arg = "b", out = "B"`, StaleComputedValue, "out"},
		{"computed differently", `arg = "a"`, `arg = "a", out = "A"`, `arg = "b"`, `arg = "b", out = "C"`, `arg = "b", out = "B"`, UpdateDiffersFromCreate, "out"},
		{"removed, with what follows from it", `both = "a"`, `both = "a", out = "A"`, ``, `both = "a", out = "A"`, `out = "B"`, RemovedArgumentStays, "both"},
		{"removed, and read back elsewhere", `arg = "a"`, `arg = "a", out = "a"`, ``, `out = "a"`, ``, RemovedArgumentStays, "out"},
		{"changed, and copied once", `arg = "a"`, `arg = "a", out = "a"`, `arg = "b"`, `arg = "b", out = "a"`, `arg = "b", out = "b"`, StaleComputedValue, "out"},
		{"a removed key", `tags = {a = "1"}`, `tags = {a = "1"}`, ``, `tags = {a = "1"}`, ``, RemovedArgumentStays, "tags.a"},
		{
			"moved", xy, `list = [{k = "x", c = "1"}, {k = "y", c = "2"}]`,
			y, `list = [{k = "y", c = "1"}]`, `list = [{k = "y", c = "2"}]`, MovedBetweenElements, "list[0].c",
		},
		{"kept with its element", xy, `list = [{k = "x", c = "1"}, {k = "y", c = "2"}]`, y, `list = [{k = "y", c = "2"}]`, `list = [{k = "y", c = "1"}]`, "", ""},
		{
			"stale in a set", `arg = "a", set = [{k = "x"}]`, `arg = "a", set = [{k = "x", c = "A"}]`,
			`arg = "b", set = [{k = "x"}]`, `arg = "b", set = [{k = "x", c = "A"}]`, `arg = "b", set = [{k = "x", c = "B"}]`, StaleComputedValue, "set",
		},
		{"a counter", `arg = "a"`, `arg = "a", out = "1"`, `arg = "b"`, `arg = "b", out = "2"`, `arg = "b", out = "1"`, "", ""},
		{"a stale number", `arg = "a"`, `arg = "a", out = "2"`, `arg = "b"`, `arg = "b", out = "2"`, `arg = "b", out = "1"`, StaleComputedValue, "out"},
		{"an old spelling", `arg = "a"`, `arg = "a", out = "1"`, `arg = "A"`, `arg = "a", out = "1"`, `arg = "A", out = "2"`, "", ""},
		{"an old spelling in a set", `strings = ["a"]`, `strings = ["a"]`, `strings = ["A"]`, `strings = ["a"]`, `strings = ["A"]`, "", ""},
		{"empty for null", `both = "a"`, `both = "a"`, ``, `both = "", tags = {}`, ``, "", ""},
		{"write-only", `wo = "a"`, `out = "A"`, `wo = "b"`, `out = "A"`, `out = "B"`, "", ""},
		{
			"from the clock", `both = "2020-01-01T00:00:00Z"`, `both = "2020-01-01T00:00:00Z", out = "2020"`,
			``, `both = "2020-01-01T00:00:00Z", out = "2020"`, `both = "2030-01-01T00:00:00Z", out = "2030"`, "", "",
		},
		{"an id", `arg = "a"`, `arg = "a", any = {id = "a"}`, `arg = "b"`, `arg = "b", any = {id = "a"}`, `arg = "b", any = {id = "b"}`, "", ""},
		{
			"derived from an id", `arg = "a"`, `arg = "a", any = {id = "a"}, out = "aa"`,
			`arg = "b"`, `arg = "b", any = {id = "a"}, out = "ab"`, `arg = "b", any = {id = "b"}, out = "bb"`, "", "",
		},
		{"the server's order", `arg = "a"`, `arg = "a", any = ["x", "y"]`, `arg = "b"`, `arg = "b", any = ["x", "y"]`, `arg = "b", any = ["y", "x"]`, "", ""},
	} {
		transition := Transition{Object: object, From: value(t, c.from), To: value(t, c.to), Created: value(t, c.created), Updated: value(t, c.updated)}
		kind, mismatches := Verdict(transition.Compare(value(t, c.fresh), now, now))
		var at []string
		for _, place := range mismatches {
			at = append(at, scenario.PathFromCty(place.Path).String())
		}
		if kind != c.want || strings.Join(at, " ") != c.at {
			t.Errorf("%s: got %q at %v", c.name, kind, at)
		}
		if kind != "" && (!Differ(transition.Updated, value(t, c.fresh), mismatches) || Differ(transition.Updated, transition.Updated, mismatches)) {
			t.Errorf("%s: the states do not differ at %v", c.name, at)
		}
	}
}

func TestHistoryLeavesOutChanceAndCounters(t *testing.T) {
	out := func(s string) cty.Value { return value(t, `out = "v`+s+`"`) }
	transition := Transition{Object: object, From: value(t, ""), To: value(t, ""), Created: out("1"), Updated: out("2")}
	found := transition.Compare(out("1"), time.Time{}, time.Time{})
	for name, c := range map[string]struct {
		left []Difference
		want int
	}{
		"two creates agree":  {transition.KeepRepeatable(found, out("1"), out("1")), 1},
		"two creates differ": {transition.KeepRepeatable(found, out("1"), out("7")), 0},
		"it follows":         {transition.KeepReversible(found, out("1"), out("2")), 1},
		"a counter":          {transition.KeepReversible(found, out("3"), out("4")), 0},
		"a mark":             {transition.KeepReversible(found, out("2"), out("2")), 0},
	} {
		if len(c.left) != c.want {
			t.Errorf("%s: got %v", name, c.left)
		}
	}
}
