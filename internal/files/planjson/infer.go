package planjson

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// A sample gathers what stands at one place in all the values of a resource type. JSON does
// not tell a set from a list, so all are lists. An object in a list is taken for a block,
// and any other for a map if its values are primitives of one type.
type sample struct {
	text, number, boolean bool
	keys                  map[string]*sample
	element               *sample
}

func (s *sample) key(name string) *sample {
	if s.keys[name] == nil {
		s.keys[name] = &sample{}
	}
	return s.keys[name]
}

// add takes a value, or the marks of its unknowns, which give only its form.
func (s *sample) add(raw any, isMarks bool) {
	switch raw := raw.(type) {
	case string:
		s.text = true
	case json.Number:
		s.number = true
	case bool:
		s.boolean = s.boolean || !isMarks
	case map[string]any:
		if s.keys == nil {
			s.keys = map[string]*sample{}
		}
		for name, inner := range raw {
			s.key(name).add(inner, isMarks)
		}
	case []any:
		if s.element == nil {
			s.element = &sample{}
		}
		for _, inner := range raw {
			s.element.add(inner, isMarks)
		}
	}
}

func (s *sample) object() *schema.Object {
	fields := make([]*schema.Field, 0, len(s.keys))
	for name, inner := range s.keys {
		field := &schema.Field{Name: name, Type: inner.plainType(), Optional: true}
		if inner.forms() == 1 && inner.element != nil && inner.element.forms() == 1 && inner.element.keys != nil {
			if nested := inner.element.object(); !nested.Type.HasDynamicTypes() {
				field.Nesting, field.Nested, field.Block = schema.List, nested, true
			}
		}
		fields = append(fields, field)
	}
	return schema.NewObject(fields...)
}

// forms counts the kinds of JSON value that were seen, apart from null.
func (s *sample) forms() (count int) {
	for _, seen := range []bool{s.text, s.number, s.boolean, s.keys != nil, s.element != nil} {
		if seen {
			count++
		}
	}
	return count
}

func (s *sample) plainType() cty.Type {
	switch {
	case s.forms() > 1:
		return cty.DynamicPseudoType
	case s.number:
		return cty.Number
	case s.boolean:
		return cty.Bool
	case s.element != nil:
		if element := s.element.plainType(); element.IsPrimitiveType() {
			return cty.List(element)
		}
		return cty.DynamicPseudoType
	case s.keys != nil:
		return s.mapType()
	default:
		return cty.String
	}
}

func (s *sample) mapType() cty.Type {
	var all sample
	for _, inner := range s.keys {
		if inner.keys != nil || inner.element != nil {
			return cty.DynamicPseudoType
		}
		all.text, all.number, all.boolean = all.text || inner.text, all.number || inner.number, all.boolean ||
			inner.boolean
	}
	if all.forms() > 1 {
		return cty.DynamicPseudoType
	}
	return cty.Map(all.plainType())
}
