package values

import "github.com/zclconf/go-cty/cty"

// Follow returns the value at a path, or null and false. Anything may be inside
// an unknown. An element of a set is its own key.
func Follow(value cty.Value, path cty.Path) (cty.Value, bool) {
	for _, step := range path {
		if !value.IsKnown() {
			return cty.DynamicVal, true
		}
		if key := KeyOf(step); value.Type().IsSetType() && !value.IsNull() && holdsElement(value, key) {
			value = key
			continue
		}
		var ok bool
		if value, ok = Child(value, KeyOf(step)); !ok {
			return value, false
		}
	}
	return value, true
}

func holdsElement(set, element cty.Value) bool {
	return element.Type().Equals(set.Type().ElementType()) && set.HasElement(element).RawEquals(cty.True)
}

// KeyOf returns the name or the index of a step.
func KeyOf(step cty.PathStep) cty.Value {
	if index, ok := step.(cty.IndexStep); ok {
		return index.Key
	}
	return cty.StringVal(step.(cty.GetAttrStep).Name)
}

// At is Follow for a caller to whom a missing part is as good as null.
func At(value cty.Value, path cty.Path) cty.Value {
	found, _ := Follow(value, path)
	return found
}

// Within reports whether a path is another, or leads further into it. An attribute
// and a key of one name count as the same step.
func Within(path, outer cty.Path) bool {
	if len(path) < len(outer) {
		return false
	}
	for i, step := range outer {
		if !KeyOf(step).RawEquals(KeyOf(path[i])) {
			return false
		}
	}
	return true
}

// Overlap reports whether one of two paths lies within the other.
func Overlap(a, b cty.Path) bool { return Within(a, b) || Within(b, a) }
