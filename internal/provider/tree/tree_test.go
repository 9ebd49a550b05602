package tree_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"terraform.local/asplanned/internal/provider/tree"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func drawValue(t *rapid.T, depth int, unknowns bool) cty.Value {
	last := 4
	if depth > 0 {
		last = 9
	}
	child := func() cty.Value { return drawValue(t, depth-1, unknowns) }
	switch rapid.IntRange(0, last).Draw(t, "kind") {
	case 0:
		return cty.StringVal(rapid.String().Draw(t, "text"))
	case 1:
		return cty.MustParseNumberVal(rapid.StringMatching(`-?[1-9][0-9]{0,25}(\.[0-9]{1,25})?|0|0\.5`).Draw(t, "number"))
	case 2:
		return cty.BoolVal(rapid.Bool().Draw(t, "truth"))
	case 3, 4:
		typ := rapid.SampledFrom([]cty.Type{cty.DynamicPseudoType, cty.String, cty.Map(cty.Number), cty.EmptyObject}).Draw(t, "type")
		if unknowns && rapid.Bool().Draw(t, "unknown") {
			return cty.UnknownVal(typ)
		}
		return cty.NullVal(typ)
	case 5:
		return cty.ObjectVal(map[string]cty.Value{rapid.String().Draw(t, "name"): child(), "fixed name": child()})
	case 6:
		return cty.TupleVal([]cty.Value{child(), child(), cty.ListValEmpty(cty.Bool)})
	case 7:
		return cty.MapVal(map[string]cty.Value{rapid.String().Draw(t, "key"): child()})
	case 8:
		return cty.SetVal([]cty.Value{cty.StringVal("b"), cty.StringVal(rapid.String().Draw(t, "member"))})
	default:
		return cty.ListVal(slices.Repeat([]cty.Value{child()}, 2))
	}
}

// The peer is cty, which is what Terraform itself encodes with.
func TestValuesComeBackToTerraformAsTheyLeftIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fromState := rapid.Bool().Draw(t, "from a state file")
		want := drawValue(t, 3, !fromState)
		var value tree.Value
		if fromState {
			value = must(tree.ParseState(must(ctyjson.Marshal(want, cty.DynamicPseudoType))(t), tftypes.DynamicPseudoType))(t)
		} else {
			value = must(tree.Decode(must(ctymsgpack.Marshal(want, cty.DynamicPseudoType))(t), tftypes.DynamicPseudoType))(t)
		}
		got := must(ctymsgpack.Unmarshal(must(tree.Encode(value, tftypes.DynamicPseudoType))(t), cty.DynamicPseudoType))(t)
		if !got.RawEquals(want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func TestJSONMeansTheSameToAYAMLReader(t *testing.T) {
	tricky := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("\x00\t\r\n \"\\\x7f\u0085\u00a0\u2028\ufeff\uffff😀"))))
	rapid.Check(t, func(t *rapid.T) {
		want := tree.NewObject(tree.Fields{"k": tree.NewString(tricky.Draw(t, "text"))})
		for _, text := range [][]byte{want.JSON(), must(yaml.YAMLToJSON(want.JSON()))(t)} {
			if got := must(tree.ParseJSON(text))(t); !got.Equal(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}

func TestNumbersHaveOneExactSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"1e3": "1000", "1.50": "1.5", "-0.0": "0", "1e-7": "0.0000001", "18446744073709551617": "18446744073709551617",
	} {
		if got := must(tree.ParseNumber(written))(t).Text(); got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
	for _, written := range []string{"Inf", "1e999999", "0x10", "", "two"} {
		if got, err := tree.ParseNumber(written); err == nil {
			t.Errorf("%q became %s", written, got)
		}
	}
}

func TestAMapStaysAMapWhileItsMembersFit(t *testing.T) {
	encoded := must(ctymsgpack.Marshal(cty.MapVal(map[string]cty.Value{"a": cty.StringVal("1")}), cty.DynamicPseudoType))(t)
	value := must(tree.Decode(encoded, tftypes.DynamicPseudoType))(t)
	if !value.With("b", tree.NewString("2")).IsCollection() || !value.With("a", value.Get("a").AsNull()).IsCollection() {
		t.Error("a string or a null has made an object of the map")
	}
	if value.With("b", tree.NewInt(2)).IsCollection() {
		t.Error("a map holds a string and a number")
	}
}

func TestPathsAreReadAsHCLAndTheServerWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"spec":                           "spec",
		" status.conditions[0].type ":    "status|conditions|0|type",
		"spec.ports.0.x-y":               "spec|ports|0|x-y",
		`metadata.labels["a.test/b"]`:    "metadata|labels|a.test/b",
		`data[ "say \"]\"" ].b`:          `data|say "]"|b`,
		"metadata.annotations[a.test/b]": "metadata|annotations|a.test/b",
	} {
		if got := strings.Join(must(tree.ParsePath(written))(t), "|"); got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
	for _, written := range []string{"", ".a", "a.", "a..b", "a[", "a[]", `a["b]`, "a[*].b", "a.*", "a['b']", "a[0]b", "labels.a.test/b", "{.status}"} {
		if got, err := tree.ParsePath(written); err == nil {
			t.Errorf("%q became %q", written, []string(got))
		}
	}
}

func FuzzAPathReadsBackAsItPrints(f *testing.F) {
	for _, seed := range []string{"a.b[0]", `a["b.c"][1]`, `a[""]`, "0.1", `a["\xff"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if path, err := tree.ParsePath(written); err == nil {
			if again := must(tree.ParsePath(path.String()))(t); !slices.Equal(again, path) {
				t.Errorf("%q became %q", []string(path), []string(again))
			}
		}
	})
}

func TestEditsTurnOneValueIntoAnother(t *testing.T) {
	parse := func(text string) tree.Value {
		value, err := tree.ParseJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	from, to := parse(`{"a":{"b":1,"c":[1,2]},"d":[1]}`), parse(`{"a":{"b":1,"c":[1,3],"e":{"f":1}},"d":[]}`)
	edits := tree.Edits(from, to)
	for _, edit := range edits {
		from = from.WithAt(edit.Path, edit.Value)
	}
	if len(edits) != 3 || !from.Equal(to) {
		t.Errorf("%v gave %s", edits, from)
	}
	if got := to.Only([]tree.Path{{"a", "c", "0"}, {"a", "missing"}}); got.String() != `{"a":{"c":[1,3]}}` {
		t.Errorf("kept %s", got)
	}
}
