package schema

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// A Shape is what may stand at one place in a configuration. It lets a walk go
// through blocks, nested attributes and plain types alike.
type Shape struct {
	// Field is the innermost field at or above the place, and nil at the root.
	Field *Field
	Type  cty.Type
	// Object is set where the place holds an object with a schema of its own.
	Object *Object
	// Secret is set at and below a sensitive or write-only field.
	Secret bool

	whole bool // the place is Field itself, not a part of it
}

// Shape returns the shape of the object as a root.
func (o *Object) Shape() Shape { return Shape{Type: o.Type, Object: o} }

// IsField reports whether the place is a whole field, not a part of one.
func (s Shape) IsField() bool { return s.whole }

// IsBlock reports whether the place is a block type or one block of it.
func (s Shape) IsBlock() bool { return s.Field != nil && s.Field.Block }

func (s Shape) nests(nestings ...Nesting) bool {
	return s.whole && slices.Contains(nestings, s.Field.Nesting)
}

// IsSequence reports whether the place holds a list or a set.
func (s Shape) IsSequence() bool {
	return s.nests(List, Set) || s.Type.IsListType() || s.Type.IsSetType()
}

// IsMap reports whether the place holds values under keys of the user's choice.
func (s Shape) IsMap() bool { return s.nests(Map) || s.Type.IsMapType() }

// IsDynamic reports whether the place takes a value of any type.
func (s Shape) IsDynamic() bool { return s.Type == cty.DynamicPseudoType && !s.IsBlock() }

// Names lists an object's attributes in order, and nothing for other shapes.
func (s Shape) Names() []string {
	if !s.Type.IsObjectType() {
		return nil
	}
	return slices.Sorted(maps.Keys(s.Type.AttributeTypes()))
}

// Key returns the shape under an attribute name or a map key. Where the schema
// has no such place, the shape is dynamic.
func (s Shape) Key(name string) Shape {
	switch {
	case s.Object != nil && s.Object.Field(name) != nil:
		field := s.Object.Field(name)
		inner := Shape{Field: field, Type: field.Type, Secret: s.Secret || field.Secret(), whole: true}
		if field.HoldsOne() {
			inner.Object = field.Nested
		}
		return inner
	case s.Type.IsObjectType() && s.Type.HasAttribute(name):
		return s.part(s.Type.AttributeType(name))
	default:
		return s.Index(0)
	}
}

// Index returns the shape of a collection's or a tuple's element.
func (s Shape) Index(i int) Shape {
	switch {
	case s.nests(List, Set, Map):
		inner := s.part(s.Field.Nested.Type)
		inner.Object = s.Field.Nested
		return inner
	case s.Type.IsCollectionType():
		return s.part(s.Type.ElementType())
	case s.Type.IsTupleType() && i < s.Type.Length():
		return s.part(s.Type.TupleElementType(i))
	default:
		return s.part(cty.DynamicPseudoType)
	}
}

// Step returns the shape under one step of a path.
func (s Shape) Step(step cty.PathStep) Shape {
	switch key := values.KeyOf(step); {
	case values.Opaque(key) || s.Type.IsSetType():
		return s.Index(0)
	case key.Type() == cty.String:
		return s.Key(key.AsString())
	case key.Type() == cty.Number:
		position, _ := key.AsBigFloat().Int64()
		return s.Index(max(0, int(position)))
	default:
		return s.Index(0)
	}
}

// At returns the shape at a path.
func (s Shape) At(path cty.Path) Shape {
	for _, step := range path {
		s = s.Step(step)
	}
	return s
}

func (s Shape) part(t cty.Type) Shape { return Shape{Field: s.Field, Type: t, Secret: s.Secret} }

// Hidden reports whether a value of this shape may hold something secret.
func (s Shape) Hidden() bool { return s.Secret || s.Field != nil && s.Field.Contains((*Field).Secret) }

// Secrets lists the strings in value that stand at secret places.
func (s Shape) Secrets(value cty.Value) []string {
	switch {
	case value.IsNull() || !value.IsKnown():
		return nil
	case value.Type() == cty.String && s.Secret:
		return []string{value.AsString()}
	case !value.CanIterateElements():
		return nil
	}
	keyed := value.Type().IsObjectType() || value.Type().IsMapType()
	var secrets []string
	for key, element := range value.Elements() {
		inner := s.Index(0)
		if keyed {
			inner = s.Key(key.AsString())
		}
		secrets = append(secrets, inner.Secrets(element)...)
	}
	return secrets
}
