package examples

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/wire/schema"
)

// A jsonValue is a property of a body in JSON syntax. Only a schema can tell
// whether it is an argument or stands for blocks.
type jsonValue struct {
	hclsyntax.Expression
	source hcl.Expression
}

// A jsonBody says how to read one kind of block in JSON syntax.
type jsonBody struct {
	labels int
	blocks map[string]*jsonBody
	// source lists the properties that hold an expression. Any other string is a
	// template or, if plain is set, just text.
	source []string
	plain  bool
	// closed drops the properties that are not blocks.
	closed bool
}

var (
	jsonVariables = &jsonBody{plain: true}
	jsonDynamic   = &jsonBody{labels: 1, source: []string{"iterator"}, blocks: map[string]*jsonBody{"content": {}}}
	jsonModule    = &jsonBody{closed: true, blocks: map[string]*jsonBody{
		"resource": {labels: 2, source: []string{"provider"}, blocks: map[string]*jsonBody{"dynamic": jsonDynamic}},
		"provider": {labels: 1, blocks: map[string]*jsonBody{"dynamic": jsonDynamic}},
		"variable": {labels: 1, source: []string{"type"}, plain: true},
		"locals":   {},
		"terraform": {closed: true, blocks: map[string]*jsonBody{
			"backend": {closed: true}, "cloud": {closed: true}, "required_providers": jsonVariables,
		}},
	}}
)

// A translator gives JSON the syntax tree that the same module has in native syntax.
//
// hcl.Body reads both syntaxes, but only under a schema, and references must be
// listed and overrides merged before there is one. It also parses the templates in
// JSON strings itself, without the limit on nesting that hclfile sets.
type translator struct{ diags hcl.Diagnostics }

func translate(file hcl.Body, kind *jsonBody) (*hclsyntax.Body, hcl.Diagnostics) {
	// A property that is repeated is an error here. JSON libraries write none.
	attributes, diags := file.JustAttributes()
	t, body := &translator{diags}, &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		t.add(body, name, attributes[name].Expr, kind)
	}
	return body, t.diags
}

func (t *translator) add(body *hclsyntax.Body, name string, value hcl.Expression, kind *jsonBody) {
	var expr hclsyntax.Expression
	switch {
	case kind.blocks[name] != nil:
		body.Blocks = append(body.Blocks, t.blocks(name, nil, value, kind.blocks[name])...)
		return
	case kind.closed || name == "//":
		return
	case slices.Contains(kind.source, name):
		expr = t.expression(value, true)
	case kind.plain:
		expr = t.literal(value)
	default:
		expr = jsonValue{t.expression(value, false), value}
	}
	body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: value.Range(), NameRange: value.Range()}
}

// blocks reads an object for each label and then one for the body. An array may
// repeat any of them.
func (t *translator) blocks(blockType string, labels []string, value hcl.Expression, kind *jsonBody) (blocks hclsyntax.Blocks) {
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		for _, item := range items {
			blocks = append(blocks, t.blocks(blockType, labels, item, kind)...)
		}
		return blocks
	}
	pairs, diags := hcl.ExprMap(value)
	if diags.HasErrors() {
		if !t.literal(value).Val.IsNull() {
			t.diags = t.diags.Append(&hcl.Diagnostic{
				Severity: hcl.DiagError, Summary: "Incorrect JSON value type", Detail: "A " + blockType + " block needs an object.", Subject: value.Range().Ptr(),
			})
		}
		return nil
	}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: value.Range()}
	for _, pair := range pairs {
		name := hclfile.PlainText(pair.Key)
		if len(labels) == kind.labels {
			t.add(body, name, pair.Value, kind)
		} else if name != "//" {
			blocks = append(blocks, t.blocks(blockType, append(slices.Clip(labels), name), pair.Value, kind)...)
		}
	}
	if len(labels) < kind.labels {
		return blocks
	}
	return hclsyntax.Blocks{{Type: blockType, Labels: labels, Body: body, TypeRange: value.Range()}}
}

func (t *translator) expression(value hcl.Expression, isSource bool) hclsyntax.Expression {
	expr, diags := hclfile.Native(value, isSource)
	t.diags = t.diags.Extend(diags)
	return expr
}

func (t *translator) literal(value hcl.Expression) *hclsyntax.LiteralValueExpr {
	v, diags := value.Value(nil) // without a context, strings are not templates
	t.diags = t.diags.Extend(diags)
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: value.Range()}
}

// withBlocks returns a body in which the JSON properties that stand for blocks
// have become blocks. A body in native syntax stays as it is.
func withBlocks(body *hclsyntax.Body, shape schema.Shape) (*hclsyntax.Body, error) {
	t, resolved := &translator{}, &hclsyntax.Body{Attributes: maps.Clone(body.Attributes), Blocks: slices.Clone(body.Blocks)}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		value, isJSON := body.Attributes[name].Expr.(jsonValue)
		inner, kind := shape.Key(name), &jsonBody{}
		switch {
		case !isJSON:
			continue
		case name == "dynamic":
			kind = jsonDynamic
		case !inner.IsField() || !inner.IsBlock():
			continue
		case inner.IsMap():
			kind.labels = 1
		}
		delete(resolved.Attributes, name)
		resolved.Blocks = append(resolved.Blocks, t.blocks(name, nil, value.source, kind)...)
	}
	if t.diags.HasErrors() {
		return nil, t.diags
	}
	slices.SortStableFunc(resolved.Blocks, func(a, b *hclsyntax.Block) int { return a.TypeRange.Start.Byte - b.TypeRange.Start.Byte })
	return resolved, nil
}
