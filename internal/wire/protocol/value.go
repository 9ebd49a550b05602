package protocol

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// Value decodes a field that holds a Terraform value. One that is absent is null,
// and so is the value beside an error.
func (m Message) Value(name Field, t cty.Type) (value cty.Value, err error) {
	defer func() {
		// cty panics on some values that no schema allows, such as NaN.
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
		if err != nil {
			value = cty.NullVal(t)
		}
	}()
	switch holder := m.Child(name); {
	case holder.Has("msgpack"):
		return msgpack.Unmarshal(holder.Get("msgpack").Bytes(), t)
	case holder.Has("json"):
		return ctyjson.Unmarshal(holder.Get("json").Bytes(), t)
	default:
		return cty.NullVal(t), nil
	}
}

// MessagePack returns a Terraform value without decoding it. It is empty for one that is absent or in JSON.
func (m Message) MessagePack(name Field) []byte { return m.Child(name).Get("msgpack").Bytes() }

// SetValue encodes a Terraform value into a field.
func (m Message) SetValue(name Field, value cty.Value, t cty.Type) error {
	encoded, err := msgpack.Marshal(value, t)
	if err != nil {
		return fmt.Errorf("%s cannot be encoded: %w", name, err)
	}
	m.Clear(name)
	Set(m.Edit(name), "msgpack", encoded)
	return nil
}

// Identity returns a resource identity in MessagePack, or nil if there is none.
func (m Message) Identity(name Field) []byte {
	if data := m.Child(name).Child("identity_data"); data.Has("msgpack") {
		return data.Get("msgpack").Bytes()
	}
	return nil
}

// SetIdentity fills a field with a resource identity, unless that is nil.
func (m Message) SetIdentity(name Field, identity []byte) {
	if identity != nil {
		Set(m.Edit(name).Edit("identity_data"), "msgpack", identity)
	}
}

// DecodeIdentity returns an identity as an object, which is empty if there is none.
func DecodeIdentity(identity []byte) cty.Value {
	if t, err := msgpack.ImpliedType(identity); err == nil && t.IsObjectType() {
		if value, err := msgpack.Unmarshal(identity, t); err == nil {
			return cty.UnknownAsNull(value)
		}
	}
	return cty.EmptyObjectVal
}

// Paths decodes a repeated field of attribute paths.
func (m Message) Paths(name Field) []cty.Path {
	var paths []cty.Path
	for _, path := range m.Children(name) {
		paths = append(paths, path.path())
	}
	return paths
}

// SetPaths fills a repeated field of attribute paths.
func (m Message) SetPaths(name Field, paths []cty.Path) {
	m.Clear(name)
	for _, path := range paths {
		m.Append(name).setPath(path)
	}
}

func (m Message) path() cty.Path {
	var path cty.Path
	for _, step := range m.Children("steps") {
		switch {
		case step.Has("attribute_name"):
			path = path.GetAttr(step.Get("attribute_name").String())
		case step.Has("element_key_string"):
			path = path.IndexString(step.Get("element_key_string").String())
		default:
			path = path.Index(cty.NumberIntVal(step.Get("element_key_int").Int()))
		}
	}
	return path
}

// setPath stops at a set, since the protocol has no address for its elements.
func (m Message) setPath(path cty.Path) {
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			Set(m.Append("steps"), "attribute_name", step.Name)
		case cty.IndexStep:
			switch step.Key.Type() {
			case cty.String:
				Set(m.Append("steps"), "element_key_string", step.Key.AsString())
			case cty.Number:
				position, _ := step.Key.AsBigFloat().Int64()
				Set(m.Append("steps"), "element_key_int", position)
			default:
				return
			}
		}
	}
}
