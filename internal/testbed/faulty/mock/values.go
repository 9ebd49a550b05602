package mock

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func requiredName() *schema.Field {
	return &schema.Field{Name: "name", Type: cty.String, Required: true}
}

func optional(name string, t cty.Type) *schema.Field {
	return &schema.Field{Name: name, Type: t, Optional: true}
}

func computed(name string, t cty.Type) *schema.Field {
	return &schema.Field{Name: name, Type: t, Computed: true}
}

func optionalComputed(name string, t cty.Type) *schema.Field {
	return &schema.Field{Name: name, Type: t, Optional: true, Computed: true}
}

func block(name string, nesting schema.Nesting, fields ...*schema.Field) *schema.Field {
	return &schema.Field{Name: name, Block: true, Nesting: nesting, Nested: schema.NewObject(fields...)}
}

func nested(name string, nesting schema.Nesting, fields ...*schema.Field) *schema.Field {
	return &schema.Field{Name: name, Optional: true, Nesting: nesting, Nested: schema.NewObject(fields...)}
}

// object returns a schema with an id and these fields.
func object(fields ...*schema.Field) *schema.Object {
	return schema.NewObject(append(fields, computed("id", cty.String))...)
}

func isSet(value cty.Value) bool { return value.IsKnown() && !value.IsNull() }

func with(object cty.Value, name string, value cty.Value) cty.Value {
	values := object.AsValueMap()
	values[name] = value
	return cty.ObjectVal(values)
}

// dotted returns the attribute names in a path.
func dotted(path cty.Path) string {
	var names []string
	for _, step := range path {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			names = append(names, attribute.Name)
		}
	}
	return strings.Join(names, ".")
}

// A change is what a server does to a value.
type change func(cty.Value) cty.Value

// at returns a change of an object, which changes what stands at each dotted path:
// first the elements, and then the collection.
func at(changes map[string]change) change {
	return func(object cty.Value) cty.Value {
		return must(cty.Transform(object, func(path cty.Path, part cty.Value) (cty.Value, error) {
			if apply, ok := changes[dotted(path)]; ok && part.IsKnown() {
				return apply(part), nil
			}
			return part, nil
		}))
	}
}

// text changes strings, and leaves other values alone.
func text(apply func(string) string) change {
	return func(value cty.Value) cty.Value {
		if value.IsNull() || value.Type() != cty.String {
			return value
		}
		return cty.StringVal(apply(value.AsString()))
	}
}

func sorted(list cty.Value) cty.Value {
	if list.IsNull() || !list.Type().IsListType() || list.LengthInt() == 0 {
		return list
	}
	elements := list.AsValueSlice()
	slices.SortFunc(elements, func(a, b cty.Value) int { return strings.Compare(a.GoString(), b.GoString()) })
	return cty.ListVal(elements)
}

// swap turns one value into another.
func swap(from, to cty.Value) change {
	return func(value cty.Value) cty.Value {
		if value.RawEquals(from) {
			return to
		}
		return value
	}
}

func digest(value cty.Value) cty.Value {
	return cty.StringVal(fmt.Sprintf("%.4x", sha256.Sum256([]byte(value.GoString()))))
}

// keepPrior returns the planned object with an unknown attribute's prior value, as
// the framework's UseStateForUnknown does.
func keepPrior(plan contract.PlanCall, name string) cty.Value {
	if plan.Prior.IsNull() || !plan.Config.GetAttr(name).IsNull() {
		return plan.Planned
	}
	return with(plan.Planned, name, plan.Prior.GetAttr(name))
}

// computedAsUnknown makes unknown each computed attribute that is null.
func computedAsUnknown(object *schema.Object, value cty.Value) cty.Value {
	return must(cty.Transform(value, func(path cty.Path, part cty.Value) (cty.Value, error) {
		shape := object.Shape()
		for _, step := range path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				shape = shape.Key(attribute.Name)
			} else {
				shape = shape.Index(0)
			}
		}
		if shape.IsField() && shape.Field.Computed && part.IsNull() {
			return cty.UnknownVal(part.Type()), nil
		}
		return part, nil
	}))
}
