package mend

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/values"
)

// Format returns the blocks to paste into the settings, each with its risk in a
// comment. The text ends with a newline, unless there are no mends.
func Format(mends []Mend) string { return FormatWithComment("", mends) }

// FormatWithComment is Format with a comment above the first block. Whatever the comment holds stays a comment.
func FormatWithComment(comment string, mends []Mend) string {
	file := hclwrite.NewEmptyFile()
	appendComment(file.Body(), comment)
	for i, m := range mends {
		if i > 0 {
			file.Body().AppendNewline()
		}
		body := file.Body().AppendNewBlock("mend", []string{m.Type, m.Path}).Body()
		appendComment(body, "Risk: "+m.Risk())
		if len(m.Where) > 0 {
			body.SetAttributeRaw(whereArgument, TokensFor(m.Where.encode()))
		}
		arguments := m.Kind.encode()
		for _, name := range m.Kind.arguments() {
			if value, given := arguments[name]; given {
				body.SetAttributeRaw(name, TokensFor(value))
			}
		}
	}
	return string(file.Bytes())
}

// Risk says what the mend may get wrong, in one or more short lines.
func (m Mend) Risk() string { return m.Kind.risk() }

func appendComment(body *hclwrite.Body, text string) {
	for line := range strings.Lines(text) {
		written := strings.TrimSpace("# "+printable.Line(line)) + "\n"
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte(written)}})
	}
}

// TokensFor differs from hclwrite.TokensForValue in that it quotes the key "for", which would start a loop.
func TokensFor(value cty.Value) hclwrite.Tokens {
	switch {
	case !values.IsContainer(value):
		return hclwrite.TokensForValue(value)
	case values.HasKeys(value):
		var entries []hclwrite.ObjectAttrTokens
		for key, element := range value.Elements() {
			name := hclwrite.TokensForValue(key)
			if text := key.AsString(); hclsyntax.ValidIdentifier(text) && text != "for" {
				name = hclwrite.TokensForIdentifier(text)
			}
			entries = append(entries, hclwrite.ObjectAttrTokens{Name: name, Value: TokensFor(element)})
		}
		return hclwrite.TokensForObject(entries)
	default:
		var elements []hclwrite.Tokens
		for _, element := range value.Elements() {
			elements = append(elements, TokensFor(element))
		}
		return hclwrite.TokensForTuple(elements)
	}
}
