package values

import (
	"crypto/sha256"
	"io"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// A Fingerprint stands for a value, as a map's key.
type Fingerprint [sha256.Size]byte

// FingerprintOf is the same for values with the same content. Types do not count, and
// all unknowns are alike, so it survives the way through a state or a plan's JSON.
func FingerprintOf(v cty.Value) Fingerprint {
	hash := sha256.New()
	writeContent(hash, v)
	return Fingerprint(hash.Sum(nil))
}

func writeContent(w io.Writer, v cty.Value) {
	write := func(text string) { _, _ = io.WriteString(w, text) } // a hash never fails
	switch {
	case !v.IsKnown():
		write("?")
	case v.IsNull():
		write("null")
	case !v.CanIterateElements():
		key := primitiveKey(v)
		write(strconv.Itoa(len(key)) + ":" + key)
	case v.Type().IsSetType():
		// The order of a set's elements depends on their types and on their unknowns.
		var elements []string
		for _, element := range v.Elements() {
			fingerprint := FingerprintOf(element)
			elements = append(elements, string(fingerprint[:]))
		}
		slices.Sort(elements)
		write("<" + strconv.Itoa(len(elements)))
		for _, element := range elements {
			write(element)
		}
	default:
		write("{")
		for key, element := range v.Elements() {
			if key.Type() == cty.String {
				write("key")
				writeContent(w, key)
			}
			writeContent(w, element)
		}
		write("}")
	}
}

// primitiveKey is a short text that two primitives share exactly if they are equal.
func primitiveKey(v cty.Value) string {
	const longest = 256
	switch v.Type() {
	case cty.Bool:
		return strconv.FormatBool(v.True())
	case cty.Number:
		// A fraction has another precision once it has been through JSON.
		return v.AsBigFloat().Text('g', -1)
	}
	if text := v.AsString(); len(text) <= longest {
		return `"` + text
	}
	hash := sha256.New()
	_, _ = io.WriteString(hash, v.AsString()) // a hash never fails
	return "#" + string(hash.Sum(nil))
}
