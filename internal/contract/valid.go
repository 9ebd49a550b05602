package contract

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// CheckPlan lists the places at which a plan contradicts the configuration. A
// provider may plan what is configured, keep a prior value that it takes to mean
// the same, and choose freely only what is computed and not configured.
func CheckPlan(object *schema.Object, prior, config, planned cty.Value) []Mismatch {
	return checkPlannedObject(object, prior, config, planned, nil)
}

func checkPlannedObject(object *schema.Object, prior, config, planned cty.Value, path cty.Path) []Mismatch {
	if values.Opaque(config) || values.Opaque(planned) {
		if values.Identical(config, planned) {
			return nil
		}
		return mismatch(path, config, planned)
	}
	var found []Mismatch
	for _, field := range object.Fields {
		check := checkPlannedAttribute
		if field.Block {
			check = checkPlannedBlocks
		}
		name := field.Name
		found = append(found, check(field, values.Attribute(prior, name), values.Attribute(config, name), values.Attribute(planned, name), path.GetAttr(name))...)
	}
	return found
}

func checkPlannedAttribute(field *schema.Field, prior, config, planned cty.Value, path cty.Path) []Mismatch {
	switch {
	case values.Identical(planned, config):
		// Planning what is configured is always right.
		return nil
	case !prior.IsNull() && !config.IsNull() && values.Identical(planned, prior):
		// The provider may keep the prior value, to say that the configured one means
		// the same. It may not keep one that was removed from the configuration.
		return nil
	case field.Computed && !field.Optional:
		// No configuration can set it, so it is the provider's alone.
		return nil
	case field.Computed && config.IsNull():
		// The configuration leaves the choice to the provider.
		return nil
	case field.WriteOnly && planned.IsNull():
		// A write-only value never enters a plan. CheckWriteOnly requires the null.
		return nil
	case field.Nested == nil || values.Opaque(config) || values.Opaque(planned):
		return mismatch(path, config, planned)
	case field.Nesting == schema.Set:
		fewest, most := countRange(config)
		if low, high := countRange(planned); high < fewest || low > most {
			return mismatch(path, config, planned)
		}
		return nil
	default:
		return checkPlannedElements(field, prior, config, planned, path)
	}
}

// countRange bounds a set's final size. Elements with unknowns may coalesce.
func countRange(set cty.Value) (fewest, most int) {
	most = set.LengthInt()
	if set.IsWhollyKnown() {
		return most, most
	}
	return 1, most
}

func checkPlannedBlocks(field *schema.Field, prior, config, planned cty.Value, path cty.Path) []Mismatch {
	switch {
	case values.Identical(planned, config):
		return nil
	case field.Computed && config.IsNull() && !planned.IsNull():
		// Since Terraform 1.16, a computed block that is not configured is sent as null, for the provider to fill.
		return nil
	case values.Opaque(config) || values.Opaque(planned):
		return mismatch(path, config, planned)
	case field.Nesting == schema.Set:
		// Nothing pairs a set's elements, so only an unknown one is certainly wrong.
		for _, element := range planned.Elements() {
			if !element.IsKnown() {
				return mismatch(path, config, planned)
			}
		}
		return nil
	default:
		return checkPlannedElements(field, prior, config, planned, path)
	}
}

func checkPlannedElements(field *schema.Field, prior, config, planned cty.Value, path cty.Path) []Mismatch {
	if field.HoldsOne() {
		return checkPlannedObject(field.Nested, prior, config, planned, path)
	}
	if !values.SameKeys(config, planned) {
		return mismatch(path, config, planned)
	}
	var found []Mismatch
	for key, configured := range config.Elements() {
		before, _ := values.Child(prior, key)
		after, _ := values.Child(planned, key)
		found = append(found, checkPlannedObject(field.Nested, before, configured, after, path.Index(key))...)
	}
	return found
}

// CheckWriteOnly lists the write-only attributes that a reply has not left null.
func CheckWriteOnly(object *schema.Object, value cty.Value) []Mismatch {
	var found []Mismatch
	for _, field := range object.Fields {
		path := cty.GetAttrPath(field.Name)
		switch {
		case field.WriteOnly:
			if v := values.Attribute(value, field.Name); !v.IsNull() {
				found = append(found, mismatch(path, cty.NullVal(field.Type), v)...)
			}
		case field.Nested != nil:
			for _, element := range objectsIn(field, values.Attribute(value, field.Name)) {
				if len(CheckWriteOnly(field.Nested, element)) > 0 {
					found = append(found, mismatch(path, cty.NullVal(field.Type), element)...)
				}
			}
		}
	}
	return found
}
