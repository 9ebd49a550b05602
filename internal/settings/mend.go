package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
)

var mendSchema = func() *hcl.BodySchema {
	body := new(hcl.BodySchema)
	for _, name := range mend.Arguments() {
		body.Attributes = append(body.Attributes, hcl.AttributeSchema{Name: name})
	}
	return body
}()

// A use is one block's word on whether an argument of a mend is on.
type use struct {
	on     bool
	origin string
}

func (d *decoder) decodeMend(block *hcl.Block) hcl.Diagnostics {
	header := mend.Mend{Type: block.Labels[0], Path: block.Labels[1], Origin: originOf(block.TypeRange)}
	content, diags := block.Body.Content(mendSchema)
	diags = append(diags, checkLabels(header, block.LabelRanges)...)
	arguments := map[string]cty.Value{}
	for name, attribute := range content.Attributes {
		var more hcl.Diagnostics
		arguments[name], more = literalOrPaths(attribute)
		diags = append(diags, more...)
	}
	if diags.HasErrors() {
		return diags
	}
	on, off, mistakes := mend.Decode(header, arguments)
	for _, mistake := range mistakes {
		diags = append(diags, errorAt(content.Attributes[mistake.Argument].Expr.Range(), "Invalid "+mistake.Argument,
			"%s", mistake)...)
	}
	if len(on)+len(off)+len(mistakes) == 0 {
		return errorAt(block.DefRange, "Empty mend",
			"Say what it does, as in equivalent = \"duration\". Its arguments are %s.",
			strings.Join(mend.Arguments(), ", "))
	}
	// All blocks of a file must agree on whether an argument is on.
	for i, m := range slices.Concat(on, off) {
		this := use{i < len(on), m.Origin}
		if earlier, seen := d.subjects[m.Subject()]; seen && earlier.on != this.on {
			diags = append(diags, errorAt(content.Attributes[m.Argument()].NameRange, "Contradictory mends",
				"Of this block and the one at %s, only one sets %s to false. Keep one of the two.", earlier.origin,
				m.Argument())...)
		}
		d.subjects[m.Subject()] = this
	}
	d.file.Off = append(d.file.Off, off...)
	for _, m := range on {
		if key := m.Key(); !d.seen[key] {
			d.seen[key] = true
			d.file.Mends = append(d.file.Mends, m)
		}
	}
	return diags
}

func checkLabels(m mend.Mend, at []hcl.Range) (diags hcl.Diagnostics) {
	_, err := path.Match(m.Type, "")
	if err != nil || strings.Contains(m.Type, ".") || !m.IsPattern() && !hclsyntax.ValidIdentifier(m.Type) {
		diags = errorAt(at[0], "Invalid resource type",
			`%q is not a valid resource type, or a pattern such as "azurerm_*". `+
				"To name one resource, use where.", m.Type)
	}
	if mistake := mend.PathMistake(m.Path); mistake != "" {
		diags = append(diags, errorAt(at[1], "Invalid path", "%s", mistake)...)
	}
	return diags
}
