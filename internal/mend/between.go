package mend

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// IsStrict reports whether two spellings certainly mean the same to any server that reads this kind of value.
// Only such an equivalence may hold back an edit of the spelling alone.
func (e Equivalence) IsStrict() bool {
	return slices.Contains([]Equivalence{Duration, Quantity, Timestamp, CIDR, JSON}, e)
}

// EquivalencesBetween returns the least claim under which what a provider returned means the same as what was
// configured or planned. It returns nil if there is none, or if the two are equal. A configured 0 or false
// has a meaning, so it is never `empty`.
func EquivalencesBetween(configured, returned cty.Value) []Equivalence {
	if !configured.IsWhollyKnown() || !returned.IsWhollyKnown() {
		return nil
	}
	const attribute = "value"
	wrap := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{attribute: v}) }
	holder := schema.NewObject(&schema.Field{Name: attribute, Type: cty.DynamicPseudoType, Optional: true})
	same := func(p place) bool { return values.Identical(p.want, p.value) }
	mends, ok := searchFrom(search{isFine: same}, holder, wrap(returned), wrap(configured), absent, noConfig)
	if !ok {
		return nil
	}
	found := slices.DeleteFunc(Equivalences(), func(e Equivalence) bool {
		return !slices.ContainsFunc(mends, func(m Mend) bool { return m.Equivalent == e })
	})
	if len(found) == 0 || slices.Contains(found, Empty) && slices.ContainsFunc(values.Diff(configured, returned), losesZero) {
		return nil
	}
	return found
}

func losesZero(d values.Difference) bool {
	return values.IsEmpty(d.Before) && !values.IsBlank(d.Before)
}
