package settings

import (
	"math"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// literal returns the value of an argument that is written out. Nothing else is
// evaluated, so no file can keep the launcher busy.
func literal(name string, expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	written, huge := true, false
	_ = hclsyntax.VisitAll(expr.(hclsyntax.Expression), func(node hclsyntax.Node) hcl.Diagnostics { // it returns none
		written = written && isLiteral(node)
		huge = huge || isHugeNumber(node)
		return nil
	})
	switch {
	case huge:
		return cty.NilVal, errorAt(expr.Range(), "Invalid "+name, "It holds a number that is out of range.")
	case !written:
		return cty.NilVal, errorAt(expr.Range(), "Invalid "+name,
			"It takes no references, functions or operators. Write its value out, with text in quotes.")
	default:
		return expr.Value(nil)
	}
}

// literalOrPaths is literal, but takes the elements of a list, such as rule.days, with or without quotes.
func literalOrPaths(attribute *hcl.Attribute) (cty.Value, hcl.Diagnostics) {
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return literal(attribute.Name, attribute.Expr)
	}
	elements := make([]cty.Value, len(list.Exprs))
	for i, expr := range list.Exprs {
		var diags hcl.Diagnostics
		if reference, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
			elements[i] = cty.StringVal(string(hclwrite.TokensForTraversal(reference.Traversal).Bytes()))
		} else if elements[i], diags = literal(attribute.Name, expr); diags.HasErrors() {
			return cty.NilVal, diags
		}
	}
	return cty.TupleVal(elements), nil
}

// isHugeNumber finds a number such as 1e99999999, which would take minutes to print.
func isHugeNumber(node hclsyntax.Node) bool {
	literal, ok := node.(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.Type() == cty.Number && math.Abs(float64(literal.Val.AsBigFloat().MantExp(nil))) > 1024
}

func isLiteral(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.ParenthesesExpr:
		return true
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		return true
	case *hclsyntax.UnaryOpExpr:
		_, isSign := node.Val.(*hclsyntax.LiteralValueExpr)
		return isSign && node.Op == hclsyntax.OpNegate
	default:
		return false
	}
}
