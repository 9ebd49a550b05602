package mend

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// respell returns the place's value, with each part that means the same as the wanted
// one spelt as that is. Whatever differs in meaning stays as it is.
func (o *Outcome) respell(p place) cty.Value {
	switch {
	case !p.value.IsKnown() || !p.want.IsKnown() || isAbsent(p.want) || p.value.RawEquals(p.want):
		return p.value
	case p.unset:
		// The wanted value is the configuration, which leaves this attribute to the provider.
		return p.value
	case p.areEmpty(p.active):
		o.creditNeeded(p.active, p.areEmpty)
		return p.want
	case isPrimitive(p.value) && isPrimitive(p.want):
		same := func(mends []*Mend) bool { return meanTheSame(p.value, p.want, mends) }
		if !same(p.active) {
			return p.value
		}
		o.creditNeeded(p.active, same)
		return p.want
	case !values.SameKind(p.value, p.want):
		return p.value
	}
	p.value = o.alignAttributes(p)
	p.value = o.reorder(p)
	return p.edit(o.respell)
}

// areEmpty reports whether some mends make both the value and the wanted one empty.
//
// An object or a block can have a meaning just by being there, as `allow {}` has. So it counts
// as empty only under a mend that names it, and only if it holds no other.
func (p place) areEmpty(mends []*Mend) bool {
	if !claims(mends, Empty) {
		return false
	}
	isEmpty := func(v cty.Value) bool {
		if isPrimitive(v) && v.Type() == cty.String {
			return standardSpelling(v, mends) == standardSpelling(cty.StringVal(""), nil)
		}
		return values.IsEmpty(v) && (v.IsNull() || !v.Type().IsObjectType())
	}
	isEmptyWhole := func(v cty.Value) bool {
		object, ok := p.loneObject(v)
		if !ok || !claims(p.named(), Empty) {
			return isEmpty(v) || p.shape.IsMap() && values.IsBlank(v)
		}
		return !slices.ContainsFunc(object.AsValueSlice(), func(inner cty.Value) bool { return !isEmpty(inner) })
	}
	return isEmptyWhole(p.value) && isEmptyWhole(p.want)
}

// loneObject returns the object that a value at this place is. The legacy SDK writes one as a list of one.
func (p place) loneObject(v cty.Value) (cty.Value, bool) {
	if values.IsContainer(v) && !values.HasKeys(v) && v.LengthInt() == 1 && p.shape.IsField() &&
		p.shape.Field.MaxItems == 1 {
		v = v.AsValueSlice()[0]
	}
	return v, values.IsContainer(v) && v.Type().IsObjectType() && !p.shape.IsMap()
}

// alignAttributes adds and drops empty attributes of an object in a dynamic value.
func (o *Outcome) alignAttributes(p place) cty.Value {
	if !p.value.Type().IsObjectType() || !p.want.Type().IsObjectType() || p.shape.IsMap() ||
		sameOutline(p.value, p.want) {
		return p.value
	}
	attributes := map[string]cty.Value{}
	maps.Copy(attributes, p.want.AsValueMap())
	maps.Copy(attributes, p.value.AsValueMap())
	for name := range attributes {
		inner := p.under(name)
		isHeld, isWanted := !isAbsent(inner.value), !isAbsent(inner.want)
		if isHeld != isWanted && inner.areEmpty(inner.active) {
			o.credit(inner.with(Empty)...)
			isHeld = isWanted
		}
		if !isHeld {
			delete(attributes, name)
		}
	}
	return cty.ObjectVal(attributes)
}

// reorder returns a list in the wanted order, if each of its elements has a partner.
func (o *Outcome) reorder(p place) cty.Value {
	if !claims(p.active, Order) || !sameOutline(p.value, p.want) || values.HasKeys(p.value) ||
		p.value.Type().IsSetType() {
		return p.value
	}
	elements := p.value.AsValueSlice()
	partners := p.pairer(elements)(p.want.AsValueSlice())
	if slices.Contains(partners, -1) || slices.IsSorted(partners) {
		return p.value
	}
	ordered := make([]cty.Value, len(partners))
	for i, element := range elements {
		ordered[partners[i]] = element
	}
	o.credit(p.with(Order)...)
	return values.SequenceLike(p.value, ordered)
}
