package planfile

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

var (
	moduleSchema   = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "variable", LabelNames: []string{"name"}}}}
	variableSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "default"}, {Name: "ephemeral"}}}
)

// ReadDefaults returns the default of each root variable of a saved plan that is not ephemeral.
// The plan was made with it, unless Request.Variables has that variable.
func ReadDefaults(name string) map[string]cty.Value {
	variables := map[string]hcl.Attributes{}
	for _, file := range ReadConfiguration(name)[""] {
		module, _, _ := file.Body.PartialContent(moduleSchema) // the CLI has accepted these files
		for _, block := range module.Blocks {
			variable, _, _ := block.Body.PartialContent(variableSchema)
			if earlier, isOverride := variables[block.Labels[0]]; isOverride {
				maps.Copy(earlier, variable.Attributes)
			} else {
				variables[block.Labels[0]] = variable.Attributes
			}
		}
	}
	defaults := map[string]cty.Value{}
	for variable, arguments := range variables {
		ephemeral, _ := constant(arguments["ephemeral"])
		if value, ok := constant(arguments["default"]); ok && !ephemeral.RawEquals(cty.True) {
			defaults[variable] = value
		}
	}
	return defaults
}

func constant(argument *hcl.Attribute) (value cty.Value, ok bool) {
	if argument == nil {
		return cty.DynamicVal, false
	}
	value, diags := argument.Expr.Value(nil)
	return value, !diags.HasErrors() && value.IsWhollyKnown()
}
