package tree

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// errMisfit names no value, since that may be a secret.
var errMisfit = errors.New("a value does not fit its Terraform type")

// ParseState reads a value in the JSON of a state file. Attributes that the type
// lacks are dropped.
func ParseState(data []byte, typ tftypes.Type) (Value, error) {
	parsed, err := ParseJSON(data)
	if err != nil {
		return Value{}, err
	}
	return withType(parsed, typ)
}

func withType(v Value, typ tftypes.Type) (Value, error) {
	kind := kindOf(typ)
	switch {
	case v.IsNull():
		return Value{typ: typ}, nil
	case kind == Unknown:
		actual, err := parseType(v.Get("type"))
		if err != nil {
			return Value{}, err
		}
		return withType(v.Get("value"), actual)
	case kind != v.kind:
		return Value{}, errMisfit
	}
	// v is freshly parsed and has no other owner, so it is changed in place.
	v.typ = typ
	var err error
	for name, field := range v.fields {
		if slot := fieldType(typ, name); slot == nil {
			delete(v.fields, name)
		} else if v.fields[name], err = withType(field, slot); err != nil {
			return Value{}, err
		}
	}
	for i, item := range v.items {
		if slot := itemType(typ, i); slot == nil {
			return Value{}, errMisfit
		} else if v.items[i], err = withType(item, slot); err != nil {
			return Value{}, err
		}
	}
	return v, nil
}

// Decode reads a value in the MessagePack of the plugin protocol.
func Decode(data []byte, typ tftypes.Type) (Value, error) {
	return decode(msgpack.NewDecoder(bytes.NewReader(data)), typ)
}

func decode(d *msgpack.Decoder, typ tftypes.Type) (Value, error) {
	if typ == nil {
		return Value{}, errMisfit
	}
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return Value{}, err
	case msgpcode.IsExt(code):
		return Value{kind: Unknown, typ: typ}, d.Skip()
	case code == msgpcode.Nil:
		return Value{typ: typ}, d.Skip()
	}
	switch kindOf(typ) {
	case String:
		text, err := d.DecodeString()
		return NewString(text), err
	case Number:
		return decodeNumber(d, code)
	case Bool:
		truth, err := d.DecodeBool()
		return NewBool(truth), err
	case Object:
		return decodeObject(d, typ)
	case List:
		return decodeList(d, typ)
	default:
		return decodeDynamic(d)
	}
}

func decodeNumber(d *msgpack.Decoder, code byte) (Value, error) {
	var text string
	var err error
	switch {
	case msgpcode.IsString(code):
		text, err = d.DecodeString()
	case code == msgpcode.Float, code == msgpcode.Double:
		var n float64
		n, err = d.DecodeFloat64()
		text = strconv.FormatFloat(n, 'f', -1, 64)
	case code == msgpcode.Uint64:
		var n uint64
		n, err = d.DecodeUint64()
		text = strconv.FormatUint(n, 10)
	default:
		n, err := d.DecodeInt64()
		return NewInt(n), err
	}
	if err != nil {
		return Value{}, err
	}
	return ParseNumber(text)
}

func decodeObject(d *msgpack.Decoder, typ tftypes.Type) (Value, error) {
	length, err := d.DecodeMapLen()
	if err != nil {
		return Value{}, err
	}
	fields := Fields{}
	for range length {
		name, err := d.DecodeString()
		if err != nil {
			return Value{}, err
		}
		if fields[name], err = decode(d, fieldType(typ, name)); err != nil {
			return Value{}, err
		}
	}
	return Value{kind: Object, fields: fields, typ: typ}, nil
}

func decodeList(d *msgpack.Decoder, typ tftypes.Type) (Value, error) {
	length, err := d.DecodeArrayLen()
	if err != nil {
		return Value{}, err
	}
	var items []Value
	for i := range length {
		item, err := decode(d, itemType(typ, i))
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	return Value{kind: List, items: items, typ: typ}, nil
}

// decodeDynamic reads a pair of a type and a value.
func decodeDynamic(d *msgpack.Decoder) (Value, error) {
	if length, err := d.DecodeArrayLen(); err != nil || length != 2 {
		return Value{}, errors.Join(errMisfit, err)
	}
	written, err := d.DecodeString()
	if err != nil {
		return Value{}, err
	}
	typ, err := writtenTypes.parse(written)
	if err != nil {
		return Value{}, err
	}
	return decode(d, typ)
}

// Encode writes a value in the MessagePack of the plugin protocol. An attribute
// that the type has and the value lacks is null.
func Encode(v Value, typ tftypes.Type) ([]byte, error) {
	var out bytes.Buffer
	err := encode(msgpack.NewEncoder(&out), v, typ)
	return out.Bytes(), err
}

// unknownCode is an extension of type 0 with no refinements.
var unknownCode = msgpack.RawMessage{msgpcode.FixExt1, 0, 0}

func encode(e *msgpack.Encoder, v Value, typ tftypes.Type) error {
	if typ == nil {
		return errMisfit
	}
	if kindOf(typ) == Unknown {
		typ = v.terraformType()
		if kindOf(typ) != Unknown {
			if err := errors.Join(e.EncodeArrayLen(2), e.EncodeBytes(appendType(nil, typ))); err != nil {
				return err
			}
		}
	}
	switch {
	case v.kind == Null:
		return e.EncodeNil()
	case v.kind == Unknown:
		return unknownCode.EncodeMsgpack(e)
	case v.kind != kindOf(typ):
		return errMisfit
	case v.kind == Bool:
		return e.EncodeBool(v.IsTrue())
	case v.kind == Object:
		return encodeObject(e, v, typ)
	case v.kind == List:
		return encodeList(e, v, typ)
	case v.kind == Number && v.Int() != 0, v.kind == Number && v.text == "0":
		return e.EncodeInt(v.Int())
	default: // a string, or a number that only text holds exactly
		return e.EncodeString(v.text)
	}
}

func encodeObject(e *msgpack.Encoder, v Value, typ tftypes.Type) error {
	names := maps.Keys(v.fields)
	if object, ok := typ.(tftypes.Object); ok {
		names = maps.Keys(object.AttributeTypes)
	}
	sorted := slices.Sorted(names)
	if err := e.EncodeMapLen(len(sorted)); err != nil {
		return err
	}
	for _, name := range sorted {
		if err := errors.Join(e.EncodeString(name), encode(e, v.fields[name], fieldType(typ, name))); err != nil {
			return err
		}
	}
	return nil
}

func encodeList(e *msgpack.Encoder, v Value, typ tftypes.Type) error {
	if err := e.EncodeArrayLen(len(v.items)); err != nil {
		return err
	}
	for i, item := range v.items {
		if err := encode(e, item, itemType(typ, i)); err != nil {
			return err
		}
	}
	return nil
}
