package values

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// A Difference is one innermost place at which two values differ.
type Difference struct {
	// Path names an element of a set by its value, as cty does, and one of a list by its
	// position: both from the earlier value, unless only the later one has the element.
	Path cty.Path
	// Before is null for a key or an element that only the later value has, and After for the reverse.
	Before, After cty.Value
}

// ComesOrGoes reports whether only one side has a key, an element or a block. That has a meaning even if it is empty.
func (d Difference) ComesOrGoes() bool {
	if len(d.Path) == 0 || d.Before.IsNull() == d.After.IsNull() {
		return false
	}
	_, isElement := d.Path[len(d.Path)-1].(cty.IndexStep)
	return isElement || d.Before.Type().IsObjectType() && d.After.Type().IsObjectType()
}

// IsBetweenEmpties reports whether one kind of empty stands for another, as the legacy SDK mixes into any plan.
func (d Difference) IsBetweenEmpties() bool {
	return IsEmpty(d.Before) && IsEmpty(d.After) && !d.ComesOrGoes()
}

// Diff lists the differences between two values as a person would: it goes into the keys that only
// one map has, and pairs the elements of sets, and of lists that differ in length.
// An unknown is no different from another unknown.
func Diff(before, after cty.Value) []Difference { return appendDiff(nil, nil, before, after) }

func appendDiff(found []Difference, path cty.Path, before, after cty.Value) []Difference {
	switch {
	case !SameKind(before, after):
		if !Identical(before, after) && (before.IsKnown() || after.IsKnown()) {
			found = append(found, Difference{path, before, after})
		}
		return found
	case HasKeys(before):
		keys := map[string]cty.Value{}
		maps.Copy(keys, before.AsValueMap())
		maps.Copy(keys, after.AsValueMap())
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			earlier, later := Attribute(before, key), Attribute(after, key)
			switch {
			case earlier.Type().IsPrimitiveType() && earlier.RawEquals(later): // most are, and need no path
			case before.Type().IsObjectType():
				found = appendDiff(found, path.GetAttr(key), earlier, later)
			default:
				found = appendDiff(found, path.IndexString(key), earlier, later)
			}
		}
		return found
	default:
		return appendElementDiff(found, path, before, after)
	}
}

func appendElementDiff(found []Difference, path cty.Path, before, after cty.Value) []Difference {
	earlier, later := before.AsValueSlice(), after.AsValueSlice()
	isSet := before.Type().IsSetType()
	pathOf := func(elements []cty.Value, i int) cty.Path {
		if isSet {
			return path.Index(elements[i])
		}
		return path.IndexInt(i)
	}
	if !isSet && len(earlier) == len(later) {
		for i := range earlier {
			found = appendDiff(found, pathOf(earlier, i), earlier[i], later[i])
		}
		return found
	}
	partners, paired := pairElements(earlier, later)
	for i, j := range partners {
		if j < 0 {
			found = append(found, Difference{pathOf(earlier, i), earlier[i], cty.NullVal(earlier[i].Type())})
		} else {
			found = appendDiff(found, pathOf(earlier, i), earlier[i], later[j])
		}
	}
	for j, element := range later {
		if !paired[j] {
			found = append(found, Difference{pathOf(later, j), cty.NullVal(element.Type()), element})
		}
	}
	return found
}

// pairElements is Pair, but takes one element that is left on each side for one that has changed.
func pairElements(earlier, later []cty.Value) (partners []int, paired []bool) {
	partners, paired = Pair(earlier, later), make([]bool, len(later))
	count := 0
	for _, j := range partners {
		if j >= 0 {
			paired[j] = true
			count++
		}
	}
	if count == len(earlier)-1 && count == len(later)-1 {
		j := slices.Index(paired, false)
		partners[slices.Index(partners, -1)], paired[j] = j, true
	}
	return partners, paired
}
