package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// Propose returns the state that Terraform suggests to a provider's plan: the
// configuration, with prior values wherever it leaves a computed attribute out.
func Propose(object *schema.Object, prior, config cty.Value) cty.Value {
	if values.Opaque(config) {
		return config
	}
	proposed := make(map[string]cty.Value, len(object.Fields))
	for _, field := range object.Fields {
		before := cty.NullVal(field.Type)
		if !values.Opaque(prior) {
			before = prior.GetAttr(field.Name)
		}
		proposed[field.Name] = proposeField(field, before, config.GetAttr(field.Name))
	}
	return cty.ObjectVal(proposed)
}

func proposeField(field *schema.Field, prior, config cty.Value) cty.Value {
	switch {
	case field.Computed && config.IsNull() && !field.Block:
		if field.Optional && field.Nested != nil && wasConfigured(field, prior) {
			return config
		}
		return prior
	case field.Nested == nil || values.Opaque(config):
		return config
	case field.HoldsOne():
		return Propose(field.Nested, prior, config)
	case field.Nesting == schema.Set:
		return proposeSet(field.Nested, prior, config)
	default:
		return values.MapElements(config, func(key, element cty.Value) cty.Value {
			before, paired := values.Child(prior, key)
			if !paired {
				return element
			}
			return Propose(field.Nested, before, element)
		})
	}
}

// proposeSet pairs each configured element with the first unused prior element
// that could have come from it.
func proposeSet(object *schema.Object, prior, config cty.Value) cty.Value {
	var unused []cty.Value
	if !values.Opaque(prior) {
		unused = prior.AsValueSlice()
	}
	return values.MapElements(config, func(_, element cty.Value) cty.Value {
		before := cty.NullVal(object.Type)
		if i := slices.IndexFunc(unused, func(candidate cty.Value) bool { return couldComeFrom(object, candidate, element) }); i >= 0 {
			before = unused[i]
			unused = slices.Delete(unused, i, i+1)
		}
		return Propose(object, before, element)
	})
}

// couldComeFrom reports whether prior differs from config only at computed
// attributes that config leaves null.
func couldComeFrom(object *schema.Object, prior, config cty.Value) bool {
	if values.Opaque(prior) || values.Opaque(config) {
		return prior.RawEquals(config)
	}
	for _, field := range object.Fields {
		before, configured := prior.GetAttr(field.Name), config.GetAttr(field.Name)
		switch {
		case before.RawEquals(configured), field.Computed && configured.IsNull():
		case field.Nested == nil, field.Nesting == schema.Set, values.Opaque(before), values.Opaque(configured):
			return false
		case field.HoldsOne():
			if !couldComeFrom(field.Nested, before, configured) {
				return false
			}
		case !values.SameKeys(before, configured):
			return false
		default:
			for key, element := range before.Elements() {
				if partner, _ := values.Child(configured, key); !couldComeFrom(field.Nested, element, partner) {
					return false
				}
			}
		}
	}
	return true
}

// wasConfigured reports whether a nested attribute's value holds anything that
// only a configuration can have put there.
func wasConfigured(field *schema.Field, value cty.Value) bool {
	for _, object := range objectsIn(field, value) {
		for _, inner := range field.Nested.Fields {
			v := values.Attribute(object, inner.Name)
			if !v.IsNull() && (!inner.Computed || inner.Nested != nil && wasConfigured(inner, v)) {
				return true
			}
		}
	}
	return false
}

// objectsIn lists the objects in the value of a nested field.
func objectsIn(field *schema.Field, value cty.Value) []cty.Value {
	switch {
	case values.Opaque(value) || !value.CanIterateElements():
		return nil
	case field.HoldsOne():
		return []cty.Value{value}
	default:
		return value.AsValueSlice()
	}
}
