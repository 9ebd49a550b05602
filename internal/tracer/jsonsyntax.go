package tracer

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/hclfile"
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
			addJSONBlock(block, newBlock(name, pair.Key.Range(), hclfile.PlainText(pair.Key)), pair.Value)
		}
	default:
		native, _ := hclfile.Native(expr, isTraversal) // an error stands in the tree
		setAttribute(block, name, native)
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
		addJSON(block, hclfile.PlainText(pair.Key), pair.Value)
	}
	parent.Body.Blocks = append(parent.Body.Blocks, block)
}
