// Package values looks into cty values without panicking on null, unknown or missing parts.
// It says once what is empty, which elements belong together, and where two values differ.
// A path is always a cty.Path.
package values

import "github.com/zclconf/go-cty/cty"

// Opaque reports whether there is nothing to look at inside v.
func Opaque(v cty.Value) bool { return v.IsNull() || !v.IsKnown() }

// Equal reports whether two values are certainly the same.
func Equal(a, b cty.Value) bool {
	same := a.Equals(b)
	return same.IsKnown() && same.True()
}

// Identical is like Equal, but lets an unknown match an unknown whatever either
// promises.
func Identical(a, b cty.Value) bool {
	if a.IsWhollyKnown() || b.IsWhollyKnown() {
		return a.RawEquals(b) || a.IsNull() && b.IsNull()
	}
	return unrefined(a).RawEquals(unrefined(b))
}

func unrefined(v cty.Value) cty.Value {
	// The callback returns no error.
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if !part.IsKnown() {
			return cty.UnknownVal(part.Type()), nil
		}
		return part, nil
	})
	return v
}

// Child returns an attribute, a map's value or a list's element, if v has it.
func Child(v, key cty.Value) (cty.Value, bool) {
	switch t := v.Type(); {
	case Opaque(v):
	case t.IsObjectType():
		if key.Type() == cty.String && !Opaque(key) && t.HasAttribute(key.AsString()) {
			return v.GetAttr(key.AsString()), true
		}
	case t.IsMapType() || t.IsListType() || t.IsTupleType():
		if v.HasIndex(key).RawEquals(cty.True) {
			return v.Index(key), true
		}
	}
	return cty.NullVal(cty.DynamicPseudoType), false
}

// Attribute returns an object's attribute, or null if there is no object.
func Attribute(object cty.Value, name string) cty.Value {
	value, _ := Child(object, cty.StringVal(name))
	return value
}

// SameKeys reports whether two known containers have the same length and keys.
func SameKeys(a, b cty.Value) bool {
	if !a.CanIterateElements() || !b.CanIterateElements() || a.LengthInt() != b.LengthInt() {
		return false
	}
	for key := range a.Elements() {
		if _, ok := Child(b, key); !ok {
			return false
		}
	}
	return true
}

// Text returns a string's content, and nothing for any other value.
func Text(v cty.Value) string {
	if Opaque(v) || v.Type() != cty.String {
		return ""
	}
	return v.AsString()
}
