package tracer

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/values"
)

// A walk answers one question. It visits each expression once for each part of it that is asked about.
type walk struct {
	found        []Origin
	seen         map[visit]bool
	steps, depth int
	// unmasks is set once the walk has met nonsensitive(), and masks once it has met something marked as sensitive.
	unmasks, masks bool
}

type visit struct {
	expr   hclsyntax.Expression
	module *Module
	at     string

	exact, coarse bool
}

// A request is what a walk wants of an expression.
type request struct {
	at            selector
	exact, coarse bool
	via           []Hop
}

func (r request) part(at selector) request { return request{at, r.exact, r.coarse, r.via} }

// element asks for the rest of the selector in an element. If the whole was asked for, the element is just a part.
func (r request) element() request {
	_, rest := r.at.split()
	return request{rest, r.exact && len(r.at) > 0, r.coarse, r.via}
}

// ingredient asks for an expression that the value is computed from.
func (r request) ingredient(at ...cty.Value) request {
	return request{at: at, coarse: r.coarse, via: r.via}
}

func newWalk() *walk { return &walk{seen: map[visit]bool{}} }

func (w *walk) add(o Origin, expr hclsyntax.Expression, s *scope, r request) {
	o.Range, o.Module, o.Via, o.Exact, o.Coarse = expr.Range(), s.module, r.via, r.exact, r.coarse
	w.found = append(w.found, o)
}

func (w *walk) body(body *hclsyntax.Body, s *scope, r request, isTopLevel bool) {
	key, _ := r.at.split()
	names := []string{values.Text(key)}
	if !key.IsKnown() {
		names = argumentNames(body)
	}
	for _, name := range names {
		if isTopLevel && isMetaArgument(name) {
			continue
		}
		if attribute := body.Attributes[name]; attribute != nil {
			w.expression(attribute.Expr, s, r.element())
		} else {
			w.blocks(nestedBlocks(body, name), s, r.element())
		}
	}
}

func (w *walk) blocks(blocks []*hclsyntax.Block, s *scope, r request) {
	// A block of which there can be only one has no index.
	if index, _ := r.at.split(); index.Type() != cty.String {
		blocks, r = chooseBlocks(blocks, index), r.element()
	}
	for _, block := range blocks {
		forEach := block.Body.Attributes["for_each"]
		if block.Type != "dynamic" || forEach == nil {
			w.body(block.Body, s, r, false)
			continue
		}
		w.expression(forEach.Expr, s, r.ingredient(formKey))
		iterator := hclfile.BlockName(block)
		if named := block.Body.Attributes["iterator"]; named != nil {
			iterator = strings.Join(referenceNames(named.Expr), ".")
		}
		for _, content := range nestedBlocks(block.Body, "content") {
			w.body(content.Body, s.bind(binding{name: iterator, collection: forEach.Expr, isPair: true}), r, false)
		}
	}
}

func (w *walk) expression(expr hclsyntax.Expression, s *scope, r request) {
	here := visit{expr, s.module, r.at.String(), r.exact, r.coarse}
	if expr == nil || w.seen[here] || w.steps > MaxSteps {
		return
	}
	w.seen[here] = true
	if w.steps++; w.steps > MaxSteps || w.depth == MaxDepth {
		w.add(Origin{Kind: Untraced, Name: "an expression beyond the limit"}, expr, s, r)
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	if value, ok := constant(expr); ok {
		for _, key := range r.at {
			value, _ = values.Child(value, key)
		}
		r.exact = r.exact && (len(r.at) == 0 || !value.IsNull())
		w.add(Origin{Kind: Literal, Value: value}, expr, s, r)
		return
	}
	w.compound(expr, s, r)
}

func (w *walk) compound(expr hclsyntax.Expression, s *scope, r request) {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		w.reference(e, s, r)
	case *hclsyntax.RelativeTraversalExpr:
		w.expression(e.Source, s, r.part(r.at.after(traversalKeys(e.Traversal)...)))
	case *hclsyntax.IndexExpr:
		key, _ := constant(e.Key)
		w.expression(e.Collection, s, r.part(r.at.after(key)))
		w.expression(e.Key, s, r.ingredient())
	case *hclsyntax.SplatExpr:
		w.expression(e.Each, s.bind(binding{symbol: e.Item, collection: e.Source}), r.element())
	case *hclsyntax.AnonSymbolExpr:
		w.bound(s.lookUp("", e), nil, r)
	case *hclsyntax.ForExpr:
		w.expression(e.CollExpr, s, r.ingredient(formKey))
		inner := s.bind(binding{name: e.KeyVar}).bind(binding{name: e.ValVar, collection: e.CollExpr})
		w.ingredients(inner, r, e.KeyExpr, e.CondExpr)
		if e.Group {
			r = r.element()
		}
		w.expression(e.ValExpr, inner, r.element())
	case *hclsyntax.ObjectConsExpr:
		w.object(e, s, r)
	case *hclsyntax.TupleConsExpr:
		w.tuple(e, s, r)
	case *hclsyntax.FunctionCallExpr:
		w.call(e, s, r)
	case *hclsyntax.ConditionalExpr:
		w.expression(e.TrueResult, s, r)
		w.expression(e.FalseResult, s, r)
		w.ingredients(s, r, e.Condition)
	case *hclsyntax.ParenthesesExpr:
		w.expression(e.Expression, s, r)
	case *hclsyntax.TemplateWrapExpr:
		w.expression(e.Wrapped, s, r)
	case *hclsyntax.ObjectConsKeyExpr:
		w.expression(e.Wrapped, s, r)
	case *hclsyntax.TemplateExpr:
		w.ingredients(s, r, e.Parts...)
	case *hclsyntax.TemplateJoinExpr:
		w.ingredients(s, r, e.Tuple)
	case *hclsyntax.BinaryOpExpr:
		w.ingredients(s, r, e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		w.ingredients(s, r, e.Val)
	default:
		w.add(Origin{Kind: Untraced, Name: "an expression that could not be read"}, expr, s, r)
	}
}

func (w *walk) ingredients(s *scope, r request, exprs ...hclsyntax.Expression) {
	for _, expr := range exprs {
		w.expression(expr, s, r.ingredient())
	}
}

func (w *walk) object(e *hclsyntax.ObjectConsExpr, s *scope, r request) {
	if len(e.Items) == 0 && len(r.at) == 0 {
		w.add(Origin{Kind: Literal, Value: cty.EmptyObjectVal}, e, s, r)
	}
	wanted, rest := r.at.split()
	if wanted.Type() != cty.String && len(rest) > 0 {
		// In the JSON syntax, a list of one block may be written as that block.
		w.object(e, s, r.part(rest))
	}
	for _, item := range e.Items {
		key, isConstant := constant(item.KeyExpr)
		if !isConstant {
			w.ingredients(s, r, item.KeyExpr)
		}
		if mayMatch(wanted, key) {
			w.expression(item.ValueExpr, s, r.element())
		}
	}
}

func (w *walk) tuple(e *hclsyntax.TupleConsExpr, s *scope, r request) {
	if len(e.Exprs) == 0 && len(r.at) == 0 {
		w.add(Origin{Kind: Literal, Value: cty.EmptyTupleVal}, e, s, r)
	}
	wanted, _ := r.at.split()
	for i, element := range e.Exprs {
		// A string is the key of an element of a set.
		if mayMatch(wanted, cty.NumberIntVal(int64(i))) || wanted.Type() == cty.String && !wanted.RawEquals(formKey) {
			w.expression(element, s, r.element())
		}
	}
}

// The functions whose results hold their arguments' parts: under the same keys, or in other positions.
var (
	keepsKeys = []string{"merge", "coalesce", "try", "tomap", "tostring", "sensitive", "nonsensitive"}
	reorders  = []string{"concat", "toset", "tolist", "compact", "distinct", "sort", "reverse", "coalescelist",
		"values"}
)

// coarsensTime reports whether a call only compares a time, or writes it without its minutes and seconds.
func coarsensTime(function string, arguments []hclsyntax.Expression) bool {
	if function != "formatdate" || len(arguments) == 0 {
		return function == "timecmp"
	}
	format, isConstant := constant(arguments[0])
	return isConstant && !strings.ContainsAny(values.Text(format), "ms")
}

func (w *walk) call(e *hclsyntax.FunctionCallExpr, s *scope, r request) {
	name := strings.TrimPrefix(e.Name, "core::")
	if name == SomeFunction || slices.Contains(alwaysNew, name) || readsFiles(name) {
		w.add(Origin{Kind: Function, Name: name}, e, s, r)
	}
	w.unmasks, w.masks = w.unmasks || name == "nonsensitive", w.masks || name == "sensitive"
	r.coarse = r.coarse || coarsensTime(name, e.Args)
	first, rest := r.at.split()
	for i, argument := range e.Args {
		switch {
		case e.ExpandFinal:
			w.ingredients(s, r, argument)
		case slices.Contains(keepsKeys, name):
			w.expression(argument, s, r)
		case slices.Contains(reorders, name) && len(r.at) > 0 && !first.RawEquals(formKey):
			w.expression(argument, s, r.part(rest.after(anyKey)))
		case name == "lookup" && i == 0 && len(e.Args) > 1:
			key, _ := constant(e.Args[1])
			w.expression(argument, s, r.part(r.at.after(key)))
		case name == "lookup" && i == 2:
			w.expression(argument, s, r)
		case (name == "one" || name == "element") && i == 0:
			w.expression(argument, s, r.part(r.at.after(anyKey)))
		case name == "length" || name == "keys":
			w.expression(argument, s, r.ingredient(formKey))
		case (name == "jsonencode" || name == "yamlencode") && len(r.at) > 0 && !first.RawEquals(formKey):
			// A path may go on into the document that a string holds.
			w.expression(argument, s, r)
		default:
			w.ingredients(s, r, argument)
		}
	}
}
