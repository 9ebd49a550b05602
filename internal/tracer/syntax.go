package tracer

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/values"
)

func nestedBlocks(body *hclsyntax.Body, name string) []*hclsyntax.Block {
	var found []*hclsyntax.Block
	for _, block := range body.Blocks {
		if hclfile.BlockName(block) == name {
			found = append(found, block)
		}
	}
	return found
}

// argumentNames lists a body's attributes and the types of its blocks.
func argumentNames(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, hclfile.BlockName(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isMetaArgument(name string) bool {
	return slices.Contains([]string{"count", "for_each", "depends_on", "provider", "lifecycle", "provisioner",
		"connection"}, name)
}

// constant evaluates a literal or a bare name, and nothing that could take long.
func constant(expr hclsyntax.Expression) (cty.Value, bool) {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, true
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return cty.StringVal(name), true
		}
		return constant(e.Wrapped)
	case *hclsyntax.UnaryOpExpr:
		if _, ok := e.Val.(*hclsyntax.LiteralValueExpr); ok {
			value, diags := e.Value(nil)
			return value, !diags.HasErrors()
		}
	case *hclsyntax.TemplateExpr:
		isComputed := func(part hclsyntax.Expression) bool {
			literal, ok := part.(*hclsyntax.LiteralValueExpr)
			return !ok || literal.Val.Type() != cty.String
		}
		if !slices.ContainsFunc(e.Parts, isComputed) {
			value, diags := e.Value(nil)
			return value, !diags.HasErrors()
		}
	}
	return cty.DynamicVal, false
}

func constantText(attribute *hclsyntax.Attribute) string {
	if attribute == nil {
		return ""
	}
	value, _ := constant(attribute.Expr)
	return values.Text(value)
}

func traversalKeys(traversal hcl.Traversal) []cty.Value {
	keys := make([]cty.Value, len(traversal))
	for i, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			keys[i] = cty.StringVal(step.Name)
		case hcl.TraverseAttr:
			keys[i] = cty.StringVal(step.Name)
		case hcl.TraverseIndex:
			keys[i] = step.Key
		default:
			keys[i] = anyKey
		}
	}
	return keys
}

// traversalNames returns the names in a traversal, without its indexes.
func traversalNames(traversal hcl.Traversal) []string {
	var names []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}

// referenceNames returns the names in an expression that is just a reference, such as an element of depends_on.
func referenceNames(expr hclsyntax.Expression) []string {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return traversalNames(e.Traversal)
	case *hclsyntax.ObjectConsKeyExpr:
		return referenceNames(e.Wrapped)
	case *hclsyntax.TemplateWrapExpr:
		return referenceNames(e.Wrapped)
	case *hclsyntax.IndexExpr:
		return referenceNames(e.Collection)
	}
	return nil
}

func listElements(attribute *hclsyntax.Attribute) []hclsyntax.Expression {
	if attribute != nil {
		if tuple, ok := attribute.Expr.(*hclsyntax.TupleConsExpr); ok {
			return tuple.Exprs
		}
	}
	return nil
}
