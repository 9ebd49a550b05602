package adopt

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A reference is one or two names, such as aws.west or time_static.start. An
// instance key may follow it.
type reference struct {
	first, second string
	names         hcl.Range // without the key
	whole         hcl.Range
}

// parseReference also reads the quoted form that Terraform 0.11 required.
func parseReference(expr hcl.Expression) (ref reference, ok bool) {
	ref.whole = expr.Range()
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey {
		expr = key.Wrapped
	}
	if index, isIndexed := expr.(*hclsyntax.IndexExpr); isIndexed {
		expr = index.Collection
	}
	if quoted, isQuoted := literal(expr); isQuoted {
		quoted, _, _ = strings.Cut(quoted, "[")
		ref.first, ref.second, _ = strings.Cut(quoted, ".")
		ref.names = expr.Range()
		return ref, hclsyntax.ValidIdentifier(ref.first) && (ref.second == "" || hclsyntax.ValidIdentifier(ref.second))
	}
	steps, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		return ref, false
	}
	ref.first, ref.names = steps.RootName(), steps[0].SourceRange()
	if len(steps) > 1 {
		second, isName := steps[1].(hcl.TraverseAttr)
		if !isName {
			return ref, false
		}
		ref.second, ref.names = second.Name, steps[:2].SourceRange()
	}
	return ref, true
}

// key returns the instance key that follows a reference, such as "[each.key]".
func (f *file) key(ref reference) string {
	if ref.names.End.Byte >= ref.whole.End.Byte {
		return ""
	}
	return string(f.Source[ref.names.End.Byte:ref.whole.End.Byte])
}

// A pass is one entry of a module call's providers argument.
type pass struct {
	child, parent reference
}

// passes reads the providers argument of a module block. ok is false if it has
// one that is not a plain map of references.
func (b *block) passes() (passes []pass, ok bool) {
	attribute := b.attribute("providers")
	if attribute == nil {
		return nil, true
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	for _, pair := range pairs {
		child, childOK := parseReference(pair.Key)
		parent, parentOK := parseReference(pair.Value)
		if !childOK || !parentOK {
			return nil, false
		}
		passes = append(passes, pass{child, parent})
	}
	return passes, !diags.HasErrors()
}
