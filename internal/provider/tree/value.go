// Package tree holds the one representation that Terraform values and
// Kubernetes JSON share, so that they can be compared and mixed.
//
// It reads and writes Terraform's encodings itself, in time linear in their
// size. tftypes checks a whole subtree again at every level of nesting, which
// dominates a plan of many deep manifests.
package tree

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A Kind is the JSON type of a value, or Unknown.
type Kind uint8

// The kinds. Object stands for Terraform's objects and maps, and List for its
// tuples, lists and sets.
const (
	Null Kind = iota
	Unknown
	String
	Number
	Bool
	Object
	List
)

// A Value is immutable. The zero Value is null, and every accessor gives a zero
// result on a value of another kind, so lookups chain.
type Value struct {
	kind   Kind
	text   string
	fields Fields
	items  []Value
	// typ is the Terraform type, or nil where the content implies it.
	typ tftypes.Type
}

// Fields are the members of an object.
type Fields = map[string]Value

// NewUnknown returns an unknown value of any type.
func NewUnknown() Value { return Value{kind: Unknown} }

// NewString returns a string.
func NewString(text string) Value { return Value{kind: String, text: text} }

// NewBool returns true or false.
func NewBool(truth bool) Value {
	if truth {
		return Value{kind: Bool, text: "true"}
	}
	return Value{kind: Bool, text: "false"}
}

// NewObject returns an object, which takes over the map.
func NewObject(fields Fields) Value { return Value{kind: Object, fields: fields} }

// NewList returns a list, which takes over the slice.
func NewList(items ...Value) Value { return Value{kind: List, items: items} }

// Kind returns the value's kind.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether the value is null, as a missing field also is.
func (v Value) IsNull() bool { return v.kind == Null }

// IsScalar reports whether the value is a string, a number or a bool.
func (v Value) IsScalar() bool { return v.kind == String || v.kind == Number || v.kind == Bool }

// IsTrue reports whether the value is the bool true.
func (v Value) IsTrue() bool { return v.kind == Bool && v.text == "true" }

// Text returns a scalar as Terraform would convert it to a string.
func (v Value) Text() string { return v.text }

// Fields returns an object's members, which the caller must not change.
func (v Value) Fields() Fields { return v.fields }

// Names returns the names of an object's members, sorted.
func (v Value) Names() []string {
	if len(v.fields) == 0 {
		return nil
	}
	// slices.Sorted would allocate several times, and this runs for every object of a manifest.
	names := make([]string, 0, len(v.fields))
	for name := range v.fields {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Items returns a list's items, which the caller must not change.
func (v Value) Items() []Value { return v.items }

// Item returns one item of a list, or null.
func (v Value) Item(index int) Value {
	if index < 0 || index >= len(v.items) {
		return Value{}
	}
	return v.items[index]
}

// Has reports whether an object has a member, even a null one.
func (v Value) Has(name string) bool {
	_, ok := v.fields[name]
	return ok
}

// Get follows names through nested objects. What lies inside an unknown value
// is unknown, and what is missing is null.
func (v Value) Get(names ...string) Value {
	for _, name := range names {
		if v.kind == Unknown {
			return NewUnknown()
		}
		v = v.fields[name]
	}
	return v
}

// IsWhollyKnown reports whether no part of the value is unknown.
func (v Value) IsWhollyKnown() bool {
	for _, field := range v.fields {
		if !field.IsWhollyKnown() {
			return false
		}
	}
	return v.kind != Unknown && !slices.ContainsFunc(v.items, func(item Value) bool { return !item.IsWhollyKnown() })
}

// Equal compares content and ignores Terraform types. An unknown value equals
// nothing.
func (v Value) Equal(other Value) bool {
	return v.kind == other.kind && v.kind != Unknown && v.text == other.text &&
		maps.EqualFunc(v.fields, other.fields, Value.Equal) &&
		slices.EqualFunc(v.items, other.items, Value.Equal)
}

// AsNull returns a null that can take the value's place in a map or a list.
func (v Value) AsNull() Value { return Value{typ: v.terraformType()} }

// WithFields returns an object of these members. It stays a Terraform map if v
// is one and the members fit.
func (v Value) WithFields(fields Fields) Value {
	result := NewObject(fields)
	if typ, ok := v.typ.(tftypes.Map); ok && allOfType(typ.ElementType, maps.Values(fields)) {
		result.typ = typ
	}
	return result
}

// WithItems returns a list of these items. It stays a Terraform list if v is
// one and the items fit.
func (v Value) WithItems(items []Value) Value {
	result := NewList(items...)
	if typ, ok := v.typ.(tftypes.List); ok && allOfType(typ.ElementType, slices.Values(items)) {
		result.typ = typ
	}
	return result
}

// With returns the object with one member set.
func (v Value) With(name string, member Value) Value {
	fields := make(Fields, len(v.fields)+1)
	maps.Copy(fields, v.fields)
	fields[name] = member
	return v.WithFields(fields)
}

// Without returns the object less some members.
func (v Value) Without(names ...string) Value {
	if !slices.ContainsFunc(names, v.Has) {
		return v
	}
	fields := maps.Clone(v.fields)
	for _, name := range names {
		delete(fields, name)
	}
	return v.WithFields(fields)
}

// WithoutNulls returns the value less every null member, at any depth.
func (v Value) WithoutNulls() Value {
	switch v.kind {
	case Object:
		fields := make(Fields, len(v.fields))
		for name, field := range v.fields {
			if !field.IsNull() {
				fields[name] = field.WithoutNulls()
			}
		}
		return NewObject(fields)
	case List:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.WithoutNulls()
		}
		return NewList(items...)
	default:
		return v
	}
}
