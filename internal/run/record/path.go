package record

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Path is an attribute's path that may be shown, such as rule[0].days.
type Path struct{ text string }

// NewPath spells a path as HCL does. [*] stands for a step that would show a value:
// an element of a set, or a key that the user chose below a sensitive attribute.
func NewPath(root *schema.Object, path cty.Path) Path {
	var text strings.Builder
	shape := root.Shape()
	for _, step := range path {
		key := values.KeyOf(step)
		switch {
		case !key.IsKnown() || key.IsNull() || shape.Type.IsSetType():
			text.WriteString("[*]")
			shape = shape.Index(0)
		case key.Type() == cty.String:
			text.WriteString(keyStep(shape, key.AsString()))
			shape = shape.Key(key.AsString())
		case key.Type() == cty.Number:
			position, _ := key.AsBigFloat().Int64()
			text.WriteString("[" + key.AsBigFloat().Text('f', 0) + "]")
			shape = shape.Index(max(0, int(position)))
		default: // an element of a set inside a dynamic value
			text.WriteString("[*]")
			shape = shape.Index(0)
		}
	}
	return Path{strings.TrimPrefix(text.String(), ".")}
}

func keyStep(shape schema.Shape, key string) string {
	inSchema := shape.Type.IsObjectType() && shape.Type.HasAttribute(key)
	switch {
	case shape.Secret && !inSchema:
		return "[*]"
	case shape.IsMap() || !hclsyntax.ValidIdentifier(key):
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(key)).Bytes()) + "]"
	default:
		return "." + key
	}
}

func (p Path) String() string { return p.text }

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.text), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	p.text = string(text)
	return nil
}
