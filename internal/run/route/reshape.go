package route

import (
	"errors"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/wire/schema"
)

// reshape gives an object another schema, going by names at every depth. What the
// object lacks is unset, and what the schema lacks is left out.
func reshape(object cty.Value, to *schema.Object) (cty.Value, error) {
	if absent, ok := nullOrUnknown(object, to.Type); ok {
		return absent, nil
	}
	if !object.Type().IsObjectType() {
		return cty.NilVal, errors.New("a block is required")
	}
	values := make(map[string]cty.Value, len(to.Fields))
	for _, field := range to.Fields {
		if !object.Type().HasAttribute(field.Name) {
			values[field.Name] = field.Empty()
			continue
		}
		value, err := reshapeField(object.GetAttr(field.Name), field)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", field.Name, err)
		}
		values[field.Name] = value
	}
	return cty.ObjectVal(values), nil
}

func reshapeField(value cty.Value, to *schema.Field) (cty.Value, error) {
	if to.Type == cty.DynamicPseudoType || value.Type().Equals(to.Type) {
		return value, nil
	}
	if absent, ok := nullOrUnknown(value, to.Type); ok {
		return absent, nil
	}
	if to.HoldsOne() {
		return reshape(value, to.Nested)
	}
	if (to.Nesting == schema.List || to.Nesting == schema.Set) && value.CanIterateElements() {
		items := value.AsValueSlice()
		for i := range items {
			var err error
			if items[i], err = reshape(items[i], to.Nested); err != nil {
				return cty.NilVal, err
			}
		}
		value = cty.TupleVal(items)
	}
	return convert.Convert(value, to.Type)
}

// nullOrUnknown returns such a value with another type, and reports false for any other value.
func nullOrUnknown(value cty.Value, t cty.Type) (cty.Value, bool) {
	if !value.IsKnown() {
		return cty.UnknownVal(t), true
	}
	return cty.NullVal(t), value.IsNull()
}

// isSet reports whether a configuration may have given a value. Providers read an
// empty string or collection as none.
func isSet(value cty.Value) bool {
	switch {
	case value.IsNull(): // as is the zero Value, which a map gives for a name that it lacks
		return false
	case !value.IsKnown():
		return true
	case value.Type() == cty.String:
		return value.AsString() != ""
	case value.Type().IsCollectionType():
		return value.LengthInt() > 0
	default:
		return true
	}
}

// elements returns what a known collection holds, and nothing for any other value.
func elements(value cty.Value) []cty.Value {
	if !isSet(value) || !value.IsKnown() || !value.Type().IsCollectionType() {
		return nil
	}
	return value.AsValueSlice()
}

// attributes returns those of a known object, and none for any other value.
func attributes(value cty.Value) map[string]cty.Value {
	values := map[string]cty.Value{}
	if isSet(value) && value.IsKnown() && value.Type().IsObjectType() {
		maps.Copy(values, value.AsValueMap())
	}
	return values
}
