package search

import (
	"maps"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestOnlyAnArgumentThatTheProviderFillsWithDifferentValuesIsDerived(t *testing.T) {
	typ := newTypeSearch(&target.Type{LeftToProvider: map[string]bool{}}, target.Policy{})
	var fields []*schema.Field
	for _, name := range []string{"tags_all", "tier", "note", "ttl"} {
		fields = append(fields, &schema.Field{Name: name, Type: cty.String, Optional: true, Computed: true})
	}
	typ.resource = &schema.Resource{Name: "thing", Object: schema.NewObject(fields...)}
	text, none := cty.StringVal, scenario.Object(nil)
	typ.noteDerived(scenario.Applying("thing", none), cty.ObjectVal(map[string]cty.Value{
		"tags_all": text(""), "tier": text("standard"), "note": cty.NullVal(cty.String), "ttl": text("0"),
	}))
	// The ttl has only stayed from the step before.
	withTTL := scenario.Object(map[string]scenario.Value{"ttl": scenario.Text("60")})
	typ.noteDerived(scenario.Applying("thing", withTTL, none), cty.ObjectVal(map[string]cty.Value{
		"tags_all": text("a=b"), "tier": text("standard"), "note": text(""), "ttl": text("60"),
	}))
	if !maps.Equal(typ.LeftToProvider, map[string]bool{"tags_all": true}) {
		t.Errorf("got %v", typ.LeftToProvider)
	}
}

func TestAnArgumentThatSumsUpAnotherIsDerivedEvenIfTheTargetDropsIt(t *testing.T) {
	typ := newTypeSearch(&target.Type{LeftToProvider: map[string]bool{}}, target.Policy{})
	var fields []*schema.Field
	applied := map[string]cty.Value{}
	for _, name := range []string{"tags", "tags_all", "allow_all"} {
		fields, applied[name] = append(fields, &schema.Field{Name: name, Type: cty.String, Optional: true, Computed: true}), cty.StringVal("")
	}
	typ.resource = &schema.Resource{Name: "thing", Object: schema.NewObject(fields...)}
	typ.noteDerived(scenario.Applying("thing", scenario.Object(nil)), cty.ObjectVal(applied))
	if !maps.Equal(typ.LeftToProvider, map[string]bool{"tags_all": true}) {
		t.Errorf("got %v", typ.LeftToProvider)
	}
}

func TestAFixedArgumentIsNotLeftToTheProvider(t *testing.T) {
	fixed := settings.Resource{Fixed: map[string]scenario.Value{"region": scenario.Text("north"), "arn": {}}}
	if typ := newTypeSearch(&target.Type{Settings: fixed}, target.Policy{}); !typ.isGiven("region") || typ.isGiven("arn") {
		t.Error("want only a value other than null to count as given")
	}
}
