package diagnose

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// unknowns says where a value is unknown. With it a configuration is looked up by
// its known parts, rather than compared with that of every other create.
type unknowns struct {
	// Here is set for an unknown, and for a set that holds one.
	Here bool `json:",omitempty"`
	// Below is by attribute name, key or position.
	Below map[string]unknowns `json:",omitempty"`
}

func unknownsIn(v cty.Value) unknowns {
	switch {
	case v.IsWhollyKnown():
		return unknowns{}
	case !v.IsKnown() || v.Type().IsSetType():
		return unknowns{Here: true}
	}
	below := map[string]unknowns{}
	for key, element := range v.Elements() {
		if !element.IsWhollyKnown() {
			below[keyText(key)] = unknownsIn(element)
		}
	}
	return unknowns{Below: below}
}

// fingerprint is the same for values that differ only at these places.
func (u unknowns) fingerprint(v cty.Value) string {
	hash := sha256.New()
	u.write(hash, v)
	return string(hash.Sum(nil))
}

// write leaves types out, since the type of a dynamic value can depend on an unknown in it.
func (u unknowns) write(w io.Writer, v cty.Value) {
	switch {
	case u.Here || !v.IsKnown():
		fmt.Fprint(w, "?")
	case v.IsNull():
		fmt.Fprint(w, "null")
	case v.Type().IsSetType():
		for _, element := range v.Elements() {
			unknowns{}.write(w, element)
			fmt.Fprint(w, ",")
		}
	case v.CanIterateElements():
		fmt.Fprint(w, "{")
		for key, element := range v.Elements() {
			fmt.Fprintf(w, "%q:", keyText(key))
			u.Below[keyText(key)].write(w, element)
		}
		fmt.Fprint(w, "}")
	case v.Type() == cty.Number:
		// A fraction has another precision once it has been through the state's JSON.
		fmt.Fprint(w, v.AsBigFloat().Text('g', -1))
	default:
		fmt.Fprint(w, v.GoString())
	}
}

func keyText(key cty.Value) string {
	if key.Type() == cty.String {
		return key.AsString()
	}
	position, _ := key.AsBigFloat().Int64()
	return strconv.FormatInt(position, 10)
}
