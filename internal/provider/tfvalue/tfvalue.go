// Package tfvalue reads Terraform values whose type is known from the
// schema, without reflection.
package tfvalue

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A Value reads as empty wherever it is null, unknown or missing, so a caller
// that cares about the difference asks IsSet or IsKnown first.
type Value struct{ tftypes.Value }

// Of wraps a value.
func Of(v tftypes.Value) Value { return Value{v} }

// IsKnown reports whether the value itself is known; its parts may not be. A
// missing value counts as a known null.
func (v Value) IsKnown() bool { return v.Type() == nil || v.Value.IsKnown() }

// IsSet reports whether the value is known and not null.
func (v Value) IsSet() bool { return v.Type() != nil && v.Value.IsKnown() && !v.IsNull() }

func as[T any](v Value) T {
	var result T
	if v.IsSet() {
		if err := v.As(&result); err != nil {
			panic("a value was read against its schema: " + err.Error())
		}
	}
	return result
}

// Text returns a string.
func (v Value) Text() string { return as[string](v) }

// Bool returns a bool.
func (v Value) Bool() bool { return as[bool](v) }

// Number returns a number as it was given.
func (v Value) Number() *big.Float { return new(as[big.Float](v)) }

// Int returns a whole number.
func (v Value) Int() int64 {
	whole, _ := v.Number().Int64()
	return whole
}

// Fields returns the parts of an object or a map. The caller must not change them.
func (v Value) Fields() map[string]tftypes.Value { return as[map[string]tftypes.Value](v) }

// Get returns one part of an object or a map.
func (v Value) Get(name string) Value { return Value{v.Fields()[name]} }

// Items returns the elements of a list or a set.
func (v Value) Items() []Value {
	elements := as[[]tftypes.Value](v)
	items := make([]Value, len(elements))
	for i, element := range elements {
		items[i] = Value{element}
	}
	return items
}

// Block returns the element of a nested block that may be given once.
func (v Value) Block(name string) Value {
	if elements := as[[]tftypes.Value](v.Get(name)); len(elements) > 0 {
		return Value{elements[0]}
	}
	return Value{}
}

// Texts returns the elements of a list or a set of strings, without the nulls.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		if item.IsSet() {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

// TextMap returns a map of strings.
func (v Value) TextMap() map[string]string {
	texts := map[string]string{}
	for key, value := range v.Fields() {
		texts[key] = Value{value}.Text()
	}
	return texts
}
