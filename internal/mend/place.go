package mend

import (
	"reflect"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// A place is one part of the value that a mend is editing, together with the same
// part of the values that it consults. Those are absent where they have no such part.
type place struct {
	cursor
	shape schema.Shape
	// key is its name or position in the value above.
	key   cty.Value
	value cty.Value
	// want is the value whose spelling is to be kept.
	want          cty.Value
	prior, config cty.Value
	// unset is true at and below a computed attribute that the configuration leaves to
	// the provider, and readOnly if no configuration could set it.
	unset, readOnly bool
}

var (
	// absent is the part that a value does not have. It is null, but of a type of its own,
	// so that an element which is missing is never taken for one that is null.
	absent = cty.NullVal(cty.Capsule("absent", reflect.TypeFor[struct{}]()))
	// noConfig stands in where no configuration is consulted. It leaves nothing unset.
	noConfig = cty.DynamicVal
)

func isAbsent(v cty.Value) bool { return v.Type().IsCapsuleType() }

func root(object *schema.Object, value cty.Value, c cursor) place {
	return place{cursor: c, shape: object.Shape(), value: value, want: absent, prior: absent, config: noConfig}
}

// isAttribute reports whether the place is a whole attribute without nested ones.
// Terraform judges a plan by those.
func (p place) isAttribute() bool { return p.shape.IsField() && p.shape.Field.Nested == nil }

// children returns the places directly inside this one, in the value's order.
func (p place) children() []place {
	if !isContainer(p.value) {
		return nil
	}
	want, prior, config := p.partsOf(p.want), p.partsOf(p.prior), p.partsOf(p.config)
	children := make([]place, 0, p.value.LengthInt())
	for key, element := range p.value.Elements() {
		i := len(children)
		child := place{key: key, value: element, want: want(i, key), prior: prior(i, key), config: config(i, key), unset: p.unset, readOnly: p.readOnly}
		child.shape, child.cursor = step(p.shape, p.cursor, p.value.Type(), key)
		if child.shape.IsField() {
			field := child.shape.Field
			// The protocol cannot say that a block is computed, as one of the legacy SDK may be.
			computedBlock := field.Block && !element.IsKnown() && isBlank(child.config)
			child.unset = child.unset || field.Computed && child.config.IsNull() || computedBlock
			child.readOnly = child.readOnly || !field.Configurable()
			if field.WriteOnly {
				child.cursor = cursor{} // such a value must never reach a plan or a state
			}
		}
		children = append(children, child)
	}
	return children
}

// partsOf returns a function that finds, for an element of the place's value, the
// matching element of another value.
func (p place) partsOf(other cty.Value) func(i int, key cty.Value) cty.Value {
	switch {
	case !other.IsKnown():
		return func(int, cty.Value) cty.Value { return cty.DynamicVal }
	case !sameKind(p.value, other):
		return func(int, cty.Value) cty.Value { return absent }
	case hasKeys(other):
		return func(_ int, key cty.Value) cty.Value { return entry(other, key.AsString()) }
	}
	elements := other.AsValueSlice()
	var partners []int
	if p.isUnordered() {
		partners = p.pair(elements)
	}
	return func(i int, _ cty.Value) cty.Value {
		if partners != nil {
			i = partners[i]
		}
		if i < 0 || i >= len(elements) {
			return absent
		}
		return elements[i]
	}
}

func (p place) isUnordered() bool { return p.value.Type().IsSetType() || len(p.with(Order)) > 0 }

// edit returns the value with each child that a mend is about replaced.
func (p place) edit(change func(place) cty.Value) cty.Value {
	children := p.children()
	changed := false
	for i, child := range children {
		if !child.isIdle() {
			children[i].value = change(child)
			changed = changed || !children[i].value.RawEquals(child.value)
		}
	}
	if !changed {
		return p.value
	}
	if hasKeys(p.value) {
		entries := make(map[string]cty.Value, len(children))
		for _, child := range children {
			entries[child.key.AsString()] = child.value
		}
		return keyedLike(p.value, entries)
	}
	elements := make([]cty.Value, len(children))
	for i, child := range children {
		elements[i] = child.value
	}
	return sequenceLike(p.value, elements)
}

// editTargets returns the value with each place that a path ends at replaced.
func (p place) editTargets(change func(place) cty.Value) cty.Value {
	if len(p.active) > 0 {
		return change(p)
	}
	return p.edit(func(child place) cty.Value { return child.editTargets(change) })
}
