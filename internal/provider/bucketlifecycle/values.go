package bucketlifecycle

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

type fields = map[string]tftypes.Value

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func number[T int32 | int64](n T) tftypes.Value { return tftypes.NewValue(tftypes.Number, int64(n)) }

func null(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, nil) }

func unknown(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, tftypes.UnknownValue) }

// with returns an object with some of its fields replaced.
func with(object tfvalue.Value, changes fields) tfvalue.Value {
	all := maps.Clone(object.Fields())
	maps.Copy(all, changes)
	return tfvalue.Of(tftypes.NewValue(object.Type(), all))
}

// A shape is the type of a block, from which values of it can be built.
type shape struct{ tftypes.Object }

// nested returns the shape of a block inside this one.
func (s shape) nested(name string) shape {
	if set, ok := s.AttributeTypes[name].(tftypes.Set); ok {
		return shape{set.ElementType.(tftypes.Object)}
	}
	return shape{s.AttributeTypes[name].(tftypes.List).ElementType.(tftypes.Object)}
}

// build returns a block whose other fields are null.
func (s shape) build(given fields) tftypes.Value {
	all := make(fields, len(s.AttributeTypes))
	for name, t := range s.AttributeTypes {
		all[name] = null(t)
	}
	maps.Copy(all, given)
	return tftypes.NewValue(s.Object, all)
}

// repeat returns the value of the nested blocks of one name.
func (s shape) repeat(name string, blocks ...fields) tftypes.Value {
	elements := make([]tftypes.Value, len(blocks))
	for i, block := range blocks {
		elements[i] = s.nested(name).build(block)
	}
	return tftypes.NewValue(s.AttributeTypes[name], elements)
}

func shapeOf(object tfvalue.Value) shape { return shape{object.Type().(tftypes.Object)} }
