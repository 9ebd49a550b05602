package tree

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/text/unicode/norm"
)

// terraformType returns the type that the value came with, or else the one that
// an HCL literal of it would have.
func (v Value) terraformType() tftypes.Type {
	if v.typ != nil {
		return v.typ
	}
	switch v.kind {
	case String:
		return tftypes.String
	case Number:
		return tftypes.Number
	case Bool:
		return tftypes.Bool
	case Object:
		attributes := make(map[string]tftypes.Type, len(v.fields))
		for name, field := range v.fields {
			attributes[name] = field.terraformType()
		}
		return tftypes.Object{AttributeTypes: attributes}
	case List:
		elements := make([]tftypes.Type, len(v.items))
		for i, item := range v.items {
			elements[i] = item.terraformType()
		}
		return tftypes.Tuple{ElementTypes: elements}
	default:
		return tftypes.DynamicPseudoType
	}
}

func allOfType(typ tftypes.Type, values iter.Seq[Value]) bool {
	for value := range values {
		if !value.terraformType().Equal(typ) {
			return false
		}
	}
	return true
}

// kindOf returns the kind of a type's known values. The dynamic type has none,
// and gives Unknown.
func kindOf(typ tftypes.Type) Kind {
	switch typ.(type) {
	case tftypes.Object, tftypes.Map:
		return Object
	case tftypes.Tuple, tftypes.List, tftypes.Set:
		return List
	}
	switch {
	case typ.Is(tftypes.String):
		return String
	case typ.Is(tftypes.Number):
		return Number
	case typ.Is(tftypes.Bool):
		return Bool
	default:
		return Unknown
	}
}

// fieldType returns the type of an object's or a map's member, or nil.
func fieldType(typ tftypes.Type, name string) tftypes.Type {
	switch typ := typ.(type) {
	case tftypes.Object:
		return typ.AttributeTypes[name]
	case tftypes.Map:
		return typ.ElementType
	default:
		return nil
	}
}

// itemType returns the type of a tuple's, list's or set's item, or nil.
func itemType(typ tftypes.Type, index int) tftypes.Type {
	switch typ := typ.(type) {
	case tftypes.Tuple:
		if index < len(typ.ElementTypes) {
			return typ.ElementTypes[index]
		}
	case tftypes.List:
		return typ.ElementType
	case tftypes.Set:
		return typ.ElementType
	}
	return nil
}

// parseType reads a type in Terraform's JSON notation, such as ["list","string"].
func parseType(notation Value) (tftypes.Type, error) {
	switch notation.text {
	case "string":
		return tftypes.String, nil
	case "number":
		return tftypes.Number, nil
	case "bool":
		return tftypes.Bool, nil
	case "dynamic":
		return tftypes.DynamicPseudoType, nil
	}
	argument := notation.Item(1)
	switch notation.Item(0).text {
	case "object":
		attributes := make(map[string]tftypes.Type, len(argument.fields))
		for name, attribute := range argument.fields {
			typ, err := parseType(attribute)
			if err != nil {
				return nil, err
			}
			attributes[name] = typ
		}
		return tftypes.Object{AttributeTypes: attributes}, nil
	case "tuple":
		elements := make([]tftypes.Type, len(argument.items))
		for i, element := range argument.items {
			typ, err := parseType(element)
			if err != nil {
				return nil, err
			}
			elements[i] = typ
		}
		return tftypes.Tuple{ElementTypes: elements}, nil
	case "map":
		element, err := parseType(argument)
		return tftypes.Map{ElementType: element}, err
	case "list":
		element, err := parseType(argument)
		return tftypes.List{ElementType: element}, err
	case "set":
		element, err := parseType(argument)
		return tftypes.Set{ElementType: element}, err
	default:
		return nil, fmt.Errorf("%s is not a Terraform type", notation)
	}
}

// appendType writes a type in Terraform's JSON notation.
func appendType(out []byte, typ tftypes.Type) []byte {
	switch typ := typ.(type) {
	case tftypes.Object:
		out = append(out, `["object",{`...)
		for i, name := range slices.Sorted(maps.Keys(typ.AttributeTypes)) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendType(append(appendQuoted(out, name), ':'), typ.AttributeTypes[name])
		}
		return append(out, "}]"...)
	case tftypes.Tuple:
		out = append(out, `["tuple",[`...)
		for i, element := range typ.ElementTypes {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendType(out, element)
		}
		return append(out, "]]"...)
	case tftypes.Map:
		return append(appendType(append(out, `["map",`...), typ.ElementType), ']')
	case tftypes.List:
		return append(appendType(append(out, `["list",`...), typ.ElementType), ']')
	case tftypes.Set:
		return append(appendType(append(out, `["set",`...), typ.ElementType), ']')
	}
	switch kindOf(typ) {
	case String:
		return append(out, `"string"`...)
	case Number:
		return append(out, `"number"`...)
	case Bool:
		return append(out, `"bool"`...)
	default:
		return append(out, `"dynamic"`...)
	}
}

// Normalized returns JSON as Terraform would hold it: with every string and
// name in Unicode's composed form.
func (v Value) Normalized() Value {
	switch v.kind {
	case String:
		return NewString(norm.NFC.String(v.text))
	case Object:
		fields := make(Fields, len(v.fields))
		for name, field := range v.fields {
			fields[norm.NFC.String(name)] = field.Normalized()
		}
		return NewObject(fields)
	case List:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.Normalized()
		}
		return NewList(items...)
	default:
		return v
	}
}

// IsCollection reports whether Terraform holds the value as a map, a list or a
// set, whose members must all be of one type.
func (v Value) IsCollection() bool {
	switch v.typ.(type) {
	case tftypes.Map, tftypes.List, tftypes.Set:
		return true
	default:
		return false
	}
}
