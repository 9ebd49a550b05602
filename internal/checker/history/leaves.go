package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A leaf is a primitive somewhere in an object.
type leaf struct {
	path  cty.Path
	value cty.Value
	shape schema.Shape
	// schemaPath is its path without the positions in lists.
	schemaPath string
	// member names the innermost element of a set that it is in, if any, and set that set.
	member, set string
}

// leaves holds the leaves of an object under keys by which they pair with those
// of another. The key of a set's element is made of its configurable values.
type leaves map[string]leaf

func flatten(object *schema.Object, value cty.Value) leaves {
	all := leaves{}
	all.add("", leaf{value: value, shape: object.Shape()})
	return all
}

func (all leaves) add(key string, at leaf) {
	t := at.value.Type()
	if values.Opaque(at.value) {
		return
	}
	if t.IsPrimitiveType() {
		all[key] = at
		return
	}
	for index, element := range at.value.Elements() {
		inner, name := at, ""
		inner.value, inner.path = element, at.path.Index(index)
		switch {
		case t.IsSetType():
			inner.shape = at.shape.Index(0)
			name = "{" + fingerprint(inner.shape, element) + "}"
			inner.member, inner.set = key+name, key
		case index.Type() == cty.String:
			name = fmt.Sprintf(".%q", index.AsString())
			inner.shape, inner.schemaPath = at.shape.Key(index.AsString()), at.schemaPath+name
		default:
			inner.shape, name = at.shape.Index(0), "["+index.AsBigFloat().String()+"]"
		}
		all.add(key+name, inner)
	}
}

// fingerprint spells a value without what is computed or empty in it.
func fingerprint(shape schema.Shape, value cty.Value) string {
	switch {
	case values.Opaque(value) || values.IsEmpty(value):
		return ""
	case value.Type().IsPrimitiveType():
		return value.GoString()
	}
	var text strings.Builder
	for index, element := range value.Elements() {
		inner, name := shape.Index(0), ""
		if !value.Type().IsSetType() && index.Type() == cty.String {
			inner, name = shape.Key(index.AsString()), index.AsString()
		}
		if part := fingerprint(inner, element); part != "" && (!inner.IsField() || !inner.Field.Computed) {
			text.WriteString(name + "(" + part + ")")
		}
	}
	return text.String()
}

// at returns the value under a key, or null.
func (all leaves) at(key string) cty.Value {
	if found, ok := all[key]; ok {
		return found.value
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (all leaves) has(key string) bool {
	_, ok := all[key]
	return ok
}

// hasBelow reports whether any leaf is at or below a key.
func (all leaves) hasBelow(key string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(all)), func(other string) bool { return strings.HasPrefix(other, key) })
}
