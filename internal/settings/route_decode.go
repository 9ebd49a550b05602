package settings

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func (d *decoder) decodeRoute(block *hclsyntax.Block) {
	before := len(d.mistakes)
	options := map[string]json.RawMessage{}
	for name, attribute := range block.Body.Attributes {
		value, ok := d.literal(attribute)
		if !ok {
			continue
		}
		encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			d.addf(attribute.Expr.Range(), "%s is not valid: %v.", name, err)
		}
		options[name] = encoded
	}
	if !d.hasLabels(block, 1, `route "kubernetes_manifest" {}`) || len(d.mistakes) > before {
		return
	}
	decoded := Route{Pattern: block.Labels[0], Options: options, Where: d.where(block.TypeRange)}
	earlier := slices.IndexFunc(d.file.Routes, func(other Route) bool { return other.Pattern == decoded.Pattern })
	switch {
	case earlier < 0:
		d.file.Routes = append(d.file.Routes, decoded)
	case !maps.EqualFunc(d.file.Routes[earlier].Options, options, slices.Equal):
		d.addf(block.TypeRange, "route %q has other arguments at %s. Merge the two blocks.", decoded.Pattern, d.file.Routes[earlier].Where)
	}
}

// checkRoutes adds the mistakes in patterns and options, each at the block whose
// place it starts with.
func (d *decoder) checkRoutes(blocks hclsyntax.Blocks) {
	for _, err := range checkRoutes(d.file.Routes) {
		found := mistake{text: err.Error()}
		for _, block := range blocks {
			if strings.HasPrefix(found.text, d.where(block.TypeRange)+":") {
				found.at = block.TypeRange.Start
			}
		}
		d.mistakes = append(d.mistakes, found)
	}
}
