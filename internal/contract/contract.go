// Package contract holds the rules between Terraform and a provider, as pure
// functions over values.
package contract

import (
	"github.com/zclconf/go-cty/cty"
)

// A Rule is one promise that a provider can break.
type Rule string

// The rules.
const (
	Crash       Rule = "crash"
	Hang        Rule = "hang"
	PlanValid   Rule = "plan-valid"
	FinalPlan   Rule = "final-plan"
	ApplyResult Rule = "apply-result"
	Converge    Rule = "converge"
	History     Rule = "history"
	Upgrade     Rule = "upgrade"
	Import      Rule = "import"
)

// Severity says whether a broken rule fails a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// opaque reports whether there is nothing to look at inside v.
func opaque(v cty.Value) bool { return v.IsNull() || !v.IsKnown() }

// equal reports whether two values are certainly the same.
func equal(a, b cty.Value) bool {
	same := a.Equals(b)
	return same.IsKnown() && same.True()
}

// identical is like equal, but lets an unknown match an unknown whatever either
// promises.
func identical(a, b cty.Value) bool {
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

// child returns an attribute, a map's value or a list's element, if v has it.
func child(v, key cty.Value) (cty.Value, bool) {
	switch t := v.Type(); {
	case opaque(v):
	case t.IsObjectType():
		if key.Type() == cty.String && t.HasAttribute(key.AsString()) {
			return v.GetAttr(key.AsString()), true
		}
	case t.IsMapType() || t.IsListType() || t.IsTupleType():
		if v.HasIndex(key).True() {
			return v.Index(key), true
		}
	}
	return cty.NullVal(cty.DynamicPseudoType), false
}

// attribute returns an object's attribute, or null if there is no object.
func attribute(object cty.Value, name string) cty.Value {
	value, _ := child(object, cty.StringVal(name))
	return value
}

// sameKeys reports whether two known containers have the same length and keys.
func sameKeys(a, b cty.Value) bool {
	if !a.CanIterateElements() || !b.CanIterateElements() || a.LengthInt() != b.LengthInt() {
		return false
	}
	for key := range a.Elements() {
		if _, ok := child(b, key); !ok {
			return false
		}
	}
	return true
}

// mapElements rebuilds a known container with each element changed.
func mapElements(container cty.Value, change func(key, element cty.Value) cty.Value) cty.Value {
	if container.LengthInt() == 0 {
		return container
	}
	t := container.Type()
	if t.IsMapType() || t.IsObjectType() {
		elements := map[string]cty.Value{}
		for key, element := range container.Elements() {
			elements[key.AsString()] = change(key, element)
		}
		if t.IsMapType() && cty.CanMapVal(elements) {
			return cty.MapVal(elements)
		}
		return cty.ObjectVal(elements)
	}
	var elements []cty.Value
	for key, element := range container.Elements() {
		elements = append(elements, change(key, element))
	}
	switch {
	case t.IsSetType() && cty.CanSetVal(elements):
		return cty.SetVal(elements)
	case t.IsListType() && cty.CanListVal(elements):
		return cty.ListVal(elements)
	default:
		return cty.TupleVal(elements)
	}
}
