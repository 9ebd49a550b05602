package adopt

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// trace returns what an expression may hold, and notes each reference in it to a Secret's values.
func (s scope) trace(expr hclsyntax.Node) holdings {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return s.traverse(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return s.steps(s.trace(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		s.trace(e.Key)
		return s.trace(e.Collection)
	case *hclsyntax.SplatExpr:
		return s.with(splatItem, s.trace(e.Source)).trace(e.Each)
	case *hclsyntax.AnonSymbolExpr:
		return s.bound[splatItem]
	case *hclsyntax.ForExpr:
		inner := s.with(e.ValVar, s.trace(e.CollExpr))
		for _, part := range []hclsyntax.Expression{e.KeyExpr, e.CondExpr} {
			if part != nil {
				inner.trace(part)
			}
		}
		return inner.trace(e.ValExpr)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "lookup" && len(e.Args) > 1 {
			key, _ := literal(e.Args[1])
			return union(s.step(s.trace(e.Args[0]), key, e.Args[1].Range()), s.traceAll(operands(e)[1:]))
		}
	}
	return s.traceAll(operands(expr))
}

func (s scope) traceAll(nodes []hclsyntax.Node) (all holdings) {
	for _, node := range nodes {
		all = union(all, s.trace(node))
	}
	return all
}

// union changes neither argument, since a name may own it.
func union(a, b holdings) holdings {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func (s scope) traverse(traversal hcl.Traversal) holdings {
	if value, isBound := s.bound[traversal.RootName()]; isBound {
		return s.steps(value, traversal[1:])
	}
	if len(traversal) < 2 {
		return nil
	}
	return s.steps(s.names[name{s.module, traversal.RootName() + "." + stepName(traversal[1])}], traversal[2:])
}

func (s scope) steps(value holdings, steps hcl.Traversal) holdings {
	for _, step := range steps {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			value = maps.Clone(value)
			maps.DeleteFunc(value, func(h held, _ bool) bool { return h.output != "" && h.output != attribute.Name })
		}
		value = s.step(value, stepName(step), step.SourceRange())
	}
	return value
}

func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// The members that lead away from a Secret's values. Any other name is taken for the
// key of an instance or a collection, which still holds the same.
var (
	otherAttributes = []string{"manifest", "computed_fields", "field_manager", "timeouts", "wait", "wait_for"}
	otherFields     = []string{"apiVersion", "kind", "metadata", "type", "immutable", "spec", "status"}
)

// step returns what a member of a value may hold.
func (s scope) step(value holdings, member string, at hcl.Range) holdings {
	if len(value) == 0 {
		return nil
	}
	next := holdings{}
	for h := range value {
		switch {
		case h.output != "" && h.output == member:
			next[held{resource: h.resource, isObject: h.isObject}] = true
		case h.output != "": // an instance of the module
			next[h] = true
		case !h.isObject && member == "object":
			next[held{resource: h.resource, isObject: true}] = true
		case !h.isObject && slices.Contains(otherAttributes, member):
		case h.isObject && (member == "data" || member == "stringData"):
			s.found[secretReference{at.Filename, at.Start.Line, h.resource, member}] = true
		case h.isObject && slices.Contains(otherFields, member):
		default:
			next[h] = true
		}
	}
	return next
}

// operands returns the nodes directly within a node.
func operands(node hclsyntax.Node) []hclsyntax.Node {
	var finder operandFinder
	_ = hclsyntax.Walk(node, &finder) // it reports nothing
	return finder.operands
}

type operandFinder struct {
	depth    int
	operands []hclsyntax.Node
}

func (f *operandFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if f.depth == 1 {
		f.operands = append(f.operands, node)
	}
	f.depth++
	return nil
}

func (f *operandFinder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.depth--
	return nil
}
