package examples

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/files/hclfile"
)

// A scope holds the names that exist only inside a block, such as each.
type scope map[string]cty.Value

func (s scope) with(name string, value cty.Value) scope {
	wider := scope{}
	maps.Copy(wider, s)
	wider[name] = value
	return wider
}

type resolution struct {
	value cty.Value
	err   error
}

// sensitive marks a value, and HCL passes the mark on to whatever derives from it.
type sensitive struct{}

// evaluate resolves only the references that the expression makes, so a broken
// part of a module affects nothing else.
func (m *module) evaluate(expr hcl.Expression, local scope) (cty.Value, error) {
	// The module's folder is the provider's scratch folder, so that an example
	// that writes beside itself does not write among the user's files.
	here := cty.StringVal(".")
	variables := local.
		with("path", cty.ObjectVal(map[string]cty.Value{"module": here, "root": here, "cwd": here})).
		with("terraform", cty.ObjectVal(map[string]cty.Value{"workspace": cty.StringVal("default")}))
	given := maps.Clone(variables)
	for _, traversal := range expr.Variables() {
		root := traversal.RootName()
		if _, ok := given[root]; ok {
			continue
		}
		names := []string{root, nameAt(traversal, 1)}
		if root != "var" && root != "local" {
			names = append(names, nameAt(traversal, 2))
		}
		if blocks := m.blocksNamed(ReferenceIn(traversal)); len(blocks) > 0 {
			variables[root] = withNested(variables[root], names[1:], m.blocksValue(blocks, traversal[3:]))
			continue
		}
		value, err := m.resolve(names)
		if err != nil {
			return cty.NilVal, err
		}
		variables[root] = withNested(variables[root], names[1:], value)
	}
	value, diags := expr.Value(&hcl.EvalContext{Variables: variables, Functions: m.functions(0)})
	if diags.HasErrors() {
		return cty.NilVal, withoutSecrets(diags, variables)
	}
	if sizeOf(value) > hclfile.MaxBytes {
		return cty.NilVal, fmt.Errorf("%s: the value is larger than the limit of %d MiB: give a smaller one", expr.Range(), hclfile.MaxBytes>>20)
	}
	if !value.IsWhollyKnown() {
		return cty.NilVal, fmt.Errorf("%s: the value is known only after an apply", expr.Range())
	}
	return value, nil
}

// sizeOf estimates a value's bytes, and stops once they pass the limit. A few local
// values that each use the one before twice would otherwise fill the memory.
func sizeOf(value cty.Value) int {
	const overhead = 16
	size := overhead
	value, _ = value.Unmark()
	switch {
	case value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		size += len(value.AsString())
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			size += sizeOf(element)
			if size > hclfile.MaxBytes {
				break
			}
		}
	}
	return size
}

// withoutSecrets leaves out the detail where it could quote a secret.
func withoutSecrets(diags hcl.Diagnostics, variables scope) error {
	if cty.ObjectVal(variables).ContainsMarked() {
		return fmt.Errorf("%s: %s", diags[0].Subject, diags[0].Summary)
	}
	return diags[0]
}

func nameAt(traversal hcl.Traversal, i int) string {
	if i < len(traversal) {
		if step, ok := traversal[i].(hcl.TraverseAttr); ok {
			return step.Name
		}
	}
	return ""
}

// withNested returns an object with a value added under a chain of names.
func withNested(object cty.Value, names []string, value cty.Value) cty.Value {
	if len(names) == 0 || names[0] == "" {
		return value
	}
	attributes := map[string]cty.Value{}
	if !object.IsNull() {
		maps.Copy(attributes, object.AsValueMap())
	}
	attributes[names[0]] = withNested(attributes[names[0]], names[1:], value)
	return cty.ObjectVal(attributes)
}

func (m *module) resolve(names []string) (cty.Value, error) {
	var path scenario.Path
	for _, name := range names {
		if name != "" {
			path = path.Key(name)
		}
	}
	address := path.String()
	return m.once(address, func() (cty.Value, error) { return m.lookUp(names, address) })
}

// once computes the value at an address a single time, and detects a cycle.
func (m *module) once(address string, compute func() (cty.Value, error)) (cty.Value, error) {
	known, started := m.resolved[address]
	if !started {
		m.resolved[address] = nil
		known = &resolution{}
		known.value, known.err = compute()
		m.resolved[address] = known
	}
	if known == nil {
		return cty.NilVal, fmt.Errorf("%s refers to itself, directly or through others", address)
	}
	return known.value, known.err
}

func (m *module) lookUp(names []string, address string) (cty.Value, error) {
	switch names[0] {
	case "var":
		if block, ok := m.variables[names[1]]; ok {
			return m.variable(names[1], block.Body.Attributes)
		}
		return cty.NilVal, fmt.Errorf("%s is not declared", address)
	case "local":
		if expr, ok := m.locals[names[1]]; ok {
			return m.evaluate(expr, nil)
		}
		return cty.NilVal, fmt.Errorf("%s is not declared", address)
	}
	if object, ok := m.objects[names[0]+"."+names[1]]; ok {
		return attributeOf(object, names[2], address)
	}
	// Another resource's argument can be evaluated. What it computes cannot.
	argument := names[2]
	if names[0] == "terraform_data" && argument == "output" {
		argument = "input"
	}
	for _, block := range m.resources {
		if attribute, ok := block.Body.Attributes[argument]; ok && slices.Equal(block.Labels, names[:2]) {
			return m.evaluate(attribute.Expr, nil)
		}
	}
	return cty.NilVal, fmt.Errorf("it needs %s, which only another object can give: "+
		"write the value in its place, or declare that object as a prerequisite", address)
}

func (m *module) variable(name string, settings hclsyntax.Attributes) (cty.Value, error) {
	wanted := cty.DynamicPseudoType
	var defaults *typeexpr.Defaults
	if attribute, ok := settings["type"]; ok {
		var diags hcl.Diagnostics
		if wanted, defaults, diags = typeexpr.TypeConstraintWithDefaults(attribute.Expr); diags.HasErrors() {
			return cty.NilVal, diags
		}
	}
	value, err := m.input(name, wanted, settings["default"])
	if err != nil {
		return cty.NilVal, err
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	if value, err = convert.Convert(value, wanted); err != nil {
		return cty.NilVal, fmt.Errorf("var.%s does not fit its type: %w", name, err)
	}
	for _, flag := range []string{"sensitive", "ephemeral"} {
		if attribute, ok := settings[flag]; ok {
			if set, _ := attribute.Expr.Value(nil); !set.RawEquals(cty.False) {
				value = value.Mark(sensitive{})
			}
		}
	}
	return value, nil
}

// input finds a variable's value in Terraform's order: a variable file, the
// environment, the default.
func (m *module) input(name string, wanted cty.Type, fallback *hclsyntax.Attribute) (cty.Value, error) {
	expr, inFile := m.inputs[name]
	text, inEnvironment := m.lookupEnv("TF_VAR_" + name)
	var diags hcl.Diagnostics
	switch {
	case inFile:
	case inEnvironment && (wanted.IsPrimitiveType() || wanted == cty.DynamicPseudoType):
		return cty.StringVal(text), nil
	case inEnvironment:
		expr, diags = hclsyntax.ParseExpression([]byte(text), "TF_VAR_"+name, hcl.InitialPos)
	case fallback != nil:
		expr = fallback.Expr
	default:
		return cty.NilVal, fmt.Errorf("var.%s has no value: give it a default, or set TF_VAR_%s", name, name)
	}
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return value, nil
}
