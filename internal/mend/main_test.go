package mend

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func optional(name string, t cty.Type) *schema.Field {
	return &schema.Field{Name: name, Type: t, Optional: true}
}

func computed(name string) *schema.Field {
	return &schema.Field{Name: name, Type: cty.String, Computed: true}
}

func element() *schema.Object {
	return schema.NewObject(
		optional("name", cty.String), optional("args", cty.List(cty.String)), computed("serial"),
		&schema.Field{Name: "start", Type: cty.String, Optional: true, Computed: true})
}

var example = schema.NewObject(
	computed("id"), computed("etag"), computed("status"),
	optional("name", cty.String), optional("size", cty.Number), optional("zones", cty.List(cty.String)), optional("hosts", cty.Set(cty.String)),
	optional("tags", cty.Map(cty.String)), optional("body", cty.DynamicPseudoType),
	&schema.Field{Name: "start", Type: cty.String, Optional: true, Computed: true},
	&schema.Field{Name: "secrets", Type: cty.DynamicPseudoType, Optional: true, Sensitive: true},
	&schema.Field{Name: "token", Type: cty.String, Optional: true, WriteOnly: true},
	&schema.Field{Name: "rule", Block: true, Nesting: schema.List, Nested: element()},
	&schema.Field{Name: "member", Block: true, Nesting: schema.Set, Nested: element()},
	&schema.Field{Name: "named", Optional: true, Nesting: schema.Map, Nested: element()},
	&schema.Field{Name: "only", Block: true, Nesting: schema.List, MaxItems: 1, Nested: element()},
)

// value reads an object of the example schema from HCL, in which `unknown` is an unknown
// string. What it leaves out is null or empty, and the source "null" gives a null object.
func value(t *testing.T, source string) cty.Value {
	t.Helper()
	if source == "null" {
		return cty.NullVal(example.Type)
	}
	expr, diags := hclsyntax.ParseExpression([]byte("{"+source+"}"), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	written, diags := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)}})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	attributes := example.Empty().AsValueMap()
	for name, given := range written.AsValueMap() {
		wanted := example.Field(name).Type
		if !given.IsKnown() {
			attributes[name] = cty.UnknownVal(wanted)
			continue
		}
		if example.Field(name).Nested != nil {
			loose := cty.ObjectWithOptionalAttrs(element().Type.AttributeTypes(), []string{"name", "args", "serial", "start"})
			byNesting := map[schema.Nesting]cty.Type{schema.List: cty.List(loose), schema.Set: cty.Set(loose), schema.Map: cty.Map(loose)}
			wanted = byNesting[example.Field(name).Nesting]
		}
		var err error
		if attributes[name], err = convert.Convert(given, wanted); err != nil {
			t.Fatal(err)
		}
	}
	return cty.ObjectVal(attributes)
}

func planCall(t *testing.T, prior, config, planned string, replace ...string) contract.PlanCall {
	t.Helper()
	call := contract.PlanCall{Schema: example, Prior: value(t, prior), Config: value(t, config), Planned: value(t, planned)}
	for _, name := range replace {
		call.RequiresReplace = append(call.RequiresReplace, cty.GetAttrPath(name))
	}
	return call
}

func expect(t *testing.T, got cty.Value, want string) {
	t.Helper()
	if !got.RawEquals(value(t, want)) {
		t.Errorf("want %s, but these differ: %#v", want, contract.Differences(value(t, want), got))
	}
}

func equivalent(path string, equivalences ...Equivalence) (mends []Mend) {
	for _, equivalence := range equivalences {
		mends = append(mends, Mend{Path: path, Kind: equivalence})
	}
	return mends
}

// applying returns a create, after which a read finds what is given.
func applying(t *testing.T, planned, result, read string) Applying {
	t.Helper()
	call := contract.ApplyCall{Schema: example, Prior: value(t, "null"), Config: noConfig, Planned: value(t, planned), Result: value(t, result)}
	return Applying{call, call.Planned, func(cty.Value) cty.Value { return value(t, read) }}
}
