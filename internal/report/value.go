package report

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/values"
)

// longestValue is about how many characters of a value are shown.
const longestValue = 160

// literal writes a value on one line, without the attributes of its objects that are empty.
func literal(v cty.Value) string {
	var text strings.Builder
	writeLiteral(&text, v)
	return printable.Abridge(text.String(), longestValue)
}

func writeLiteral(text *strings.Builder, v cty.Value) {
	switch {
	case !v.IsKnown():
		text.WriteString("(known after apply)")
		return
	case v.IsNull():
		text.WriteString("null")
		return
	case v.Type() == cty.String:
		v = cty.StringVal(printable.Abridge(v.AsString(), 2*longestValue))
		fallthrough
	case !v.CanIterateElements():
		text.Write(hclwrite.TokensForValue(v).Bytes())
		return
	}
	opening, separator, closing := "[", "", "]"
	if values.HasKeys(v) {
		opening, closing = "{", "}"
	}
	text.WriteString(opening)
	for key, element := range v.Elements() {
		if text.Len() > 4*longestValue || v.Type().IsObjectType() && values.IsEmpty(element) && v.LengthInt() > 1 {
			continue
		}
		text.WriteString(separator)
		if separator = ", "; values.HasKeys(v) {
			text.WriteString(keyName(key) + " = ")
		}
		writeLiteral(text, element)
	}
	text.WriteString(closing)
}

func keyName(key cty.Value) string {
	if hclsyntax.ValidIdentifier(key.AsString()) {
		return key.AsString()
	}
	return literal(key)
}

// differingParts cuts from two long texts most of what they start and end with alike.
func differingParts(before, after cty.Value) (cty.Value, cty.Value) {
	const long, context = 60, 16
	a, b := []rune(values.Text(before)), []rune(values.Text(after))
	if min(len(a), len(b)) < long {
		return before, after
	}
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	cut := func(text []rune) cty.Value {
		part := string(text[max(0, start-context) : len(text)-max(0, end-context)])
		if start > context {
			part = "…" + part
		}
		if end > context {
			part += "…"
		}
		return cty.StringVal(part)
	}
	return cut(a), cut(b)
}

// innerPath spells a path inside a JSON or YAML text.
func innerPath(path cty.Path) string {
	var text strings.Builder
	for _, step := range path {
		if key := values.KeyOf(step); hclsyntax.ValidIdentifier(values.Text(key)) {
			text.WriteString("." + key.AsString())
		} else {
			text.WriteString("[" + literal(key) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
