package tracer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// A selector is the keys that lead to the part of a value that is asked about.
type selector []cty.Value

var (
	// anyKey stands for every element.
	anyKey = cty.DynamicVal
	// formKey is a key that nothing has. It asks only for what decides which elements a collection holds.
	formKey = cty.StringVal("\x00")
)

func selectorOf(path cty.Path) selector {
	at := make(selector, len(path))
	for i, step := range path {
		if at[i] = values.KeyOf(step); values.Opaque(at[i]) ||
			at[i].Type() != cty.String && at[i].Type() != cty.Number {
			at[i] = anyKey
		}
	}
	return at
}

// after puts keys in front. A selector that is cut short asks for more, and never for less.
func (s selector) after(keys ...cty.Value) selector {
	const longest = 32
	joined := slices.Concat(keys, s)
	return joined[:min(longest, len(joined))]
}

// split returns the first key, which is anyKey if there is none, and the others.
func (s selector) split() (cty.Value, selector) {
	if len(s) == 0 {
		return anyKey, nil
	}
	return s[0], s[1:]
}

func (s selector) String() string {
	var text strings.Builder
	for _, key := range s {
		if key.IsKnown() {
			text.WriteString(strconv.Quote(keyText(key)))
		} else {
			text.WriteByte('*')
		}
	}
	return text.String()
}

func keyText(key cty.Value) string {
	switch {
	case values.Opaque(key):
		return ""
	case key.Type() == cty.Number:
		// Writing out a huge exponent would take minutes.
		if number := key.AsBigFloat(); max(number.MantExp(nil), -number.MantExp(nil)) < 1024 {
			return number.Text('f', -1)
		}
		return key.AsBigFloat().Text('p', 0)
	case key.Type() == cty.Bool:
		return strconv.FormatBool(key.True())
	default:
		return values.Text(key)
	}
}

func mayMatch(a, b cty.Value) bool {
	if a.RawEquals(formKey) || b.RawEquals(formKey) {
		return false
	}
	isOpen := func(key cty.Value) bool { return values.Opaque(key) || !key.Type().IsPrimitiveType() }
	return isOpen(a) || isOpen(b) || keyText(a) == keyText(b)
}

// chooseBlocks picks a block by its position, unless a dynamic block makes that uncertain.
func chooseBlocks(blocks []*hclsyntax.Block, index cty.Value) []*hclsyntax.Block {
	i, err := strconv.Atoi(keyText(index))
	if err != nil || i < 0 || i >= len(blocks) ||
		slices.ContainsFunc(blocks[:i+1], func(b *hclsyntax.Block) bool { return b.Type == "dynamic" }) {
		return blocks
	}
	return blocks[i : i+1]
}
