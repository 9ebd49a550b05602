package mend

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend/spelling"
	"terraform.local/asplanned/internal/values"
)

// guess tries another order, and then each equivalence on the whole value.
func (e Equivalence) guess(s search, p place, n name) []Mend {
	ordered := p
	ordered.cursor = cursor{active: append([]*Mend{{Kind: Order}}, anySpelling...)}
	if ordered.value = new(Outcome).reorder(ordered); !ordered.value.RawEquals(p.value) {
		ordered.cursor = p.cursor
		s.kinds = []guesser{e}
		if found, ok := s.descend(ordered, n); ok {
			return append(found, Mend{Path: n.path, Kind: Order})
		}
	}
	for _, combination := range s.candidates(p) {
		mended := p.against(p.want)
		mended.cursor = cursor{}
		found := make([]Mend, len(combination))
		for i, equivalence := range combination {
			found[i] = Mend{Path: n.path, Kind: equivalence}
			mended.active = append(mended.active, &found[i])
		}
		respelt := p
		if respelt.value = new(Outcome).respell(mended); s.isFine(respelt) {
			return found
		}
	}
	return nil
}

// candidates lists the equivalences that are worth trying on a whole value, alone or together.
func (s search) candidates(p place) [][]Equivalence {
	if s.losesZero(p) {
		return nil
	}
	if !isText(p.value) || !isText(p.want) {
		if values.IsBlank(p.want) && (values.IsBlank(p.value) || isFilledWithZeros(p)) {
			return [][]Equivalence{{Empty}}
		}
		return nil
	}
	var all [][]Equivalence
	for _, equivalence := range Equivalences() {
		all = append(all, []Equivalence{equivalence})
	}
	all = append(all, []Equivalence{Whitespace, Empty}, []Equivalence{Case, TrailingDot},
		[]Equivalence{Whitespace, Case})
	if differsAsAmount(p.value, p.want) {
		all = slices.DeleteFunc(all, func(combination []Equivalence) bool {
			return slices.Contains(combination, Case) || slices.Contains(combination, Timestamp)
		})
	}
	return all
}

// losesZero reports whether a 0 or a false that the user may have written has become something else.
// The server then goes by its default, which nothing says is the same.
func (s search) losesZero(p place) bool {
	isZero := func(v cty.Value) bool { return values.IsEmpty(v) && !values.IsBlank(v) }
	// A part of a computed value may have been copied from an argument.
	isProvidersOwn := !s.inferred && p.config.IsNull() && p.shape.IsField()
	return isZero(p.config) && !isPrimitive(p.value) || isZero(p.want) && !isProvidersOwn && values.IsBlank(p.value)
}

// isFilledWithZeros finds the object that a server makes of none. One without any value, such as `allow {}`, is a
// choice.
func isFilledWithZeros(p place) bool {
	object, ok := p.loneObject(p.value)
	return ok && slices.ContainsFunc(object.AsValueSlice(), isPrimitive)
}

// isText reports whether a value is a primitive, null, or a set of primitives, whose
// elements may not be found in pairs until the equivalence is known.
func isText(v cty.Value) bool {
	t := v.Type()
	return t.IsPrimitiveType() || t == cty.DynamicPseudoType || t.IsSetType() && t.ElementType().IsPrimitiveType()
}

// differsAsAmount finds texts such as 1m and 1M, which differ by more than their case, or
// two large numbers, which could also be one time in seconds and in milliseconds.
func differsAsAmount(a, b cty.Value) bool {
	first, firstParses := spelling.Quantity(values.Text(a))
	second, secondParses := spelling.Quantity(values.Text(b))
	return firstParses && secondParses && first != second
}

// EquivalencesBetween returns the least claim under which what a provider returned means the same as what was
// configured or planned. It returns nil if there is none, or if the two are equal. A configured 0 or false
// has a meaning, so it is never `empty`.
func EquivalencesBetween(configured, returned cty.Value) []Equivalence {
	if !configured.IsWhollyKnown() || !returned.IsWhollyKnown() {
		return nil
	}
	s := search{kinds: []guesser{Equivalence("")}, isFine: func(p place) bool {
		return values.Identical(p.want, p.value)
	}}
	mends, ok := s.run(newPlace(holder.Shape(), held(returned), cursor{}).against(held(configured)), name{})
	if !ok || len(mends) == 0 {
		return nil
	}
	return slices.DeleteFunc(Equivalences(), func(e Equivalence) bool {
		return !slices.ContainsFunc(mends, func(m Mend) bool { return m.Equivalence() == e })
	})
}
