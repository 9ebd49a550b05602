// Package contracttest gives the tests of the rules one schema, and a short way to write its values.
package contracttest

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// testObject returns the schema of the tests. With loose set, it has the same
// type but lets a literal set anything.
func testObject(loose bool) *schema.Object {
	element := func() *schema.Object {
		return schema.NewObject(
			&schema.Field{Name: "k", Type: cty.String, Optional: true},
			&schema.Field{Name: "c", Type: cty.String, Computed: true, Optional: loose})
	}
	return schema.NewObject(
		&schema.Field{Name: "arg", Type: cty.String, Optional: true},
		&schema.Field{Name: "both", Type: cty.String, Optional: true, Computed: true},
		&schema.Field{Name: "out", Type: cty.String, Computed: true, Optional: loose},
		&schema.Field{Name: "wo", Type: cty.String, Optional: true, WriteOnly: true},
		&schema.Field{Name: "any", Type: cty.DynamicPseudoType, Optional: true},
		&schema.Field{Name: "strings", Type: cty.Set(cty.String), Optional: true},
		&schema.Field{Name: "tags", Type: cty.Map(cty.String), Optional: true},
		&schema.Field{Name: "one", Nesting: schema.Single, Nested: element(), Optional: true, Computed: true},
		&schema.Field{Name: "unique", Nesting: schema.Set, Nested: element(), Optional: true},
		&schema.Field{Name: "list", Nesting: schema.List, Nested: element(), Block: true},
		&schema.Field{Name: "set", Nesting: schema.Set, Nested: element(), Block: true},
		&schema.Field{Name: "map", Nesting: schema.Map, Nested: element(), Block: true})
}

// Object has a field of each sort.
var Object = testObject(false)

// Value reads the body of an HCL object, in which the string "?" is unknown. The
// body "null" gives a null object.
func Value(t *testing.T, body string) cty.Value {
	t.Helper()
	if body == "null" {
		return cty.NullVal(Object.Type)
	}
	expr, diags := hclsyntax.ParseExpression([]byte("{"+body+"}"), "", hcl.InitialPos)
	literal, more := expr.Value(nil)
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(diags)
	}
	decoded, err := scenario.Decode(scenario.FromCty(literal).Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		if v.Text == "?" {
			return scenario.Value{Unknown: true}
		}
		return v
	}), testObject(true))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}
