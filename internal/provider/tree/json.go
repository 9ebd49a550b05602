package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// ParseJSON reads one JSON value, with its numbers exact.
func ParseJSON(data []byte) (Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return Value{}, err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return Value{}, errors.New("text follows the JSON value")
	}
	return fromJSON(decoded)
}

func fromJSON(decoded any) (Value, error) {
	var err error
	switch decoded := decoded.(type) {
	case string:
		return NewString(decoded), nil
	case json.Number:
		return ParseNumber(decoded.String())
	case bool:
		return NewBool(decoded), nil
	case map[string]any:
		fields := make(Fields, len(decoded))
		for name, field := range decoded {
			if fields[name], err = fromJSON(field); err != nil {
				return Value{}, err
			}
		}
		return NewObject(fields), nil
	case []any:
		items := make([]Value, len(decoded))
		for i, item := range decoded {
			if items[i], err = fromJSON(item); err != nil {
				return Value{}, err
			}
		}
		return NewList(items...), nil
	default:
		return Value{}, nil
	}
}

// JSON returns the value with its members sorted, and anything unknown as null.
// The result is also YAML of the same meaning, which is how the API server
// reads an apply.
func (v Value) JSON() []byte { return v.appendJSON(nil) }

// String returns the JSON.
func (v Value) String() string { return string(v.JSON()) }

// MarshalJSON lets a Value be part of a larger document.
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

// UnmarshalJSON lets a Value be part of a larger document.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseJSON(data)
	return err
}

func (v Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case String:
		return appendQuoted(out, v.text)
	case Number, Bool:
		return append(out, v.text...)
	case Object:
		out = append(out, '{')
		for i, name := range v.Names() {
			if i > 0 {
				out = append(out, ',')
			}
			out = v.fields[name].appendJSON(append(appendQuoted(out, name), ':'))
		}
		return append(out, '}')
	case List:
		out = append(out, '[')
		for i, item := range v.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	default:
		return append(out, "null"...)
	}
}

// appendQuoted escapes more than encoding/json does: YAML refuses DEL and the
// C1 controls, and takes some other characters for line breaks.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r < 0x20, r >= 0x7f && r <= 0x9f, r == 0x2028, r == 0x2029, r == 0xfeff, r == 0xfffe, r == 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
