package planjson

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Module is what the JSON keeps of a module's text. It has no locals, function
// calls, dynamic blocks, lifecycle blocks or positions.
type Module struct {
	Resources []ResourceConfig        `json:"resources"`
	Calls     map[string]ModuleCall   `json:"module_calls"`
	Outputs   map[string]OutputConfig `json:"outputs"`
	Variables map[string]struct {
		Sensitive bool `json:"sensitive"`
	} `json:"variables"`
}

// A ResourceConfig is a resource block or a data block.
type ResourceConfig struct {
	Mode        string `json:"mode"`
	Type        string `json:"type"`
	Name        string `json:"name"`
	ProviderKey string `json:"provider_config_key"`
	Body
}

// A ModuleCall is a module block, with the module that it calls.
type ModuleCall struct {
	Source string  `json:"source"`
	Module *Module `json:"module"`
	Body
}

// A Body holds the arguments of a block. See AsExpression for what stands under a name.
type Body struct {
	Expressions map[string]any `json:"expressions"`
	Count       any            `json:"count_expression"`
	ForEach     any            `json:"for_each_expression"`
	DependsOn   []string       `json:"depends_on"`
}

// An OutputConfig is an output block.
type OutputConfig struct {
	Expression any      `json:"expression"`
	DependsOn  []string `json:"depends_on"`
}

// A ProviderConfig is a provider block.
type ProviderConfig struct {
	Name   string `json:"name"`
	Alias  string `json:"alias"`
	Module string `json:"module_address"`
	Body
}

// An Expression is a constant, or refers to something, or neither if it only calls functions.
type Expression struct {
	References []string
	Constant   any
	IsConstant bool
}

// AsExpression reports false for nested blocks: a list of bodies, a map of them, or one.
func AsExpression(raw any) (Expression, bool) {
	entries, isObject := raw.(map[string]any)
	var e Expression
	e.Constant, e.IsConstant = entries["constant_value"]
	references, refers := entries["references"].([]any)
	for _, reference := range references {
		if text, ok := reference.(string); ok {
			e.References = append(e.References, text)
		}
	}
	return e, isObject && (e.IsConstant || refers || len(entries) == 0)
}

// Address is that of the block within its module.
func (r ResourceConfig) Address() string {
	if r.Mode == "data" {
		return "data." + r.Type + "." + r.Name
	}
	return r.Type + "." + r.Name
}

func (m *Module) collect(prefix string, into map[string]Body) {
	if m == nil {
		return
	}
	for _, resource := range m.Resources {
		into[prefix+resource.Address()] = resource.Body
	}
	for name, call := range m.Calls {
		call.Module.collect(prefix+"module."+name+".", into)
	}
}

// pieceConfig guesses at the configuration that led to a planned value. An argument that
// is not constant is taken to be what was planned for it.
func pieceConfig(object *schema.Object, expressions map[string]any, prior, planned cty.Value) cty.Value {
	if values.Opaque(planned) || !values.HasKeys(planned) {
		return planned
	}
	attributes := make(map[string]cty.Value, len(object.Fields))
	for _, field := range object.Fields {
		before, after := values.Attribute(prior, field.Name), values.Attribute(planned, field.Name)
		attributes[field.Name] = pieceField(field, expressions[field.Name], before, after)
	}
	return cty.ObjectVal(attributes)
}

func pieceField(field *schema.Field, raw any, prior, planned cty.Value) cty.Value {
	if raw == nil {
		// The JSON leaves dynamic blocks out, so blocks that the plan brings in must be such.
		if field.Block && planned.IsKnown() && !planned.IsNull() && !values.Identical(prior, planned) {
			return planned
		}
		return field.Empty()
	}
	if e, ok := AsExpression(raw); ok {
		if e.IsConstant {
			if constant := decode(e.Constant, nil, field.Type); constant.Type().TestConformance(field.Type) == nil {
				return constant
			}
		}
		return planned
	}
	if body, ok := raw.(map[string]any); ok && field.HoldsOne() {
		return pieceConfig(field.Nested, body, prior, planned)
	}
	bodies, _ := raw.([]any)
	if field.Nesting != schema.List || !values.IsContainer(planned) || planned.LengthInt() != len(bodies) {
		return planned
	}
	// Several blocks may be a set in truth, whose order is not that of the text.
	if len(bodies) != 1 {
		return planned
	}
	body, _ := bodies[0].(map[string]any)
	first := cty.IndexIntPath(0)
	block := pieceConfig(field.Nested, body, values.At(prior, first), values.At(planned, first))
	return values.SequenceLike(planned, []cty.Value{block})
}
