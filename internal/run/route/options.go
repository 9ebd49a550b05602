package route

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/text/suggest"
)

// An option is an argument of our provider's configuration that the official one lacks.
type option struct {
	family family.Family
	typ    cty.Type
	// expected describes a valid value.
	expected string
}

var options = map[string]option{
	"object_fields": {family.Kubernetes, cty.List(cty.String), `a list of strings, such as ["metadata.uid"]`},
	"strict_drift":  {family.Kubernetes, cty.Bool, "true or false"},
	"dry_run":       {family.Kubernetes, cty.Bool, "true or false"},
}

// value returns what a block gives an option, or null. It reports false for a
// value of the wrong type.
func (b Block) value(name string) (cty.Value, bool) {
	unset := cty.NullVal(options[name].typ)
	if b.Options[name] == nil {
		return unset, true
	}
	value, err := ctyjson.Unmarshal(b.Options[name], options[name].typ)
	if err != nil {
		return unset, false
	}
	if !value.IsNull() && value.CanIterateElements() && slices.ContainsFunc(value.AsValueSlice(), cty.Value.IsNull) {
		return unset, false
	}
	return value, true
}

// takes reports whether an option applies to a type that the block names.
func (b Block) takes(name string) bool {
	return slices.ContainsFunc(b.types(), func(resourceType string) bool { return family.Of(resourceType) == options[name].family })
}

func (b Block) checkOptions(earlier []Block) []error {
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(b.Options)) {
		if err := b.checkOption(name, earlier); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

func (b Block) checkOption(name string, earlier []Block) error {
	if !b.takes(name) {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(options)), func(name string) bool { return !b.takes(name) })
		if len(known) == 0 {
			return b.errorf("there is no option %q. This route takes no options.", name)
		}
		return b.errorf("there is no option %q.%s This route takes %s. The connection comes from the provider block.",
			name, suggest.DidYouMean(name, known), strings.Join(known, ", "))
	}
	value, valid := b.value(name)
	if !valid {
		return b.errorf("%s must be %s.", name, options[name].expected)
	}
	for _, other := range earlier {
		theirs, _ := other.value(name)
		if other.takes(name) && !theirs.IsNull() && !value.IsNull() && !theirs.RawEquals(value) {
			return b.errorf("%s has another value in the block at %s. Keep one of the two.", name, other.Where)
		}
	}
	return nil
}

// optionValues returns the options that the blocks set for a family.
func optionValues(blocks []Block, f family.Family) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, option := range options {
		for _, block := range blocks {
			if value, _ := block.value(name); option.family == f && !value.IsNull() {
				values[name] = value
			}
		}
	}
	return values
}
