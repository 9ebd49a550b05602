package generate

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

func TestABlockThatMustOccurExactlyOnceIsNeverUnknownAsAWhole(t *testing.T) {
	block := func(name string, minItems, maxItems int) *schema.Field {
		return &schema.Field{
			Name: name, Block: true, Nesting: schema.List, MinItems: minItems, MaxItems: maxItems, Nested: schema.NewObject(argument("note", cty.String, "")),
		}
	}
	g := New(&schema.Resource{Name: "a_thing", Object: schema.NewObject(block("once", 1, 1), block("optional", 0, 1), block("many", 1, 0))}, Options{Seed: 1})
	wasUnknown := map[string]bool{}
	for range 500 {
		generated := g.Next()
		g.Learn(generated, Feedback{Accepted: len(generated.Steps)})
		for _, step := range generated.Steps {
			for _, path := range step.Config.Unknowns() {
				wasUnknown[path.String()] = true
			}
		}
	}
	for path, want := range map[string]bool{"once": false, "once[0].note": true, "optional": true, "many": true} {
		if wasUnknown[path] != want {
			t.Errorf("%s was unknown: %v", path, wasUnknown[path])
		}
	}
}
