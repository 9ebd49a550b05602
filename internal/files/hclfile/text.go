package hclfile

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// JSONText returns a JSON file's content as UTF-8 without a byte-order mark, which Go's decoder refuses. Some editors
// write one, and PowerShell's > writes UTF-16.
func JSONText(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // it replaces what it cannot decode
	return text
}
