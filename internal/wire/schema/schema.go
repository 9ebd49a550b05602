// Package schema describes a resource type, the same for both protocols.
package schema

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A Resource is the schema of one resource type.
type Resource struct {
	Name    string
	Version int64
	*Object
}

// An Object is a resource's body, a block's body, or a nested attribute's element.
type Object struct {
	// Fields is sorted by name.
	Fields []*Field
	Type   cty.Type
}

// Nesting says how many objects a field holds, and in what.
type Nesting int

// The nestings. A field of a plain type is Flat.
const (
	Flat Nesting = iota
	Single
	List
	Set
	Map
	// Group is like Single, but is never null.
	Group
)

// A Field is an attribute or a block type.
type Field struct {
	Name        string
	Description string
	Type        cty.Type

	Required, Optional, Computed bool
	Sensitive, WriteOnly         bool

	// Nested is nil exactly if Nesting is Flat.
	Nesting Nesting
	Nested  *Object

	Block bool
	// MaxItems is 0 for no limit.
	MinItems, MaxItems int
}

// NewObject sorts the fields and derives the types of the nested ones.
func NewObject(fields ...*Field) *Object {
	slices.SortFunc(fields, func(a, b *Field) int { return cmp.Compare(a.Name, b.Name) })
	types := make(map[string]cty.Type, len(fields))
	for _, field := range fields {
		if field.Nested != nil {
			field.Type = field.nestedType()
		}
		types[field.Name] = field.Type
	}
	return &Object{Fields: fields, Type: cty.Object(types)}
}

func (f *Field) nestedType() cty.Type {
	element := f.Nested.Type
	switch {
	case f.Nesting == Single || f.Nesting == Group:
		return element
	case f.Nesting == Set:
		return cty.Set(element)
	case f.Block && element.HasDynamicTypes():
		// Such blocks may differ in type, so they travel as a tuple or an object.
		return cty.DynamicPseudoType
	case f.Nesting == List:
		return cty.List(element)
	default:
		return cty.Map(element)
	}
}

// Field returns the field of that name, or nil.
func (o *Object) Field(name string) *Field {
	i, found := slices.BinarySearchFunc(o.Fields, name, func(f *Field, name string) int { return cmp.Compare(f.Name, name) })
	if !found {
		return nil
	}
	return o.Fields[i]
}

// Empty returns the value of a body with nothing in it.
func (o *Object) Empty() cty.Value {
	values := make(map[string]cty.Value, len(o.Fields))
	for _, field := range o.Fields {
		values[field.Name] = field.Empty()
	}
	return cty.ObjectVal(values)
}

// Empty returns the field's value when a configuration leaves it out.
func (f *Field) Empty() cty.Value {
	dynamic := f.Type == cty.DynamicPseudoType
	switch {
	case !f.Block || f.Nesting == Single:
		return cty.NullVal(f.Type)
	case f.Nesting == Group:
		return f.Nested.Empty()
	case f.Nesting == Set:
		return cty.SetValEmpty(f.Nested.Type)
	case f.Nesting == List && dynamic:
		return cty.EmptyTupleVal
	case f.Nesting == List:
		return cty.ListValEmpty(f.Nested.Type)
	case dynamic:
		return cty.EmptyObjectVal
	default:
		return cty.MapValEmpty(f.Nested.Type)
	}
}

// Configurable reports whether a configuration may set the field.
func (f *Field) Configurable() bool { return f.Block || f.Required || f.Optional }

// Needed reports whether a configuration must set the field.
func (f *Field) Needed() bool { return f.Required || f.MinItems > 0 }

// Secret reports whether the field's value must never be shown.
func (f *Field) Secret() bool { return f.Sensitive || f.WriteOnly }

// HoldsOne reports whether the field's value is a nested object itself, rather
// than a collection of them.
func (f *Field) HoldsOne() bool { return f.Nesting == Single || f.Nesting == Group }

// Contains reports whether match holds for the field or for any field below it.
func (f *Field) Contains(match func(*Field) bool) bool {
	return match(f) || f.Nested != nil && slices.ContainsFunc(f.Nested.Fields, func(inner *Field) bool { return inner.Contains(match) })
}
