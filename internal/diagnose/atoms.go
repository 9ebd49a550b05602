package diagnose

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// atoms are the texts and numbers in a value, with the keys of its maps, wherever they stand. Two resources
// that write the same thing give it other names and shapes, so this is all by which it can be recognised.
type atoms map[string]bool

func atomsOf(v cty.Value) atoms {
	found := atoms{}
	found.add(v)
	return found
}

func (a atoms) add(v cty.Value) {
	switch {
	case values.Opaque(v) || v.Type() == cty.Bool:
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			if v.Type().IsMapType() {
				a[key.AsString()] = true
			}
			a.add(element)
		}
	case !values.IsEmpty(v):
		if inner, ok := document(v); ok {
			a.add(inner)
		} else {
			a[textOf(v)] = true
		}
	}
}

func (a atoms) without(other atoms) atoms {
	rest := maps.Clone(a)
	maps.DeleteFunc(rest, func(atom string, _ bool) bool { return other[atom] })
	return rest
}

func (a atoms) within(other atoms) atoms { return a.without(a.without(other)) }

func (a atoms) meets(other atoms) bool {
	for atom := range a {
		if other[atom] {
			return true
		}
	}
	return false
}

func (a atoms) sorted() []string { return slices.Sorted(maps.Keys(a)) }

// textOf returns a known primitive as a template would write it, and "" for anything else.
func textOf(v cty.Value) string {
	switch {
	case values.Opaque(v):
		return ""
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	default:
		return values.Text(v)
	}
}
