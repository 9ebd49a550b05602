package tracer

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// A scope says what the names in an expression mean.
type scope struct {
	module *Module
	// repeated is the block whose for_each gives `each` its meaning, or nil.
	repeated *hclsyntax.Block
	// binding is the innermost name of a for expression, a splat or a dynamic block. It is read in outer.
	binding binding
	outer   *scope
}

// A binding names each element of a collection in turn. One for a key has no collection.
type binding struct {
	name       string
	symbol     *hclsyntax.AnonSymbolExpr
	collection hclsyntax.Expression
	// isPair is set where the element is under .value, beside its .key.
	isPair bool
}

func (s *scope) bind(b binding) *scope { return &scope{s.module, s.repeated, b, s} }

func (s *scope) lookUp(name string, symbol *hclsyntax.AnonSymbolExpr) *scope {
	for ; s.outer != nil; s = s.outer {
		if s.binding.name == name && s.binding.symbol == symbol {
			return s
		}
	}
	return nil
}

func (w *walk) bound(s *scope, keys selector, r request) {
	if s == nil || s.binding.collection == nil {
		return
	}
	at := r.at.after(keys...)
	if s.binding.isPair {
		var member cty.Value
		if member, at = at.split(); values.Text(member) == "key" {
			w.expression(s.binding.collection, s.outer, r.ingredient(formKey))
			return
		}
	}
	w.expression(s.binding.collection, s.outer, r.part(at.after(anyKey)))
}

func (w *walk) reference(e *hclsyntax.ScopeTraversalExpr, s *scope, r request) {
	root, keys := e.Traversal.RootName(), traversalKeys(e.Traversal[1:])
	if bound := s.lookUp(root, nil); bound != nil {
		w.bound(bound, keys, r)
		return
	}
	second, rest := r.at.after(keys...).split()
	name, m := values.Text(second), s.module
	switch root {
	case "count", "path", "terraform", "tofu", "self", "ephemeral":
	case "each":
		if s.repeated != nil && s.repeated.Body.Attributes["for_each"] != nil {
			each := binding{collection: s.repeated.Body.Attributes["for_each"].Expr, isPair: true}
			w.bound((&scope{module: m}).bind(each), keys, r)
		}
	case "local":
		if !w.through(m.qualify("local."+name), m.locals[name], &scope{module: m}, r.part(rest)) {
			w.add(Origin{Kind: Untraced, Name: m.qualify("local." + name)}, e, s, r)
		}
	case "var":
		w.variable(e, name, s, r.part(rest))
	case "module":
		w.moduleOutputs(e, name, s, r.part(rest))
	case "data":
		third, rest := rest.split()
		w.resource(e, "data."+name+"."+values.Text(third), s, r.part(rest))
	default:
		w.resource(e, root+"."+name, s, r.part(rest))
	}
}

// through goes on in the expression of a named value, and reports whether there is one.
func (w *walk) through(name string, attribute *hclsyntax.Attribute, s *scope, r request) bool {
	if attribute != nil {
		r.via = append(slices.Clip(r.via), Hop{name, attribute.SrcRange})
		w.expression(attribute.Expr, s, r)
	}
	return attribute != nil
}

func (w *walk) variable(e hclsyntax.Expression, name string, s *scope, r request) {
	m := s.module
	given, caller := m.config.inputs[name], &scope{module: m}
	if m.parent == nil {
		w.add(Origin{Kind: Input, Name: "var." + name}, e, s, r)
	} else {
		given, caller = m.call.Body.Attributes[name], &scope{module: m.parent, repeated: m.call}
	}
	w.noteSensitivity(m.variables[name])
	if hop := m.qualify("var." + name); !w.through(hop, given, caller, r) && m.variables[name] != nil {
		w.through(hop, m.variables[name].Body.Attributes["default"], &scope{module: m}, r)
	}
}

func (w *walk) noteSensitivity(declaration *hclsyntax.Block) {
	w.masks = w.masks || declaration != nil && declaration.Body.Attributes["sensitive"] != nil
}

func (w *walk) moduleOutputs(e hclsyntax.Expression, name string, s *scope, r request) {
	child := s.module.children[name]
	if child == nil || len(child.outputs) == 0 {
		w.add(Origin{Kind: Untraced, Name: s.module.qualify("module." + name)}, e, s, r)
		return
	}
	if isRepeated(child.call) {
		if instance, _ := r.at.split(); instance.RawEquals(formKey) {
			return
		}
		r = r.element()
	}
	wanted, _ := r.at.split()
	names := []string{values.Text(wanted)}
	if !wanted.IsKnown() {
		names = slices.Sorted(maps.Keys(child.outputs))
	}
	for _, output := range names {
		if block := child.outputs[output]; block != nil {
			w.noteSensitivity(block)
			w.through(child.qualify(output), block.Body.Attributes["value"], &scope{module: child}, r.element())
		}
	}
}

func (w *walk) resource(e hclsyntax.Expression, address string, s *scope, r request) {
	block := s.module.config.blocks[s.module.qualify(address)]
	if block == nil {
		w.add(Origin{Kind: Untraced, Name: s.module.qualify(address)}, e, s, r)
		return
	}
	o := Origin{Kind: Reference, Block: block, Instance: anyKey, Keys: r.at}
	if isRepeated(block.Syntax) {
		if o.Instance, o.Keys = r.at.split(); o.Instance.RawEquals(formKey) {
			return // which instances there are is known when planning
		}
	}
	w.add(o, e, s, r)
}

func isRepeated(block *hclsyntax.Block) bool {
	return block.Body.Attributes["count"] != nil || block.Body.Attributes["for_each"] != nil
}
