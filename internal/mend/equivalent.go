package mend

import (
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend/spelling"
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
	return slices.ContainsFunc(mends, func(m *Mend) bool { return slices.Contains(equivalences, m.Equivalent) })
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
	return slices.DeleteFunc(slices.Clone(mends), func(m *Mend) bool { return m.Equivalent == equivalence })
}

// isEmpty reports whether a value is null, "", 0, false, an empty collection, or an
// object of those.
func isEmpty(value cty.Value, shape schema.Shape, mends []*Mend) bool {
	switch t := value.Type(); {
	case !value.IsKnown():
		return false
	case isZero(value):
		return true
	case t == cty.String:
		return standardSpelling(value, mends) == standardSpelling(cty.StringVal(""), nil)
	case t.IsObjectType() && !shape.IsMap():
		for key, attribute := range value.Elements() {
			if !isEmpty(attribute, shape.Key(key.AsString()), mends) {
				return false
			}
		}
		return true
	case shape.IsField() && shape.Field.MaxItems == 1 && !hasKeys(value) && value.LengthInt() == 1:
		// That is how the legacy SDK writes a single object.
		return isEmpty(value.AsValueSlice()[0], shape.Index(0), mends)
	default:
		return false
	}
}

// respell returns the place's value, with each part that means the same as the wanted
// one spelt as that is. Whatever differs in meaning stays as it is.
func (o *Outcome) respell(p place) cty.Value {
	switch {
	case !p.value.IsKnown() || !p.want.IsKnown() || isAbsent(p.want) || p.value.RawEquals(p.want):
		return p.value
	case p.unset:
		// The wanted value is the configuration, which leaves this attribute to the provider.
		return p.value
	case claims(p.active, Empty) && isEmpty(p.value, p.shape, p.active) && isEmpty(p.want, p.shape, p.active):
		o.creditNeeded(p.active, func(mends []*Mend) bool {
			return claims(mends, Empty) && isEmpty(p.value, p.shape, mends) && isEmpty(p.want, p.shape, mends)
		})
		return p.want
	case p.value.IsNull() || p.want.IsNull():
		return p.value
	case p.value.Type().IsPrimitiveType() && p.want.Type().IsPrimitiveType():
		same := func(mends []*Mend) bool { return meanTheSame(p.value, p.want, mends) }
		if !same(p.active) {
			return p.value
		}
		o.creditNeeded(p.active, same)
		return p.want
	case !sameKind(p.value, p.want):
		return p.value
	}
	p.value = o.alignAttributes(p)
	p.value = o.reorder(p)
	return p.edit(o.respell)
}

// alignAttributes adds and drops empty attributes of an object in a dynamic value.
func (o *Outcome) alignAttributes(p place) cty.Value {
	if !p.value.Type().IsObjectType() || !p.want.Type().IsObjectType() || p.shape.IsMap() || sameOutline(p.value, p.want) {
		return p.value
	}
	attributes := map[string]cty.Value{}
	for _, source := range []cty.Value{p.want, p.value} {
		for key, attribute := range source.Elements() {
			attributes[key.AsString()] = attribute
		}
	}
	for name, attribute := range attributes {
		inner := p.enter(name)
		held, wanted := hasEntry(p.value, name), hasEntry(p.want, name)
		if held != wanted && claims(inner.active, Empty) && isEmpty(attribute, p.shape.Key(name), inner.active) {
			o.credit(inner.with(Empty)...)
			held = wanted
		}
		if !held {
			delete(attributes, name)
		}
	}
	return cty.ObjectVal(attributes)
}

// reorder returns a list in the wanted order, if each of its elements has a partner.
func (o *Outcome) reorder(p place) cty.Value {
	if !claims(p.active, Order) || !sameOutline(p.value, p.want) || hasKeys(p.value) || p.value.Type().IsSetType() {
		return p.value
	}
	partners := p.pair(p.want.AsValueSlice())
	if slices.Contains(partners, -1) || slices.IsSorted(partners) {
		return p.value
	}
	ordered := make([]cty.Value, len(partners))
	for i, element := range p.value.AsValueSlice() {
		ordered[partners[i]] = element
	}
	o.credit(p.with(Order)...)
	return sequenceLike(p.value, ordered)
}

// respellable says which arguments may be given their prior spelling.
type respellable struct {
	// collections is false for a plan that a final plan must agree with. A collection may be
	// partly unknown in the first, which then fixes the configured spelling for the rest of it.
	collections bool
	// nulls is true for the legacy SDK, from which Terraform accepts a value for a null.
	nulls bool
}

// respellAsPrior gives each attribute its prior value, where the two mean the same and
// Terraform accepts that in a plan: it takes an argument only as a whole.
func (o *Outcome) respellAsPrior(p place, allowed respellable) cty.Value {
	if !p.unset && !p.isAttribute() {
		if allowed.collections {
			p.want = p.prior
			p.value = o.reorder(p)
		}
		return p.edit(func(child place) cty.Value { return o.respellAsPrior(child, allowed) })
	}
	var tentative Outcome
	respelt := tentative.respell(place{cursor: p.cursor, shape: p.shape, value: p.value, want: p.prior, prior: absent, config: noConfig})
	switch {
	case p.unset:
		// The provider may plan anything here.
	case !respelt.RawEquals(p.prior),
		!allowed.nulls && (p.value.IsNull() || p.prior.IsNull()),
		!allowed.collections && isContainer(p.value) && !isBlank(p.value):
		return p.value
	}
	o.Add(tentative)
	return respelt
}
