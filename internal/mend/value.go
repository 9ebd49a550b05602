package mend

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

func isSet(v cty.Value) bool { return !values.Opaque(v) }

func isContainer(v cty.Value) bool { return isSet(v) && v.CanIterateElements() }

func hasKeys(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

// sameKind reports whether both values have keys, or both have a sequence of elements.
func sameKind(a, b cty.Value) bool {
	return isContainer(a) && isContainer(b) && hasKeys(a) == hasKeys(b)
}

// sameOutline reports whether two containers have the same length and keys.
func sameOutline(a, b cty.Value) bool {
	if !sameKind(a, b) || a.LengthInt() != b.LengthInt() {
		return false
	}
	if hasKeys(a) {
		for key := range a.Elements() {
			if !hasEntry(b, key.AsString()) {
				return false
			}
		}
	}
	return true
}

func hasEntry(v cty.Value, key string) bool {
	_, found := values.Child(v, cty.StringVal(key))
	return found
}

// entry returns what an object or a map holds under a key, or absent.
func entry(v cty.Value, key string) cty.Value {
	if !hasKeys(v) {
		return absent
	}
	if found, ok := values.Child(v, cty.StringVal(key)); ok {
		return found
	}
	return absent
}

// keyedLike returns a map or an object, as the original is. Inside a dynamic value,
// entries may have come to differ in type, which only an object can hold.
func keyedLike(original cty.Value, entries map[string]cty.Value) cty.Value {
	if original.Type().IsMapType() && len(entries) > 0 && cty.CanMapVal(entries) {
		return cty.MapVal(entries)
	}
	return cty.ObjectVal(entries)
}

// sequenceLike is keyedLike for one or more elements. If elements of a set have become
// equal, it returns the original, so that none is lost.
func sequenceLike(original cty.Value, elements []cty.Value) cty.Value {
	switch t := original.Type(); {
	case t.IsSetType():
		if !cty.CanSetVal(elements) {
			return original
		}
		if set := cty.SetVal(elements); set.LengthInt() == len(elements) {
			return set
		}
		return original
	case t.IsListType() && cty.CanListVal(elements):
		return cty.ListVal(elements)
	default:
		return cty.TupleVal(elements)
	}
}

// isBlank reports whether a value is null, "" or an empty collection, which the
// legacy SDK does not tell apart.
func isBlank(v cty.Value) bool {
	return v.IsKnown() && (v.IsNull() || v.RawEquals(cty.StringVal("")) || v.CanIterateElements() && v.LengthInt() == 0)
}

// isZero reports whether a value is blank, 0 or false.
func isZero(v cty.Value) bool { return isBlank(v) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False) }

// keeps reports whether a later value keeps all that an earlier one knows.
func keeps(earlier, later cty.Value) bool {
	wrap := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"v": v}) }
	holder := schema.NewObject(&schema.Field{Name: "v", Type: cty.DynamicPseudoType})
	if earlier.IsNull() {
		return later.IsNull()
	}
	return len(contract.CheckCompatible(holder, wrap(earlier), wrap(later))) == 0
}

// conforms reports whether a value can be sent as an object of a schema.
func conforms(object *schema.Object, v cty.Value) bool {
	return len(v.Type().TestConformance(object.Type)) == 0
}
