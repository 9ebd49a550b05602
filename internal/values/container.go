package values

import "github.com/zclconf/go-cty/cty"

// IsContainer reports whether there are elements or attributes to look at inside v.
func IsContainer(v cty.Value) bool { return !Opaque(v) && v.CanIterateElements() }

// HasKeys reports whether v is an object or a map.
func HasKeys(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

// SameKind reports whether both values have keys, or both have a sequence of elements.
func SameKind(a, b cty.Value) bool {
	return IsContainer(a) && IsContainer(b) && HasKeys(a) == HasKeys(b)
}

// KeyedLike returns a map or an object, as the original is. Inside a dynamic value,
// entries may have come to differ in type, which only an object can hold.
func KeyedLike(original cty.Value, entries map[string]cty.Value) cty.Value {
	switch t := original.Type(); {
	case t.IsMapType() && len(entries) == 0:
		return cty.MapValEmpty(t.ElementType())
	case t.IsMapType() && cty.CanMapVal(entries):
		return cty.MapVal(entries)
	default:
		return cty.ObjectVal(entries)
	}
}

// SequenceLike returns a set, a list or a tuple, as the original is. Elements that differ
// in type give a tuple. Equal elements of a set become one.
func SequenceLike(original cty.Value, elements []cty.Value) cty.Value {
	switch t := original.Type(); {
	case t.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(t.ElementType())
	case t.IsListType() && len(elements) == 0:
		return cty.ListValEmpty(t.ElementType())
	case t.IsSetType() && cty.CanSetVal(elements):
		return cty.SetVal(elements)
	case t.IsListType() && cty.CanListVal(elements):
		return cty.ListVal(elements)
	default:
		return cty.TupleVal(elements)
	}
}

// MapElements rebuilds a container with each element changed.
func MapElements(container cty.Value, change func(key, element cty.Value) cty.Value) cty.Value {
	if HasKeys(container) {
		entries := make(map[string]cty.Value, container.LengthInt())
		for key, element := range container.Elements() {
			entries[key.AsString()] = change(key, element)
		}
		return KeyedLike(container, entries)
	}
	var elements []cty.Value
	for key, element := range container.Elements() {
		elements = append(elements, change(key, element))
	}
	return SequenceLike(container, elements)
}
