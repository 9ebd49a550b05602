package mend

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend/spelling"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// spellings holds the equivalences of text. Several on one attribute are applied one
// after another in this order, so that `case` and `trailing_dot` can cure one value.
var spellings = []struct {
	name     Equivalence
	standard func(string) (string, bool)
}{
	{Whitespace, spelling.Whitespace},
	{JSON, spelling.JSON},
	{YAML, spelling.YAML},
	{Timestamp, spelling.Timestamp},
	{CIDR, spelling.CIDR},
	{Duration, spelling.Duration},
	{Quantity, spelling.Quantity},
	{Number, spelling.Number},
	{TrailingDot, spelling.TrailingDot},
	{Case, spelling.Case},
}

func claims(mends []*Mend, equivalences ...Equivalence) bool {
	return slices.ContainsFunc(mends, func(m *Mend) bool { return slices.Contains(equivalences, m.Equivalence()) })
}

// standardSpelling returns a text that two primitives share exactly if the mends make
// them equivalent.
func standardSpelling(value cty.Value, mends []*Mend) string {
	switch value.Type() {
	case cty.Bool:
		return "bool " + strconv.FormatBool(value.True())
	case cty.Number:
		// In a dynamic value, a server may answer the number 1 with the text "1".
		digits := value.AsBigFloat().Text('f', -1)
		if !claims(mends, Number, Quantity, Duration) {
			return "number " + digits
		}
		value = cty.StringVal(digits)
	}
	text := value.AsString()
	for _, s := range spellings {
		if !claims(mends, s.name) {
			continue
		}
		if standard, ok := s.standard(text); ok {
			text = standard
		}
	}
	return "text " + text
}

// meanTheSame reports whether the mends make two primitives equivalent. A text such as 500m
// is both a duration and a quantity, so the two are read either as the one or as the other.
func meanTheSame(a, b cty.Value, mends []*Mend) bool {
	if claims(mends, Duration) && claims(mends, Quantity) {
		return meanTheSame(a, b, without(mends, Duration)) || meanTheSame(a, b, without(mends, Quantity))
	}
	return standardSpelling(a, mends) == standardSpelling(b, mends)
}

func without(mends []*Mend, equivalence Equivalence) []*Mend {
	return slices.DeleteFunc(slices.Clone(mends), func(m *Mend) bool { return m.Equivalence() == equivalence })
}

// standardised returns a value with each primitive in its standard spelling, for pairing.
func standardised(value cty.Value, shape schema.Shape, c cursor) cty.Value {
	switch {
	case c.isIdle() || !value.IsKnown() || values.IsEmpty(value):
		return value
	case value.Type().IsPrimitiveType():
		return cty.StringVal(standardSpelling(value, c.active))
	}
	// An object and a tuple take elements of any type, and cost less than a set.
	entries, elements := map[string]cty.Value{}, []cty.Value(nil)
	for key, element := range value.Elements() {
		innerShape, inner := step(shape, c, value.Type(), key)
		if element = standardised(element, innerShape, inner); values.HasKeys(value) {
			entries[key.AsString()] = element
		} else {
			elements = append(elements, element)
		}
	}
	if values.HasKeys(value) {
		return cty.ObjectVal(entries)
	}
	return cty.TupleVal(elements)
}

// anySpelling lets elements be paired before it is known how they were respelt.
var anySpelling = func() (all []*Mend) {
	for _, s := range spellings {
		all = append(all, &Mend{Kind: s.name})
	}
	return all
}()
