package mend

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// sameOutline reports whether two containers have the same length and keys.
func sameOutline(a, b cty.Value) bool {
	return values.SameKind(a, b) && a.LengthInt() == b.LengthInt() && (!values.HasKeys(a) || values.SameKeys(a, b))
}

// holder makes any value an object with a schema.
var holder = schema.NewObject(&schema.Field{Name: "value", Type: cty.DynamicPseudoType, Optional: true})

func held(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"value": v}) }

// keeps reports whether a later value keeps all that an earlier one knows.
func keeps(earlier, later cty.Value) bool {
	if earlier.IsNull() {
		return later.IsNull()
	}
	return earlier.RawEquals(later) || len(contract.CheckCompatible(holder, held(earlier), held(later))) == 0
}

// differ reports whether two objects differ to a provider. The legacy SDK does not tell one blank
// from another, but an empty element, such as the block `allow {}`, is not the same as none.
func differ(object *schema.Object, a, b cty.Value, legacy bool) bool {
	isSame := func(p place) bool {
		return values.Identical(p.value, p.want) || legacy && values.IsBlank(p.value) && values.IsBlank(p.want)
	}
	return !isFineThroughout(newPlace(object.Shape(), a, cursor{}).against(b), isSame)
}

// conforms reports whether a value can be sent as an object of a schema.
func conforms(object *schema.Object, v cty.Value) bool {
	return len(v.Type().TestConformance(object.Type)) == 0
}

// Rebase returns own with the changes that lead from base to edited. Where they overlap, edited wins.
//
// A mend shows the CLI one value, base, in place of the provider's own. The CLI sends that back as edited,
// which differs only where ignore_changes has undone a change, or a function such as timestamp has moved on.
func Rebase(own, base, edited cty.Value) cty.Value {
	switch {
	case keeps(edited, base) && keeps(base, edited):
		return own
	case !sameOutline(edited, base) || !sameOutline(edited, own) || edited.Type().IsSetType() || own.Type().IsSetType():
		return edited
	}
	return values.MapElements(edited, func(key, element cty.Value) cty.Value {
		ownPart, _ := values.Child(own, key)
		basePart, _ := values.Child(base, key)
		return Rebase(ownPart, basePart, element)
	})
}

// valuesAt lists what a value holds at a path, with each unknown that is in the way.
func valuesAt(shape schema.Shape, value cty.Value, path string) (found []cty.Value) {
	var collect func(place)
	collect = func(p place) {
		switch {
		case p.isIdle():
		case len(p.active) > 0 || !p.value.IsKnown():
			found = append(found, p.value)
		default:
			for _, child := range p.children() {
				collect(child)
			}
		}
	}
	collect(newPlace(shape, value, cursorAt(path)))
	return found
}

// textOf returns a known primitive as Terraform converts it to a string.
func textOf(primitive cty.Value) string {
	text, _ := convert.Convert(primitive, cty.String) // every primitive converts
	return text.AsString()
}

func isPrimitive(v cty.Value) bool { return !values.Opaque(v) && v.Type().IsPrimitiveType() }
