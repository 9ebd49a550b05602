package settings

import (
	"maps"
	"slices"
	"strings"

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
	return slices.ContainsFunc(b.Types(), func(resourceType string) bool { return family.Of(resourceType) == Options[name].Family })
}

func (b Route) checkOptions(earlier []Route) []error {
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(b.Options)) {
		if err := b.checkOption(name, earlier); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

func (b Route) checkOption(name string, earlier []Route) error {
	if !b.takes(name) {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(Options)), func(name string) bool { return !b.takes(name) })
		if len(known) == 0 {
			return b.Errorf("there is no option %q. This route takes no options.", name)
		}
		return b.Errorf("there is no option %q.%s This route takes %s. The connection comes from the provider block.",
			name, suggest.DidYouMean(name, known), strings.Join(known, ", "))
	}
	value, valid := b.value(name)
	if !valid {
		return b.Errorf("%s must be %s.", name, Options[name].expected)
	}
	for _, other := range earlier {
		theirs, _ := other.value(name)
		if other.takes(name) && !theirs.IsNull() && !value.IsNull() && !theirs.RawEquals(value) {
			return b.Errorf("%s has another value in the block at %s. Keep one of the two.", name, other.Where)
		}
	}
	return nil
}

// RouteOptions returns the options that the blocks set for a family.
func RouteOptions(blocks []Route, f family.Family) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, option := range Options {
		for _, block := range blocks {
			if value, _ := block.value(name); option.Family == f && !value.IsNull() {
				values[name] = value
			}
		}
	}
	return values
}
