package mend

import (
	"reflect"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A place is one part of the value that a mend is editing, together with the same part of
// the values that it consults. Those are absent where they have no such part, or are not consulted.
type place struct {
	cursor
	shape schema.Shape
	// key is its name or position in the value above.
	key cty.Value
	// value is what is being edited.
	value cty.Value
	// want is what value is held against, and should come to agree with.
	want cty.Value
	// prior, config and planned are the call's prior state, configuration and plan.
	prior, config, planned cty.Value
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

// entry returns what an object or a map holds under a key, or absent.
func entry(v cty.Value, key string) cty.Value {
	if !v.IsKnown() {
		return cty.DynamicVal
	}
	if found, ok := values.Child(v, cty.StringVal(key)); ok {
		return found
	}
	return absent
}

func newPlace(shape schema.Shape, value cty.Value, c cursor) place {
	return place{cursor: c, shape: shape, value: value, want: absent, prior: absent, config: noConfig, planned: absent}
}

// rootOf returns the place of a whole object, beside the prior state and the configuration of a call.
func rootOf(call contract.PlanCall, value cty.Value, c cursor) place {
	p := newPlace(call.Schema.Shape(), value, c)
	p.prior, p.config = call.Prior, call.Config
	return p
}

// against returns the place with nothing beside its value but another to hold it against.
func (p place) against(want cty.Value) place {
	alone := newPlace(p.shape, p.value, p.cursor)
	alone.want = want
	return alone
}

// isAttribute reports whether the place is a whole attribute without nested ones.
// Terraform judges a plan by those.
func (p place) isAttribute() bool { return p.shape.IsField() && p.shape.Field.Nested == nil }

// children returns the places directly inside this one, in the value's order.
func (p place) children() []place {
	if !values.IsContainer(p.value) {
		return nil
	}
	children := make([]place, 0, p.value.LengthInt())
	if values.HasKeys(p.value) {
		for key := range p.value.Elements() {
			children = append(children, p.under(key.AsString()))
		}
		return children
	}
	elements := p.value.AsValueSlice()
	partnersIn := p.partnerFinder(elements)
	want, prior, config, planned := partnersIn(p.want), partnersIn(p.prior), partnersIn(p.config), partnersIn(p.planned)
	for i, element := range elements {
		child := p
		child.key, child.value = cty.NumberIntVal(int64(i)), element
		child.want, child.prior, child.config, child.planned = want[i], prior[i], config[i], planned[i]
		child.shape, child.cursor = step(p.shape, p.cursor, p.value.Type(), child.key)
		children = append(children, child)
	}
	return children
}

// under returns the place under a name or a key, which the value need not have.
func (p place) under(key string) place {
	child := p
	child.key, child.value = cty.StringVal(key), entry(p.value, key)
	child.want, child.planned = entry(p.want, key), entry(p.planned, key)
	child.prior, child.config = entry(p.prior, key), entry(p.config, key)
	child.shape, child.cursor = step(p.shape, p.cursor, p.value.Type(), child.key)
	if child.shape.IsField() {
		field := child.shape.Field
		// The protocol cannot say that a block is computed, as one of the legacy SDK may be. Nor can an inferred
		// schema.
		isChosenLater := !child.value.IsKnown() &&
			(child.config.IsNull() || field.Block && values.IsBlank(child.config))
		child.unset = child.unset || field.Computed && child.config.IsNull() || isChosenLater
		child.readOnly = child.readOnly || !field.Configurable()
		if field.WriteOnly {
			child.cursor = cursor{} // such a value must never reach a plan or a state
		}
	}
	return child
}

// partnerFinder returns a function that finds, for each of the place's elements, the matching one of another value.
func (p place) partnerFinder(elements []cty.Value) func(other cty.Value) []cty.Value {
	pair := p.pairer(elements)
	return func(other cty.Value) []cty.Value {
		if !other.IsKnown() {
			return slices.Repeat([]cty.Value{cty.DynamicVal}, len(elements))
		}
		found := slices.Repeat([]cty.Value{absent}, len(elements))
		switch {
		case !values.SameKind(p.value, other):
		case p.value.Type().IsSetType() || claims(p.active, Order):
			others := other.AsValueSlice()
			for i, j := range pair(others) {
				if j >= 0 {
					found[i] = others[j]
				}
			}
		default:
			copy(found, other.AsValueSlice())
		}
		return found
	}
}

// pairer returns values.Pair for the place's elements, under the equivalences of its mends.
//
// A wrong guess cannot hide anything: a mend still replaces a value only by one that
// means the same. It can only make a mend miss.
func (p place) pairer(elements []cty.Value) func(others []cty.Value) []int {
	shape, c := step(p.shape, p.cursor, p.value.Type(), cty.Zero)
	describe := func(all []cty.Value, c cursor) []values.Leaves {
		leaves := make([]values.Leaves, len(all))
		for i, element := range all {
			leaves[i] = values.LeavesOf(standardised(element, shape, c))
		}
		return leaves
	}
	asSpelt := sync.OnceValue(func() []values.Leaves { return describe(elements, cursor{}) })
	asMeant := sync.OnceValue(func() []values.Leaves { return describe(elements, c) })
	return func(others []cty.Value) []int {
		pairing := values.NewPairing(len(elements), len(others))
		// Elements that are spelt alike go first, in case several mean the same.
		pairing.MatchEqual(asSpelt(), describe(others, cursor{}))
		if slices.Contains(pairing.Partners, -1) {
			meant := describe(others, c)
			pairing.MatchEqual(asMeant(), meant)
			pairing.MatchSimilar(asMeant(), meant)
		}
		return pairing.Partners
	}
}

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
	next := 0
	edited := values.MapElements(p.value, func(_, _ cty.Value) cty.Value {
		next++
		return children[next-1].value
	})
	// Elements of a set that have become equal would be lost, and so would the set if they differ in type.
	if edited.LengthInt() != len(children) || edited.Type().IsSetType() != p.value.Type().IsSetType() {
		return p.value
	}
	return edited
}

// editTargets returns the value with each place that a path ends at replaced.
func (p place) editTargets(change func(place) cty.Value) cty.Value {
	if len(p.active) > 0 {
		return change(p)
	}
	return p.edit(func(child place) cty.Value { return child.editTargets(change) })
}

// editAttributes returns the value with each whole attribute replaced, and each part that is left to the provider.
func (p place) editAttributes(change func(place) cty.Value) cty.Value {
	if p.unset || p.isAttribute() {
		return change(p)
	}
	return p.edit(func(child place) cty.Value { return child.editAttributes(change) })
}

// unknown returns the place's value as one that is not known yet.
func (p place) unknown() cty.Value {
	switch {
	case !p.value.IsKnown():
		return p.value
	case p.shape.IsField():
		return cty.UnknownVal(p.shape.Type)
	default:
		return cty.UnknownVal(p.value.Type())
	}
}
