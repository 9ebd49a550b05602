package planjson

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// BlockAddress leaves the keys out of an instance's address.
func BlockAddress(address string) string { return instanceKey.ReplaceAllString(address, "") }

// InstanceKeys leaves all but the keys out of an instance's address, as in ["a"][0].
func InstanceKeys(address string) string {
	return strings.Join(instanceKey.FindAllString(address, -1), "")
}

// WithoutLastKey shortens what InstanceKeys has returned.
func WithoutLastKey(keys string) string {
	all := instanceKey.FindAllString(keys, -1)
	return strings.Join(all[:max(0, len(all)-1)], "")
}

// HideKeys puts a note in place of each of some keys, wherever they stand in a text.
func HideKeys(text string, hidden map[string]bool) string {
	if len(hidden) == 0 {
		return text
	}
	return instanceKey.ReplaceAllStringFunc(text, func(key string) string {
		if hidden[key] {
			return "[(sensitive)]"
		}
		return key
	})
}

// KeyText writes a known key as an address has it.
func KeyText(key cty.Value) string { return "[" + string(hclwrite.TokensForValue(key).Bytes()) + "]" }
