package tree

import "github.com/hashicorp/terraform-plugin-go/tftypes"

// InTypeOf returns the value in another's Terraform type, or false if that would
// lose something. It converts as Terraform does: 80 and "80" stand for each other.
func (v Value) InTypeOf(other Value) (Value, bool) { return v.convert(other.terraformType()) }

func (v Value) convert(typ tftypes.Type) (Value, bool) {
	if typ == nil {
		return Value{}, false
	}
	switch kind := kindOf(typ); {
	case v.IsNull():
		return Value{typ: typ}, true
	case kind == String && v.IsScalar():
		return NewString(v.text), true
	case kind == Number && v.kind == String:
		number, err := ParseNumber(v.text)
		return number, err == nil && number.text == v.text
	case kind == Bool && v.kind == String:
		return NewBool(v.text == "true"), v.text == "true" || v.text == "false"
	case kind != v.kind:
		return Value{}, false
	case kind == Object:
		return v.convertFields(typ)
	case kind == List:
		return v.convertItems(typ)
	default:
		return v, true
	}
}

func (v Value) convertFields(typ tftypes.Type) (_ Value, ok bool) {
	fields := Fields{}
	if object, isObject := typ.(tftypes.Object); isObject {
		for name, attribute := range object.AttributeTypes {
			fields[name] = Value{typ: attribute}
		}
	}
	for name, field := range v.fields {
		if fields[name], ok = field.convert(fieldType(typ, name)); !ok {
			return Value{}, false
		}
	}
	return Value{kind: Object, fields: fields, typ: typ}, true
}

func (v Value) convertItems(typ tftypes.Type) (_ Value, ok bool) {
	if tuple, isTuple := typ.(tftypes.Tuple); isTuple && len(tuple.ElementTypes) != len(v.items) {
		return Value{}, false
	}
	items := make([]Value, len(v.items))
	for i, item := range v.items {
		if items[i], ok = item.convert(itemType(typ, i)); !ok {
			return Value{}, false
		}
	}
	return Value{kind: List, items: items, typ: typ}, true
}

// AsUnknown returns an unknown value that can take the value's place in a map or a list.
func (v Value) AsUnknown() Value { return Value{kind: Unknown, typ: v.terraformType()} }

// NullMember returns a null of the type that a collection's members have. For any
// other value it is a null of no type.
func (v Value) NullMember() Value {
	switch typ := v.typ.(type) {
	case tftypes.Map:
		return Value{typ: typ.ElementType}
	case tftypes.List:
		return Value{typ: typ.ElementType}
	default:
		return Value{}
	}
}

// Resolve returns what an unknown value becomes, given the actual value. If a type
// was promised, the value is converted, and what that type cannot hold is left out.
func (v Value) Resolve(actual Value) Value { return actual.force(v.terraformType()) }

func (v Value) force(typ tftypes.Type) Value {
	if kindOf(typ) == Unknown {
		return v
	}
	if converted, ok := v.convert(typ); ok {
		return converted
	}
	_, isTuple := typ.(tftypes.Tuple)
	if v.kind != kindOf(typ) || isTuple {
		return Value{typ: typ}
	}
	forced := Value{kind: v.kind, typ: typ}
	for _, item := range v.items {
		forced.items = append(forced.items, item.force(itemType(typ, 0)))
	}
	if v.kind == Object {
		forced, _ = NewObject(nil).convertFields(typ)
		for name, field := range v.fields {
			if slot := fieldType(typ, name); slot != nil {
				forced.fields[name] = field.force(slot)
			}
		}
	}
	return forced
}
