package scenario

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/wire/schema"
)

// Decode gives a configuration the type of a schema, as Terraform does with the
// same literals, and refuses what Terraform would not pass to a provider. Parts
// marked Unknown come out unknown.
func Decode(config Value, object *schema.Object) (cty.Value, error) {
	return decode(config, object.Shape(), nil)
}

func decode(v Value, shape schema.Shape, path Path) (cty.Value, error) {
	known, err := decodeKnown(v, shape, path)
	switch {
	case err != nil || !v.Unknown:
		return known, err
	case shape.IsBlock():
		return cty.UnknownVal(shape.Type), nil
	default:
		return cty.UnknownVal(known.Type()), nil
	}
}

func decodeKnown(v Value, shape schema.Shape, path Path) (cty.Value, error) {
	if shape.IsField() {
		if err := checkField(v, shape.Field); err != nil {
			return cty.NilVal, fmt.Errorf("%s %w", path, err)
		}
	}
	var literal cty.Value
	var err error
	switch v.Kind {
	case Null:
		if shape.IsField() {
			return shape.Field.Empty(), nil
		}
		if shape.IsBlock() || len(path) == 0 {
			return cty.NilVal, fmt.Errorf("the block %s cannot be null", path)
		}
		return cty.NullVal(shape.Type), nil
	case String:
		literal = cty.StringVal(v.Text)
	case Bool:
		literal = cty.BoolVal(v.Text == "true")
	case Number:
		literal, err = cty.ParseNumberVal(v.Text)
	case Sequence:
		literal, err = decodeSequence(v, shape, path)
	case Mapping:
		literal, err = decodeMapping(v, shape, path)
	}
	if err != nil || literal.Type().Equals(shape.Type) {
		return literal, err
	}
	converted, err := convert.Convert(literal, shape.Type)
	if err != nil {
		return cty.NilVal, fmt.Errorf("%s: %w", path, err)
	}
	return converted, nil
}

func checkField(v Value, field *schema.Field) error {
	counted := field.Block && (field.Nesting == schema.List || field.Nesting == schema.Set)
	switch {
	case v.Kind == Null && field.Needed():
		return fmt.Errorf("is required")
	case (v.Kind != Null || v.Unknown) && !field.Configurable():
		return fmt.Errorf("is read-only")
	case counted && len(v.Items) < field.MinItems:
		return fmt.Errorf("needs at least %d blocks", field.MinItems)
	case counted && field.MaxItems > 0 && len(v.Items) > field.MaxItems:
		return fmt.Errorf("takes at most %d blocks", field.MaxItems)
	}
	return nil
}

func decodeSequence(v Value, shape schema.Shape, path Path) (cty.Value, error) {
	items := make([]cty.Value, len(v.Items))
	for i, item := range v.Items {
		var err error
		if items[i], err = decode(item, shape.Index(i), path.Index(i)); err != nil {
			return cty.NilVal, err
		}
	}
	// Building the collection directly keeps an unknown element from making the
	// whole of it unknown, and is much faster than a conversion.
	if len(items) > 0 && !shape.Type.HasDynamicTypes() {
		switch {
		case shape.Type.IsListType():
			return cty.ListVal(items), nil
		case shape.Type.IsSetType():
			return cty.SetVal(items), nil
		}
	}
	return cty.TupleVal(items), nil
}

func decodeMapping(v Value, shape schema.Shape, path Path) (cty.Value, error) {
	keys := v.Keys()
	if shape.Type.IsObjectType() {
		for _, key := range keys {
			if !shape.Type.HasAttribute(key) {
				return cty.NilVal, fmt.Errorf("%s is not in the schema", path.Key(key))
			}
		}
		keys = shape.Names()
	}
	fields := make(map[string]cty.Value, len(keys))
	for _, key := range keys {
		var err error
		if fields[key], err = decode(v.Fields[key], shape.Key(key), path.Key(key)); err != nil {
			return cty.NilVal, err
		}
	}
	if len(fields) > 0 && shape.Type.IsMapType() && !shape.Type.HasDynamicTypes() {
		return cty.MapVal(fields), nil
	}
	return cty.ObjectVal(fields), nil
}
