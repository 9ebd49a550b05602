package examples

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// Terraform's functions of a list that cty lacks.
var (
	allTrue = ofElements(cty.Bool, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		return cty.BoolVal(!slices.ContainsFunc(elements, func(v cty.Value) bool { return !v.RawEquals(cty.True) })), nil
	})
	anyTrue = ofElements(cty.Bool, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		return cty.BoolVal(slices.ContainsFunc(elements, cty.True.RawEquals)), nil
	})
	sum = ofElements(cty.Number, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		if len(elements) == 0 || slices.ContainsFunc(elements, cty.Value.IsNull) {
			return cty.NilVal, errors.New("the list is empty, or holds a null")
		}
		total := cty.Zero
		for _, element := range elements {
			total = total.Add(element)
		}
		return total, nil
	})
	one = ofElements(cty.DynamicPseudoType, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		if len(elements) > 1 {
			return cty.NilVal, errors.New("the list has more than one element")
		}
		return append(elements, cty.NullVal(cty.DynamicPseudoType))[0], nil
	})
	index = ofElements(cty.DynamicPseudoType, 2, func(elements, rest []cty.Value) (cty.Value, error) {
		if at := slices.IndexFunc(elements, rest[0].RawEquals); at >= 0 {
			return cty.NumberIntVal(int64(at)), nil
		}
		return cty.NilVal, errors.New("the list does not hold the value")
	})
)

// ofElements is ofValues for a function whose first argument is a list, a set or
// a tuple. call gets its elements as typ, and the other arguments.
func ofElements(typ cty.Type, count int, call func(elements, rest []cty.Value) (cty.Value, error)) function.Function {
	return ofValues(count, func(v []cty.Value) (_ cty.Value, err error) {
		list := v[0]
		if t := list.Type(); list.IsNull() || !t.IsListType() && !t.IsSetType() && !t.IsTupleType() {
			return cty.NilVal, errors.New("it takes a list")
		}
		if !list.IsWhollyKnown() {
			return cty.DynamicVal, nil
		}
		elements := list.AsValueSlice()
		for i, element := range elements {
			if elements[i], err = convert.Convert(element, typ); err != nil {
				return cty.NilVal, err
			}
		}
		return call(elements, v[1:])
	})
}
