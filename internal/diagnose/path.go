package diagnose

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// PublicPath spells a path as HCL does, with only names from the schema and positions in lists, as
// in rule[0].tags[*]. [*] stands for an element of a set, and for a key that the user chose.
func PublicPath(o *timeline.Object, path cty.Path) string {
	return spellPath(o, path, func(cty.Path) bool { return false })
}

// PublicPath also names the way through a value of any type, such as a manifest, as far as nothing
// sensitive can have given those names. The last is left out, since it is mostly of the user's choice.
func (d Diagnosis) PublicPath(path cty.Path) string {
	o := d.Object()
	return spellPath(o, path, func(prefix cty.Path) bool {
		name, holder := values.Text(values.KeyOf(prefix[len(prefix)-1])), o.Schema.Shape().At(prefix[:len(prefix)-1])
		return name != "" && len(prefix) < len(path) && holder.IsDynamic() && !holder.Secret && d.Block != nil &&
			(o.Listing == nil || o.MayShowKeys(prefix)) && !d.Block.MayHideKey(name)
	})
}

// ShownPath is PublicPath with each key that the CLI's plan would show.
func ShownPath(o *timeline.Object, path cty.Path) string {
	return spellPath(o, path, o.MayShowKeys)
}

func spellPath(o *timeline.Object, path cty.Path, mayShowKey func(cty.Path) bool) string {
	var text strings.Builder
	shape := o.Schema.Shape()
	for i, step := range path {
		switch key := values.KeyOf(step); {
		case values.Opaque(key) || shape.Type.IsSetType():
			text.WriteString("[*]")
		case key.Type() == cty.Number && !shape.IsDynamic():
			text.WriteString("[" + key.AsBigFloat().Text('f', 0) + "]")
		case key.Type() == cty.String && shape.Type.IsObjectType() && shape.Type.HasAttribute(key.AsString()) &&
			(i == 0 || !o.GuessedSchema || o.MayShowKeys(path[:i+1])):
			text.WriteString("." + key.AsString())
		case !key.Type().IsPrimitiveType() || !mayShowKey(path[:i+1]):
			text.WriteString("[*]")
		case key.Type() == cty.String && !shape.IsMap() && hclsyntax.ValidIdentifier(key.AsString()):
			text.WriteString("." + key.AsString())
		default:
			text.WriteString("[" + string(hclwrite.TokensForValue(key).Bytes()) + "]")
		}
		shape = shape.Step(step)
	}
	return strings.TrimPrefix(text.String(), ".")
}
