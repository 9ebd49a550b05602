package values

import "github.com/zclconf/go-cty/cty"

// IsBlank reports whether a value is null, "" or a collection with nothing in it. These
// say nothing, and the legacy SDK does not tell them apart. [""] and [{}] are not
// blank: an element or a block can have a meaning just by being there.
func IsBlank(v cty.Value) bool {
	return v.IsKnown() && (v.IsNull() || v.RawEquals(cty.StringVal("")) || v.CanIterateElements() && v.LengthInt() == 0)
}

// IsEmpty reports whether a value is blank, 0 or false: what a provider holds for an
// argument that it was not given. A 0 or a false that the user wrote does have a
// meaning, so ask IsBlank about a configured value.
func IsEmpty(v cty.Value) bool { return IsBlank(v) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False) }
