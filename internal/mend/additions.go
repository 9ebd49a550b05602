package mend

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// hasFreeKeys reports whether the value here is, or could be, a map or an object whose keys no schema fixes.
func (p place) hasFreeKeys() bool {
	if !p.value.IsKnown() || !p.value.IsNull() && !values.HasKeys(p.value) {
		return false
	}
	return p.shape.IsDynamic() || p.shape.IsMap() && !isMapOfObjects(p.shape)
}

// editKeys is edit for a place with free keys. It visits each key that any of the place's values has. Where the
// prior state has the container but not the key, it holds null there, and a key that is changed to null is removed.
func (p place) editKeys(change func(place) cty.Value) cty.Value {
	keys, entries := map[string]cty.Value{}, map[string]cty.Value{}
	model := absent
	for _, v := range []cty.Value{p.want, p.planned, p.config, p.prior, p.value} {
		if values.IsContainer(v) && values.HasKeys(v) {
			maps.Copy(keys, v.AsValueMap())
			model = v
		}
	}
	changed := false
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		child := p.under(key)
		isNew := isAbsent(child.prior)
		if isNew && !isAbsent(p.prior) {
			child.prior = cty.NullVal(child.shape.Type)
		}
		edited := child.value
		if !child.isIdle() {
			edited = change(child)
		}
		if !values.Identical(edited, child.value) {
			changed = true
			if edited.IsNull() && isNew {
				continue
			}
		}
		if !isAbsent(edited) {
			entries[key] = edited
		}
	}
	switch {
	case !changed:
		return p.value
	case len(entries) == 0 && p.want.IsNull() && !isAbsent(p.want):
		return p.want
	case len(entries) == 0 && p.prior.IsNull() && !isAbsent(p.prior):
		return p.prior
	default:
		return values.KeyedLike(model, entries)
	}
}

// priorAsConfig returns the prior value of an argument as a configuration could have written it.
func priorAsConfig(p place) cty.Value {
	if p.unset {
		return p.value
	}
	return withoutReadOnly(newPlace(p.shape, p.prior, everywhere))
}

func withoutReadOnly(p place) cty.Value {
	if p.readOnly {
		return cty.NullVal(p.value.Type())
	}
	return p.edit(withoutReadOnly)
}

// withAdditions returns a configured value together with what only the prior state holds.
func withAdditions(p place) cty.Value {
	switch {
	case p.unset || values.IsBlank(p.prior) || !p.value.IsKnown():
		return p.value
	case values.IsBlank(p.value) && !isPrimitive(p.value):
		return priorAsConfig(p)
	case !values.SameKind(p.value, p.prior):
		return p.value
	case p.hasFreeKeys() || p.shape.IsMap():
		return p.editKeys(withAdditions)
	case values.HasKeys(p.value) || !p.value.Type().IsSetType() && p.value.LengthInt() == p.prior.LengthInt():
		return p.edit(withAdditions)
	}
	// An element that is only similar to a configured one may be another resource's, so it is kept beside it.
	p.cursor = cursor{active: anySpelling}
	configured, stored := p.value.AsValueSlice(), p.prior.AsValueSlice()
	elementShape := p.shape.Index(0)
	isConfigured := make([]bool, len(stored))
	for i, j := range p.pairer(configured)(stored) {
		if j >= 0 && !slices.ContainsFunc(values.Diff(configured[i], stored[j]), isConflict) {
			isConfigured[j] = true
			element := newPlace(elementShape, configured[i], everywhere)
			element.prior, element.config = stored[j], configured[i]
			configured[i] = withAdditions(element)
		}
	}
	merged := make([]cty.Value, 0, len(configured)+len(stored))
	for j, element := range stored {
		switch {
		case !isConfigured[j]:
			merged = append(merged, withoutReadOnly(newPlace(elementShape, element, everywhere)))
		case len(configured) > 0:
			merged, configured = append(merged, configured[0]), configured[1:]
		}
	}
	return values.SequenceLike(p.value, append(merged, configured...))
}

// isConflict reports whether both sides hold a value, and not just two spellings of one.
func isConflict(d values.Difference) bool {
	return !d.Before.IsNull() && !values.IsEmpty(d.After) && EquivalencesBetween(d.Before, d.After) == nil
}
