package settings

import (
	"math"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// literal returns the value of an argument that is written out. Nothing else is
// evaluated, so no file can keep the launcher busy.
func (d *decoder) literal(attribute *hclsyntax.Attribute) (cty.Value, bool) {
	written, huge := true, false
	_ = hclsyntax.VisitAll(attribute.Expr, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor returns no diagnostics
		written = written && isLiteral(node)
		huge = huge || isHugeNumber(node)
		return nil
	})
	if huge {
		d.addf(attribute.Expr.Range(), "%s holds a number that is out of range.", attribute.Name)
		return cty.NilVal, false
	}
	if !written {
		d.addf(attribute.Expr.Range(), "%s takes no references, functions or operators. Write its value out, with text in quotes.", attribute.Name)
		return cty.NilVal, false
	}
	value, diags := attribute.Expr.Value(nil)
	return value, d.report(diags)
}

// isHugeNumber finds a number such as 1e99999999, which would take minutes to print.
func isHugeNumber(node hclsyntax.Node) bool {
	literal, ok := node.(*hclsyntax.LiteralValueExpr)
	return ok && literal.Val.Type() == cty.Number && math.Abs(float64(literal.Val.AsBigFloat().MantExp(nil))) > 1024
}

func isLiteral(node hclsyntax.Node) bool {
	switch node.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr, *hclsyntax.ParenthesesExpr:
		return true
	default:
		return false
	}
}

func isString(value cty.Value) bool { return value.Type() == cty.String && !value.IsNull() }
