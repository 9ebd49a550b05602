package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/text/suggest"
)

// An Option is an argument of our provider's configuration that the official one lacks.
type Option struct {
	Family family.Family
	Type   cty.Type
	// expected describes a valid value.
	expected string
}

// Options holds the arguments that a route block may have.
var Options = map[string]Option{
	"object_fields": {family.Kubernetes, cty.List(cty.String), `a list of strings, such as ["metadata.uid"]`},
	"strict_drift":  {family.Kubernetes, cty.Bool, "true or false"},
	"dry_run":       {family.Kubernetes, cty.Bool, "true or false"},
}

// value returns what a block gives an option, or null. It reports false for a
// value of the wrong type.
func (b Route) value(name string) (cty.Value, bool) {
	unset := cty.NullVal(Options[name].Type)
	if b.Options[name] == nil {
		return unset, true
	}
	value, err := ctyjson.Unmarshal(b.Options[name], Options[name].Type)
	if err != nil {
		return unset, false
	}
	if !value.IsNull() && value.CanIterateElements() && slices.ContainsFunc(value.AsValueSlice(), cty.Value.IsNull) {
		return unset, false
	}
	return value, true
}

// takes reports whether an option applies to a type that the block names.
func (b Route) takes(name string) bool {
	return slices.ContainsFunc(b.Types(), func(resourceType string) bool {
		return family.Of(resourceType) == Options[name].Family
	})
}

// decodeOption adds an argument to the block's options.
func (b Route) decodeOption(attribute *hcl.Attribute, earlier []Route) hcl.Diagnostics {
	name := attribute.Name
	if !b.takes(name) {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(Options)), func(name string) bool { return !b.takes(name) })
		if len(known) == 0 {
			return errorAt(attribute.NameRange, "Unsupported argument",
				"There is no option %q. This route takes no options.", name)
		}
		return errorAt(attribute.NameRange, "Unsupported argument",
			"There is no option %q.%s This route takes %s. The connection comes from the provider block.",
			name, suggest.DidYouMean(name, known), strings.Join(known, ", "))
	}
	written, diags := literal(name, attribute.Expr)
	if diags.HasErrors() {
		return diags
	}
	var err error
	b.Options[name], err = ctyjson.SimpleJSONValue{Value: written}.MarshalJSON()
	value, valid := b.value(name)
	if err != nil || !valid {
		return errorAt(attribute.Expr.Range(), "Invalid "+name, "It must be %s.", Options[name].expected)
	}
	for _, other := range earlier {
		if theirs, _ := other.value(name); !theirs.IsNull() && !value.IsNull() && !theirs.RawEquals(value) {
			return errorAt(attribute.Expr.Range(), "Contradictory routes",
				"%s has another value in the block at %s. Keep one of the two.", name, other.Origin)
		}
	}
	return nil
}

// RouteOptions returns the options that the blocks set for a family. Where two disagree, the first wins.
func RouteOptions(blocks []Route, f family.Family) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, option := range Options {
		for _, block := range slices.Backward(blocks) {
			if value, _ := block.value(name); option.Family == f && !value.IsNull() {
				values[name] = value
			}
		}
	}
	return values
}
