package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// CheckCompatible lists the places at which a later value breaks the promise of
// an earlier one: what was known must stay as it was, and what was unknown may
// become anything that its refinements allow. It holds from the first plan to
// the second, and from the second plan to the result.
func CheckCompatible(object *schema.Object, earlier, later cty.Value) []Mismatch {
	return compatibleObject(object, earlier, later, nil)
}

func compatibleObject(object *schema.Object, earlier, later cty.Value, path cty.Path) []Mismatch {
	if values.Opaque(earlier) || values.Opaque(later) {
		return compatibleValue(earlier, later, path)
	}
	var found []Mismatch
	for _, field := range object.Fields {
		e, l, at := values.Attribute(earlier, field.Name), values.Attribute(later, field.Name), path.GetAttr(field.Name)
		if field.Block {
			found = append(found, compatibleBlocks(field, e, l, at)...)
		} else {
			found = append(found, compatibleValue(e, l, at)...)
		}
	}
	return found
}

func compatibleBlocks(field *schema.Field, earlier, later cty.Value, path cty.Path) []Mismatch {
	switch {
	case field.HoldsOne():
		return compatibleObject(field.Nested, earlier, later, path)
	case values.Opaque(earlier) || later.IsNull():
		return nil
	case !later.IsKnown():
		if field.Nesting == schema.Set {
			return nil
		}
		return mismatch(path, earlier, later)
	case field.Nesting == schema.Set:
		return compatibleSet(earlier, later, path, func(e, l cty.Value) bool { return len(compatibleObject(field.Nested, e, l, nil)) == 0 })
	case !earlier.CanIterateElements() || !later.CanIterateElements() || earlier.LengthInt() != later.LengthInt(),
		earlier.Type().IsObjectType() && !values.SameKeys(earlier, later):
		return mismatch(path, earlier, later)
	}
	var found []Mismatch
	for key, e := range earlier.Elements() {
		if l, shared := values.Child(later, key); shared {
			found = append(found, compatibleObject(field.Nested, e, l, path.Index(key))...)
		}
	}
	return found
}

func compatibleValue(earlier, later cty.Value, path cty.Path) []Mismatch {
	t := earlier.Type()
	switch {
	case t == cty.DynamicPseudoType:
		return nil
	case len(later.Type().TestConformance(t)) > 0:
		return mismatch(path, earlier, later)
	case !earlier.IsKnown():
		if allowed := earlier.Range().Includes(later); allowed.IsKnown() && allowed.False() {
			return mismatch(path, earlier, later)
		}
		return nil
	case !later.IsKnown() || earlier.IsNull() != later.IsNull():
		return mismatch(path, earlier, later)
	case earlier.IsNull():
		return nil
	case t.IsPrimitiveType():
		if !values.Equal(earlier, later) {
			return mismatch(path, earlier, later)
		}
		return nil
	case t.IsSetType():
		return compatibleSet(earlier, later, path, func(e, l cty.Value) bool { return len(compatibleValue(e, l, nil)) == 0 })
	case !values.SameKeys(earlier, later):
		return mismatch(path, earlier, later)
	}
	var found []Mismatch
	for key, e := range earlier.Elements() {
		l, _ := values.Child(later, key)
		found = append(found, compatibleValue(e, l, path.Index(key))...)
	}
	return found
}

// compatibleSet wants a partner for every element on either side. Unknown
// elements may coalesce, so the set may shrink, but it may not grow.
func compatibleSet(earlier, later cty.Value, path cty.Path, fits func(e, l cty.Value) bool) []Mismatch {
	before, after := earlier.AsValueSlice(), later.AsValueSlice()
	lost := slices.ContainsFunc(before, func(e cty.Value) bool {
		return !slices.ContainsFunc(after, func(l cty.Value) bool { return fits(e, l) })
	})
	gained := slices.ContainsFunc(after, func(l cty.Value) bool {
		return !slices.ContainsFunc(before, func(e cty.Value) bool { return fits(e, l) })
	})
	if lost || gained || len(after) > len(before) {
		return mismatch(path, earlier, later)
	}
	return nil
}

// CheckKnown lists the unknowns that are left in a result.
func CheckKnown(result cty.Value) []Mismatch {
	if result.IsWhollyKnown() {
		return nil
	}
	var found []Mismatch
	for path, part := range cty.DeepValues(result) {
		if !part.IsKnown() {
			found = append(found, mismatch(path.Copy(), part, part)...)
		}
	}
	return found
}

// Differences lists the innermost places at which two values differ.
func Differences(before, after cty.Value) []Mismatch { return differences(before, after, nil) }

func differences(before, after cty.Value, path cty.Path) []Mismatch {
	switch {
	case values.Equal(before, after):
		return nil
	case values.Opaque(before) || values.Opaque(after) || before.Type().IsSetType() || !values.SameKeys(before, after):
		return mismatch(path, before, after)
	}
	var found []Mismatch
	for key, element := range before.Elements() {
		partner, _ := values.Child(after, key)
		found = append(found, differences(element, partner, path.Index(key))...)
	}
	return found
}
