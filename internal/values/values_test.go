package values_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"terraform.local/asplanned/internal/values"
)

// parse reads HCL, in which `unknown` is an unknown string and set(...) makes a set.
func parse(t testing.TB, source string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	value, diags := expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)},
		Functions: map[string]function.Function{"set": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType))},
	})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return value
}

func TestWhatIsBlankAndWhatIsEmpty(t *testing.T) {
	for source, want := range map[string][2]bool{
		`null`: {true, true}, `""`: {true, true}, `[]`: {true, true}, `{}`: {true, true},
		`0`: {false, true}, `false`: {false, true},
		`[""]`: {}, `[{}]`: {}, `{a = null}`: {}, `"0"`: {}, `" "`: {}, `unknown`: {},
	} {
		if v := parse(t, source); [2]bool{values.IsBlank(v), values.IsEmpty(v)} != want {
			t.Errorf("%s: want blank and empty to be %v", source, want)
		}
	}
}

func TestFingerprintsAreEqualExactlyForEqualContent(t *testing.T) {
	long := strings.Repeat("x", 300)
	groups := [][]cty.Value{
		{cty.NullVal(cty.String), cty.NullVal(cty.List(cty.Bool))},
		{cty.UnknownVal(cty.String), cty.DynamicVal},
		{cty.NumberFloatVal(0.1), cty.MustParseNumberVal("0.1")},
		{cty.ListVal([]cty.Value{cty.True}), parse(t, `[true]`)},
		{cty.MapVal(map[string]cty.Value{"a": cty.True}), parse(t, `{a = true}`)},
		{parse(t, `set(["a", "b"])`), parse(t, `set(["b", "a"])`)},
	}
	for _, source := range []string{
		`""`, `"null"`, `"0.1"`, `true`, `"true"`, `["a", "b"]`, `["b", "a"]`, `["ab"]`, `[["a"], "b"]`, `{b = true}`,
		`{a = "b"}`, `"` + long + `a"`, `"` + long + `b"`,
	} {
		groups = append(groups, []cty.Value{parse(t, source)})
	}
	groupOf := map[values.Fingerprint]int{}
	for i, group := range groups {
		for _, v := range group {
			groupOf[values.FingerprintOf(v)] = i
			if values.FingerprintOf(v) != values.FingerprintOf(group[0]) {
				t.Errorf("%#v differs from %#v", v, group[0])
			}
		}
	}
	for i, group := range groups {
		if other := groupOf[values.FingerprintOf(group[0])]; other != i {
			t.Errorf("%#v is taken for %#v", group[0], groups[other][0])
		}
	}
}

func TestPair(t *testing.T) {
	for _, c := range [][3]string{
		{`["a", "b", "a"]`, `["b", "a", "a"]`, "[1 0 2]"},
		{`["a", "b"]`, `["b", "c"]`, "[-1 0]"},
		{`[{n = "a", id = unknown}, {n = "b", id = unknown}]`, `[{n = "b", id = "1"}, {n = "a", id = "2"}]`, "[1 0]"},
		{`[{n = "a", p = 1, q = 1}]`, `[{n = "b", p = 1, q = 2}, {n = "a", p = 2, q = 1}]`, "[1]"},
		{`[{n = "a", note = ""}]`, `[{n = "a", note = "x"}, {n = "a", note = null}]`, "[1]"},
	} {
		if got := fmt.Sprint(values.Pair(parse(t, c[0]).AsValueSlice(), parse(t, c[1]).AsValueSlice())); got != c[2] {
			t.Errorf("%s with %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestPairFindsEachOfManyElementsThatShareALeaf(t *testing.T) {
	var own, others []cty.Value
	for i := range 2000 {
		own = append(own, parse(t, fmt.Sprintf(`{name = "r%d", action = "allow"}`, i)))
		others = append(others, parse(t, fmt.Sprintf(`{name = "r%d", action = "allow", id = "%d"}`, 1999-i, i)))
	}
	for i, j := range values.Pair(own, others) {
		if j != 1999-i {
			t.Fatalf("%d is paired with %d", i, j)
		}
	}
}

func TestDiffFindsTheInnermostPlacesAndFollowLeadsThere(t *testing.T) {
	for _, c := range [][3]string{
		{`{a = unknown, b = 1}`, `{a = unknown, b = 1}`, `[]`},
		{`{a = {b = 1, c = 2}}`, `{a = {b = 3, d = 4}}`, `[[1, 3], [2, null], [null, 4]]`},
		{`["a", "b"]`, `["b", "a"]`, `[["a", "b"], ["b", "a"]]`},
		{`["a", "c"]`, `["a", "b", "c"]`, `[[null, "b"]]`},
		{`set([{n = "a", v = 1}, {n = "b", v = 2}])`, `set([{n = "a", v = 3}, {n = "b", v = 2}])`, `[[1, 3]]`},
		{`{a = "x"}`, `{a = unknown}`, `[["x", unknown]]`},
	} {
		before := parse(t, c[0])
		var got []cty.Value
		for _, d := range values.Diff(before, parse(t, c[1])) {
			got = append(got, cty.TupleVal([]cty.Value{d.Before, d.After}))
			if !d.Before.IsNull() && !values.At(before, d.Path).RawEquals(d.Before) {
				t.Errorf("%#v does not lead to %#v", d.Path, d.Before)
			}
		}
		if values.FingerprintOf(cty.TupleVal(got)) != values.FingerprintOf(parse(t, c[2])) {
			t.Errorf("%s and %s: got %#v", c[0], c[1], got)
		}
	}
}

func TestAContainerKeepsItsKindWhileItCan(t *testing.T) {
	one := []cty.Value{cty.True}
	for _, container := range []cty.Value{
		cty.ListVal(one), cty.SetVal(one), cty.TupleVal(one), cty.ListValEmpty(cty.Bool), cty.SetValEmpty(cty.Bool),
		cty.MapVal(map[string]cty.Value{"a": cty.True}), cty.MapValEmpty(cty.Bool), parse(t, `{a = true}`),
	} {
		if got := values.MapElements(container, func(_, v cty.Value) cty.Value {
			return v
		}); !got.RawEquals(container) {
			t.Errorf("%#v became %#v", container, got)
		}
	}
	if mixed := values.SequenceLike(cty.ListVal(one), []cty.Value{cty.True, cty.Zero}); !mixed.Type().IsTupleType() {
		t.Errorf("got %#v", mixed)
	}
}

func TestAnAttributeAndAKeyAreTheSameStep(t *testing.T) {
	inner, outer := cty.GetAttrPath("a").GetAttr("b"), cty.IndexStringPath("a")
	if !values.Within(inner, outer) || values.Within(outer, inner) || !values.Overlap(outer, inner) ||
		values.Overlap(inner, outer.GetAttr("c")) {
		t.Error("the paths are compared wrongly")
	}
}
