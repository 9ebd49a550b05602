package tracer

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/values"
)

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "locals"},
}}

// topLevelBlocks gives a file in JSON the form of the native syntax, so that one walk serves both.
func topLevelBlocks(body hcl.Body) []*hclsyntax.Block {
	if native, ok := body.(*hclsyntax.Body); ok {
		return native.Blocks
	}
	// The CLI has accepted the file, and what is malformed is left out.
	content, _, _ := body.PartialContent(topLevel)
	var blocks []*hclsyntax.Block
	for _, declared := range content.Blocks {
		block := newBlock(declared.Type, declared.DefRange, declared.Labels...)
		attributes, _ := declared.Body.JustAttributes()
		for name, attribute := range attributes {
			addJSON(block, name, attribute.Expr)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func newBlock(blockType string, at hcl.Range, labels ...string) *hclsyntax.Block {
	return &hclsyntax.Block{
		Type: blockType, Labels: labels, Body: &hclsyntax.Body{Attributes: hclsyntax.Attributes{}},
		TypeRange: at, OpenBraceRange: at, CloseBraceRange: at,
	}
}

func setAttribute(block *hclsyntax.Block, name string, expr hclsyntax.Expression) {
	block.Body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: expr.Range(),
		NameRange: expr.Range()}
}

// addJSON adds a property to a block. Without a schema, an ordinary nested block cannot be told from an object.
func addJSON(block *hclsyntax.Block, name string, expr hcl.Expression) {
	isTraversal := name == "depends_on" || name == "provider" || name == "providers" || block.Type == "lifecycle"
	switch {
	case name == "lifecycle" || name == "content" && block.Type == "dynamic":
		addJSONBlock(block, newBlock(name, expr.Range()), expr)
	case name == "dynamic":
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			addJSONBlock(block, newBlock(name, pair.Key.Range(), jsonText(pair.Key)), pair.Value)
		}
	default:
		setAttribute(block, name, fromJSON(expr, isTraversal))
	}
}

func addJSONBlock(parent, block *hclsyntax.Block, body hcl.Expression) {
	if several, _ := hcl.ExprList(body); len(several) > 0 {
		for _, one := range several {
			addJSONBlock(parent, newBlock(block.Type, one.Range(), block.Labels...), one)
		}
		return
	}
	pairs, _ := hcl.ExprMap(body)
	for _, pair := range pairs {
		addJSON(block, jsonText(pair.Key), pair.Value)
	}
	parent.Body.Blocks = append(parent.Body.Blocks, block)
}

func jsonText(expr hcl.Expression) string {
	value, _ := expr.Value(nil) // without a context, a string is not a template
	return values.Text(value)
}

func fromJSON(expr hcl.Expression, isTraversal bool) hclsyntax.Expression {
	at := expr.Range()
	if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, fromJSON(element, isTraversal))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			item := hclsyntax.ObjectConsItem{KeyExpr: fromJSON(pair.Key, isTraversal),
				ValueExpr: fromJSON(pair.Value, isTraversal)}
			object.Items = append(object.Items, item)
		}
		return object
	}
	value, _ := expr.Value(nil)
	if text := values.Text(value); text != "" {
		if isTraversal {
			text = "${" + text + "}"
		}
		template, diags := hclfile.ParseTemplate([]byte(text), at.Filename, at.Start)
		if diags.HasErrors() {
			return &hclsyntax.ExprSyntaxError{Placeholder: cty.DynamicVal, SrcRange: at}
		}
		if parts, ok := template.(*hclsyntax.TemplateExpr); !ok || !parts.IsStringLiteral() {
			return template
		}
		value, _ = template.Value(nil)
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
}
