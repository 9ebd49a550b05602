package diagnose

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestAnEmptyValueThatHasAMeaningIsNoSpelling(t *testing.T) {
	for name, c := range map[string]struct {
		field         schema.Field
		before, after cty.Value
	}{
		"a configured false": {schema.Field{Type: cty.Bool}, cty.NullVal(cty.Bool), cty.False},
		"a key": {
			schema.Field{Type: cty.Map(cty.String)},
			cty.MapValEmpty(cty.String), cty.MapVal(map[string]cty.Value{"a": cty.StringVal("")}),
		},
		"one of a list of blocks": {
			schema.Field{Block: true, Nesting: schema.List, Nested: schema.NewObject()},
			cty.ListValEmpty(cty.EmptyObject), cty.ListVal([]cty.Value{cty.EmptyObjectVal}),
		},
		"a single block": {
			schema.Field{Block: true, Nesting: schema.Single, Nested: schema.NewObject()},
			cty.NullVal(cty.EmptyObject), cty.EmptyObjectVal,
		},
	} {
		c.field.Name, c.field.Optional = "allow", true
		object := schema.NewObject(&c.field, &schema.Field{Name: "ttl", Type: cty.String, Optional: true})
		prior := cty.ObjectVal(map[string]cty.Value{"allow": c.before, "ttl": cty.StringVal("1h0m0s")})
		config := cty.ObjectVal(map[string]cty.Value{"allow": c.after, "ttl": cty.StringVal("1h")})
		found := All(Input{Planned: []*timeline.Object{{
			Type: "a_b", Schema: object, Listing: &timeline.Listing{Address: "a_b.c", Action: contract.Update},
			Plan: &contract.PlanCall{Schema: object, Prior: prior, Config: config, Planned: config},
		}}})
		if !slices.ContainsFunc(found, func(d Diagnosis) bool { return d.MayBeEdit && d.Cause == NotReturned }) {
			t.Errorf("%s is not shown as a possible edit", name)
		}
	}
}
