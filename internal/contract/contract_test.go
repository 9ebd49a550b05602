package contract

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract/contracttest"
)

var object, value = contracttest.Object, contracttest.Value

func expectAt(t *testing.T, found []Mismatch, want ...string) {
	t.Helper()
	var got []string
	for _, m := range found {
		got = append(got, "."+scenario.PathFromCty(m.Path).String())
	}
	if !slices.Equal(got, slices.DeleteFunc(want, func(s string) bool { return s == "" })) {
		t.Errorf("mismatches at %q, want %q", got, want)
	}
}

func TestTheProposalKeepsPriorValuesOnlyWhereComputedOnesAreLeftOut(t *testing.T) {
	for name, c := range map[string]struct{ prior, config, want string }{
		"a create":              {"null", `arg="a"`, `arg="a"`},
		"a removed argument":    {`arg="a", both="b", out="c"`, ``, `both="b", out="c"`},
		"an unknown":            {`both="b"`, `both="?"`, `both="?"`},
		"a list by position":    {`list=[{k="a",c="1"}]`, `list=[{k="b"},{k="a"}]`, `list=[{k="b",c="1"},{k="a"}]`},
		"a map by key":          {`map={x={k="a",c="1"}}`, `map={x={},y={k="a"}}`, `map={x={c="1"},y={k="a"}}`},
		"a set by likeness":     {`set=[{k="a",c="1"},{k="b",c="2"}]`, `set=[{k="b"},{k="z"}]`, `set=[{k="b",c="2"},{k="z"}]`},
		"a configured object":   {`one={k="a",c="1"}`, ``, ``},
		"an all-computed one":   {`one={c="1"}`, ``, `one={c="1"}`},
		"an unknown collection": {`unique=[{k="a",c="1"}]`, `unique="?"`, `unique="?"`},
	} {
		if got := Propose(object, value(t, c.prior), value(t, c.config)); !got.RawEquals(value(t, c.want)) {
			t.Errorf("%s: proposed %s, want %s", name, scenario.FromCty(got), c.want)
		}
	}
}

func TestAPlanMayChooseOnlyWhatIsComputedAndNotConfigured(t *testing.T) {
	for name, c := range map[string]struct{ prior, config, planned, at string }{
		"as configured":               {"null", `arg="?"`, `arg="?", both="x", out="?"`, ""},
		"the prior spelling":          {`arg="A"`, `arg="a"`, `arg="A"`, ""},
		"the prior for an unknown":    {`arg="A"`, `arg="?"`, `arg="A"`, ""},
		"another spelling":            {"null", `both="a"`, `both="A"`, ".both"},
		"a default":                   {"null", ``, `arg="a"`, ".arg"},
		"a removed argument kept":     {`arg="a"`, ``, `arg="a"`, ".arg"},
		"a guess at an unknown":       {"null", `both="?"`, `both="a"`, ".both"},
		"null for empty":              {"null", `tags={}`, ``, ".tags"},
		"null for write-only":         {"null", `wo="a"`, ``, ""},
		"no object":                   {"null", ``, "null", "."},
		"a block more":                {"null", `list=[{}]`, `list=[{},{}]`, ".list"},
		"inside a block":              {"null", `list=[{k="a"}]`, `list=[{k="b",c="?"}]`, ".list[0].k"},
		"another key":                 {"null", `map={x={}}`, `map={y={}}`, ".map"},
		"anything in a set of blocks": {"null", `set=[{k="a"}]`, `set=[{k="b"},{k="c"}]`, ""},
		"the size of a nested set":    {"null", `unique=[{k="a"}]`, `unique=[{k="a"},{k="b"}]`, ".unique"},
		"inside a nested object":      {"null", `one={k="a"}`, `one={k="a",c="?"}`, ""},
		"an unknown nested object":    {"null", `one={k="a"}`, `one="?"`, ".one"},
	} {
		t.Run(name, func(t *testing.T) {
			expectAt(t, CheckPlan(object, value(t, c.prior), value(t, c.config), value(t, c.planned)), c.at)
		})
	}
}

func TestALaterValueMustKeepWhatWasKnown(t *testing.T) {
	for name, c := range map[string]struct{ earlier, later, at string }{
		"an unknown becomes known": {`out="?"`, `out="a"`, ""},
		"a known changes":          {`out="a"`, `out="b"`, ".out"},
		"a known becomes unknown":  {`out="a"`, `out="?"`, ".out"},
		"null becomes empty":       {``, `tags={}`, ".tags"},
		"a key appears":            {`tags={a="1"}`, `tags={a="1",b="2"}`, ".tags"},
		"a set coalesces":          {`strings=["a","?"]`, `strings=["a"]`, ""},
		"a set grows":              {`strings=["?"]`, `strings=["a","b"]`, ".strings"},
		"a set loses an element":   {`strings=["a","b"]`, `strings=["a"]`, ".strings"},
		"a dynamic changes type":   {`any=1`, `any="1"`, ".any"},
		"a dynamic null is filled": {``, `any="1"`, ""},
		"inside a dynamic":         {`any={a=[1]}`, `any={a=[2]}`, ".any.a[0]"},
		"inside a block":           {`list=[{k="a",c="?"}]`, `list=[{k="b",c="1"}]`, ".list[0].k"},
		"a block vanishes":         {`list=[{}]`, ``, ".list"},
		"a set of blocks":          {`set=[{k="a",c="?"}]`, `set=[{k="b",c="1"}]`, ".set"},
		"the object vanishes":      {``, "null", "."},
	} {
		t.Run(name, func(t *testing.T) { expectAt(t, CheckCompatible(object, value(t, c.earlier), value(t, c.later)), c.at) })
	}
}

func TestARefinedUnknownIsHeldToItsPromise(t *testing.T) {
	promised := value(t, ``).AsValueMap()
	promised["out"] = cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("id-").NewValue()
	for later, at := range map[string]string{`out="id-1"`: "", `out="other"`: ".out", ``: ".out"} {
		expectAt(t, CheckCompatible(object, cty.ObjectVal(promised), value(t, later)), at)
	}
}

func TestLeftoversAreFound(t *testing.T) {
	expectAt(t, CheckKnown(value(t, `arg="a", list=[{c="?"}]`)), ".list[0].c")
	expectAt(t, CheckWriteOnly(object, value(t, `arg="a", wo="b"`)), ".wo")
	expectAt(t, Differences(value(t, `arg="a", tags={a="1",b="2"}`), value(t, `arg="a", tags={a="1",b="3"}`)), ".tags.b")
}

func TestTheActionCountsOnlyPathsThatMayChange(t *testing.T) {
	arg := cty.GetAttrPath("arg")
	for _, c := range []struct {
		prior, planned string
		path           cty.Path
		want           Action
		invalid        int
	}{
		{"null", `arg="a"`, cty.GetAttrPath("missing"), Create, 0},
		{`arg="a"`, `arg="a"`, arg, NoOp, 0},
		{`arg="a"`, `arg="a", both="b"`, arg, Update, 0},
		{`arg="a"`, `arg="b"`, arg, Replace, 0},
		{`arg="a"`, `arg="?"`, arg, Replace, 0},
		{``, ``, cty.GetAttrPath("wo"), Replace, 0},
		{``, `list=[{k="a"}]`, cty.GetAttrPath("list").IndexInt(0).GetAttr("k"), Replace, 0},
		{``, `list=[{}]`, cty.GetAttrPath("list").IndexInt(0).GetAttr("k"), Update, 0},
		{``, `arg="a"`, cty.GetAttrPath("list").IndexInt(0), Update, 1},
	} {
		got, _, invalid := ChooseAction(object, value(t, c.prior), value(t, c.planned), []cty.Path{c.path})
		if got != c.want || len(invalid) != c.invalid {
			t.Errorf("%s to %s: %s with %d invalid paths, want %s with %d", c.prior, c.planned, got, len(invalid), c.want, c.invalid)
		}
	}
	if !ActionHolds(Update, NoOp) || ActionHolds(Update, Replace) {
		t.Error("an update may become a no-op, and nothing else")
	}
}

func TestNullAndUnknownBlocksAreNormalised(t *testing.T) {
	read := value(t, ``).AsValueMap()
	read["list"], read["set"] = cty.UnknownVal(read["list"].Type()), cty.NullVal(read["set"].Type())
	if got := NormaliseBlocks(object, cty.ObjectVal(read)); !got.RawEquals(value(t, `list=[{k="?",c="?"}]`)) {
		t.Errorf("got %#v", got)
	}
}
