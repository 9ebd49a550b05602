package search

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
)

// overridesProviderBlock reports whether an argument stands for the one of its name in the provider block, as a region
// does. Such an argument is in many types. One that shares the name by chance, as a role's password does, is in few.
func overridesProviderBlock(catalog *protocol.Catalog, argument string) bool {
	// Decoding every schema of a large provider takes seconds.
	const sample, fewest = 12, 3
	if catalog.Provider.Field(argument) == nil {
		return false
	}
	names, having := catalog.Resources(), 0
	count := min(sample, len(names))
	for i := range count {
		if resource, err := catalog.Resource(names[i*len(names)/count]); err == nil && resource.Field(argument) != nil {
			having++
		}
	}
	return having >= max(fewest, count/3)
}

// noteDerived looks at the arguments that a scenario has left to the provider. One that always gets the same value
// has a default, which users do change. One that gets different values is worked out, as is tags_all beside tags.
func (typ *typeSearch) noteDerived(s scenario.Scenario, applied cty.Value) {
	for _, field := range typ.resource.Fields {
		name := field.Name
		sets := func(step scenario.Step) bool { return step.Config.Fields[name].Kind != scenario.Null }
		if !field.Optional || !field.Computed || applied.IsNull() || slices.ContainsFunc(s.Steps, sets) {
			continue
		}
		filled := applied.GetAttr(name)
		if summed, isSum := strings.CutSuffix(name, "_all"); isSum && typ.resource.Field(summed) != nil {
			typ.LeftToProvider[name] = !typ.isGiven(name)
		} else if first, ok := typ.filled[name]; !ok {
			typ.filled[name] = filled
		} else if !first.RawEquals(filled) && (!values.IsEmpty(first) || !values.IsEmpty(filled)) {
			typ.LeftToProvider[name] = !typ.isGiven(name)
		}
	}
}

func (typ *typeSearch) isGiven(argument string) bool {
	sets := func(e examples.Example) bool { return e.Config.Fields[argument].Kind != scenario.Null }
	return typ.Settings.Hints[argument] != nil || typ.Settings.Fixed[argument].Kind != scenario.Null || slices.ContainsFunc(typ.Examples, sets)
}
