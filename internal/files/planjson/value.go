package planjson

import (
	"encoding/json"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/values"
)

// Value gives decoded JSON the type that it implies.
func Value(raw any) cty.Value { return decode(raw, nil, cty.DynamicPseudoType) }

// decode joins a value with the marks of its unknowns. A part that does not
// fit the type keeps the type that its JSON implies.
func decode(raw, unknown any, t cty.Type) cty.Value {
	if unknown == true {
		return cty.UnknownVal(t)
	}
	switch raw := raw.(type) {
	case map[string]any:
		marks, _ := unknown.(map[string]any)
		return decodeKeyed(raw, marks, t)
	case []any:
		marks, _ := unknown.([]any)
		return decodeSequence(raw, marks, t)
	case string:
		return asType(cty.StringVal(raw), t)
	case bool:
		return asType(cty.BoolVal(raw), t)
	case json.Number:
		return asType(number(raw), t)
	default:
		return cty.NullVal(t)
	}
}

func number(text json.Number) cty.Value {
	if small, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return cty.NumberIntVal(small)
	}
	// Printing a number with a huge exponent would take gigabytes.
	const mostBits = 4096
	if parsed, err := cty.ParseNumberVal(string(text)); err == nil && len(text) < mostBits {
		if exponent := parsed.AsBigFloat().MantExp(nil); -mostBits < exponent && exponent < mostBits {
			return parsed
		}
	}
	return cty.StringVal(string(text))
}

func asType(v cty.Value, t cty.Type) cty.Value {
	if v.Type() == t || !t.IsPrimitiveType() {
		return v
	}
	if t == cty.Number && v.Type() == cty.String {
		return number(json.Number(v.AsString()))
	}
	if converted, err := convert.Convert(v, t); err == nil {
		return converted
	}
	return v
}

func decodeKeyed(raw, marks map[string]any, t cty.Type) cty.Value {
	entries := make(map[string]cty.Value, len(raw))
	if t.IsObjectType() {
		for name, inner := range t.AttributeTypes() {
			entries[name] = decode(raw[name], marks[name], inner)
		}
		return cty.ObjectVal(entries)
	}
	inner := cty.DynamicPseudoType
	if t.IsMapType() {
		inner = t.ElementType()
	}
	for key, element := range raw {
		entries[key] = decode(element, marks[key], inner)
	}
	for key, mark := range marks {
		if mark == true {
			entries[key] = cty.UnknownVal(inner)
		}
	}
	return values.KeyedLike(cty.NullVal(t), entries)
}

func decodeSequence(raw, marks []any, t cty.Type) cty.Value {
	elements := make([]cty.Value, max(len(raw), len(marks)))
	for i := range elements {
		inner := cty.DynamicPseudoType
		if t.IsListType() || t.IsSetType() {
			inner = t.ElementType()
		} else if t.IsTupleType() && i < t.Length() {
			inner = t.TupleElementType(i)
		}
		elements[i] = decode(elementAt(raw, i), elementAt(marks, i), inner)
	}
	return values.SequenceLike(cty.NullVal(t), elements)
}

func elementAt(elements []any, i int) any {
	if i < len(elements) {
		return elements[i]
	}
	return nil
}

// decodePath ends a path at a set, whose elements the JSON cannot name.
func decodePath(steps []any, t cty.Type) cty.Path {
	var path cty.Path
	for _, raw := range steps {
		key := Value(raw)
		if t.IsSetType() || key.IsNull() || key.Type() != cty.String && key.Type() != cty.Number {
			break
		}
		var step cty.PathStep
		step, t = stepInto(t, key)
		path = append(path, step)
	}
	return path
}

func stepInto(t cty.Type, key cty.Value) (cty.PathStep, cty.Type) {
	switch {
	case t.IsCollectionType():
		return cty.IndexStep{Key: key}, t.ElementType()
	case key.Type() != cty.String:
		return cty.IndexStep{Key: key}, cty.DynamicPseudoType
	case t.IsObjectType() && t.HasAttribute(key.AsString()):
		return cty.GetAttrStep{Name: key.AsString()}, t.AttributeType(key.AsString())
	default:
		return cty.GetAttrStep{Name: key.AsString()}, cty.DynamicPseudoType
	}
}
