package mend

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// denotes reports whether a literal stands for a known value at this place.
func (p place) denotes(literal, value cty.Value) bool {
	return value.IsWhollyKnown() && canonical(literal, value.Type(), p.shape) == canonical(value, value.Type(), p.shape)
}

// isServersPart reports whether a part of an argument is one that no configuration can set, such as the id of a
// rule. It is no side of a change, and any update may renew it.
func isServersPart(outer, part schema.Shape) bool {
	return part.IsField() && !part.Field.Configurable() && outer.Field != nil && outer.Field.Configurable()
}

// canonical returns the same text for the literals and values that stand for one value of a type. All blanks are "".
func canonical(v cty.Value, t cty.Type, shape schema.Shape) string {
	switch {
	case values.IsBlank(v) && (!isObject(v) || !t.IsObjectType()):
		return ""
	case isPrimitive(v):
		return strconv.Quote(textOf(v))
	}
	var parts []string
	for key, element := range v.Elements() {
		step := cty.IndexStep{Key: key}
		inner := shape.Step(step)
		if isServersPart(shape, inner) {
			continue
		}
		switch text := canonical(element, schema.Shape{Type: t}.Step(step).Type, inner); {
		case !values.HasKeys(v):
			parts = append(parts, text+",")
		case text != "" || t.IsMapType():
			parts = append(parts, strconv.Quote(key.AsString())+"="+text+",")
		}
	}
	if t.IsSetType() {
		slices.Sort(parts)
	}
	return "(" + strings.Join(parts, "") + ")"
}

// asLiteral returns the shortest literal that denotes a known value.
func asLiteral(v cty.Value, shape schema.Shape) cty.Value {
	switch {
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case isPrimitive(v):
		return v
	}
	entries, elements := map[string]cty.Value{}, []cty.Value(nil)
	for key, element := range v.Elements() {
		inner := shape.Step(cty.IndexStep{Key: key})
		switch {
		case !values.HasKeys(v):
			elements = append(elements, asLiteral(element, inner))
		case v.Type().IsMapType() || !isServersPart(shape, inner) && (isObject(element) || !values.IsBlank(element)):
			entries[key.AsString()] = asLiteral(element, inner)
		}
	}
	if values.HasKeys(v) {
		return cty.ObjectVal(entries)
	}
	return cty.TupleVal(elements)
}
