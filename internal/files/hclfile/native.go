package hclfile

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Native gives a value in JSON syntax the tree that it has in native syntax. Each string is a template or, with
// isSource, the source of an expression. One that cannot be parsed becomes a syntax error in the tree.
func Native(value hcl.Expression, isSource bool) (hclsyntax.Expression, hcl.Diagnostics) {
	at := value.Range()
	var all hcl.Diagnostics
	part := func(inner hcl.Expression) hclsyntax.Expression {
		expr, diags := Native(inner, isSource)
		all = all.Extend(diags)
		return expr
	}
	if elements, diags := hcl.ExprList(value); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, part(element))
		}
		return tuple, all
	}
	if pairs, diags := hcl.ExprMap(value); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			item := hclsyntax.ObjectConsItem{KeyExpr: part(pair.Key), ValueExpr: part(pair.Value)}
			object.Items = append(object.Items, item)
		}
		return object, all
	}
	literal, diags := value.Value(nil)
	text := PlainText(value)
	if text == "" {
		return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: at}, diags
	}
	if isSource {
		text = "${" + text + "}"
	}
	parsed, diags := ParseTemplate([]byte(text), at.Filename, at.Start)
	if diags.HasErrors() {
		return &hclsyntax.ExprSyntaxError{Placeholder: cty.DynamicVal, SrcRange: at}, diags
	}
	if wrapped, ok := parsed.(*hclsyntax.TemplateWrapExpr); ok && isSource {
		return wrapped.Wrapped, nil
	}
	if template, ok := parsed.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		literal, _ = template.Value(nil) // which takes out the escapes
		return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: at}, nil
	}
	return parsed, nil
}

// PlainText returns the string that an expression is, or "". In JSON syntax it is not read as a template.
func PlainText(expr hcl.Expression) string {
	if v, _ := expr.Value(nil); v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
		return v.AsString()
	}
	return ""
}

// BlockName returns the type of a block, or that of the blocks that a dynamic one makes.
func BlockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) > 0 {
		return block.Labels[0]
	}
	return block.Type
}
