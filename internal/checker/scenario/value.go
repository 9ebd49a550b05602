package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/redact"
)

// Kind is the sort of literal that a Value is.
type Kind int

// The kinds. The zero Value is null.
const (
	Null Kind = iota
	String
	Number
	Bool
	// Sequence stands for a list, a set, a tuple or repeated blocks.
	Sequence
	// Mapping stands for an object, a map or a block's body.
	Mapping
)

// A Value is a literal as a user writes it, before a schema gives it a type.
// Values share their parts, so none is ever changed in place.
type Value struct {
	Kind Kind
	// Text is a string's content, or the spelling of a number or a bool.
	Text   string
	Items  []Value
	Fields map[string]Value

	// Unknown makes the value unknown in the first plan.
	Unknown bool
	// Secret marks a primitive that came from the user and may not be written out.
	Secret bool
}

// Text returns a string.
func Text(s string) Value { return Value{Kind: String, Text: s} }

// Num returns the number with that spelling.
func Num(spelling string) Value { return Value{Kind: Number, Text: spelling} }

// Boolean returns a bool.
func Boolean(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// List returns a sequence.
func List(items ...Value) Value { return Value{Kind: Sequence, Items: items} }

// Object returns a mapping.
func Object(fields map[string]Value) Value { return Value{Kind: Mapping, Fields: fields} }

// IsPrimitive reports whether v is a string, a number or a bool.
func (v Value) IsPrimitive() bool { return v.Kind == String || v.Kind == Number || v.Kind == Bool }

// Keys returns a mapping's keys in order.
func (v Value) Keys() []string { return slices.Sorted(maps.Keys(v.Fields)) }

// Equal compares content and unknown marks.
func (v Value) Equal(other Value) bool {
	return v.Kind == other.Kind && v.Text == other.Text && v.Unknown == other.Unknown &&
		slices.EqualFunc(v.Items, other.Items, Value.Equal) && maps.EqualFunc(v.Fields, other.Fields, Value.Equal)
}

// Walk visits v and everything in it, parents first, in a fixed order.
func (v Value) Walk(visit func(Path, Value)) { v.walk(nil, visit) }

func (v Value) walk(path Path, visit func(Path, Value)) {
	visit(path, v)
	for i, item := range v.Items {
		item.walk(path.Index(i), visit)
	}
	for _, key := range v.Keys() {
		v.Fields[key].walk(path.Key(key), visit)
	}
}

// Transform returns v with change applied to each of its parts, children first.
func (v Value) Transform(change func(Path, Value) Value) Value { return v.transform(nil, change) }

func (v Value) transform(path Path, change func(Path, Value) Value) Value {
	v.Items, v.Fields = slices.Clone(v.Items), maps.Clone(v.Fields)
	for i, item := range v.Items {
		v.Items[i] = item.transform(path.Index(i), change)
	}
	for _, key := range v.Keys() {
		v.Fields[key] = v.Fields[key].transform(path.Key(key), change)
	}
	return change(path, v)
}

// Known returns v without unknown marks.
func (v Value) Known() Value {
	return v.Transform(func(_ Path, part Value) Value {
		part.Unknown = false
		return part
	})
}

// Where lists the places in v at which match holds.
func (v Value) Where(match func(Value) bool) []Path {
	var paths []Path
	v.Walk(func(path Path, part Value) {
		if match(part) {
			paths = append(paths, path)
		}
	})
	return paths
}

// Unknowns lists the paths that are unknown in the first plan.
func (v Value) Unknowns() []Path { return v.Where(func(part Value) bool { return part.Unknown }) }

// FromCty returns the literal for a known value. Parts that carry any mark
// become secret.
func FromCty(value cty.Value) Value {
	value, marks := value.Unmark()
	var v Value
	switch t := value.Type(); {
	case value.IsNull() || !value.IsKnown():
	case t == cty.String:
		v = Text(value.AsString())
	case t == cty.Number:
		v = Num(value.AsBigFloat().Text('f', -1))
	case t == cty.Bool:
		v = Boolean(value.True())
	case t.IsObjectType() || t.IsMapType():
		v = Object(map[string]Value{})
		for key, element := range value.Elements() {
			v.Fields[key.AsString()] = FromCty(element)
		}
	default:
		v = List()
		for _, element := range value.Elements() {
			v.Items = append(v.Items, FromCty(element))
		}
	}
	if len(marks) == 0 {
		return v
	}
	return v.Transform(func(_ Path, part Value) Value {
		part.Secret = part.IsPrimitive()
		return part
	})
}

// String spells the value as HCL on one line, without its secrets.
func (v Value) String() string {
	var parts []string
	switch {
	case v.Secret:
		return redact.Placeholder
	case v.Kind == Null:
		return "null"
	case v.Kind == String:
		return Quote(v.Text)
	case v.Kind == Sequence:
		for _, item := range v.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind == Mapping && len(v.Fields) == 0:
		return "{}"
	case v.Kind == Mapping:
		for _, key := range v.Keys() {
			parts = append(parts, QuoteKey(key)+" = "+v.Fields[key].String())
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	default:
		return v.Text
	}
}
