package tracer

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/planjson"
)

// What a plan's JSON says of an expression that is not constant is written as a call of one of these.
const (
	// SomeFunction stands for an expression that refers to nothing. It can only be made of function calls.
	SomeFunction = "a function"
	someUse      = "a use of"
)

// FromPlan reads the configuration that a plan's JSON holds. It returns nil if there is none.
func FromPlan(plan *planjson.Plan) *Config {
	if plan.Configuration.Root == nil {
		return nil
	}
	c := newConfig()
	providers := map[string][]*hclsyntax.Block{}
	for _, provider := range plan.Configuration.Providers {
		block := blockFromPlan("provider", provider.Body, provider.Name)
		setAttribute(block, "alias", &hclsyntax.LiteralValueExpr{Val: planjson.Value(provider.Alias)})
		// A module that merely requires a provider is listed too.
		if provider.Module == "" || len(provider.Expressions) > 0 {
			providers[provider.Module] = append(providers[provider.Module], block)
		}
	}
	c.root = c.newModule(nil, nil)
	c.root.readPlanned(plan.Configuration.Root, providers)
	return c
}

// Best returns the text if that is what a plan was made from, and otherwise what the plan's JSON has of it.
func Best(plan *planjson.Plan, text *Config) *Config {
	planned := FromPlan(plan)
	if text.fits(planned) {
		return text
	}
	return planned
}

// fits reports whether the text declares the same resources as a plan, and refers to the same ones in each.
func (c *Config) fits(planned *Config) bool {
	if planned == nil || len(c.blocks) == 0 || len(c.blocks) != len(planned.blocks) {
		return false
	}
	for address, other := range planned.blocks {
		own := c.blocks[address]
		if own == nil {
			return false
		}
		for name, attribute := range other.Syntax.Body.Attributes {
			written := own.Syntax.Body.Attributes[name]
			if name != "provider" && written != nil &&
				!maps.Equal(referredNames(written.Expr), referredNames(attribute.Expr)) {
				return false
			}
		}
	}
	return true
}

func referredNames(expr hclsyntax.Expression) map[string]bool {
	names := map[string]bool{}
	for _, traversal := range expr.Variables() {
		parts := traversalNames(traversal)
		names[strings.Join(parts[:min(2, len(parts))], ".")] = true
	}
	return names
}

func (m *Module) readPlanned(planned *planjson.Module, providers map[string][]*hclsyntax.Block) {
	if planned == nil {
		return
	}
	blocks := providers[m.Address]
	for _, resource := range planned.Resources {
		block := blockFromPlan("resource", resource.Body, resource.Type, resource.Name)
		if resource.Mode == "data" {
			block.Type = "data"
		}
		// The key of a provider that a module has for itself starts with the module's address.
		if name := resource.ProviderKey[strings.LastIndex(resource.ProviderKey, ":")+1:]; name != "" {
			setAttribute(block, "provider", parseReference(name))
		}
		blocks = append(blocks, block)
	}
	for name, output := range planned.Outputs {
		body := planjson.Body{Expressions: map[string]any{"value": output.Expression}, DependsOn: output.DependsOn}
		blocks = append(blocks, blockFromPlan("output", body, name))
	}
	m.declare(blocks)
	for _, name := range slices.Sorted(maps.Keys(planned.Calls)) {
		call := planned.Calls[name]
		block := blockFromPlan("module", call.Body, name)
		setAttribute(block, "source", &hclsyntax.LiteralValueExpr{Val: planjson.Value(call.Source)})
		m.config.newModule(m, block).readPlanned(call.Module, providers)
	}
}

func blockFromPlan(blockType string, body planjson.Body, labels ...string) *hclsyntax.Block {
	block := newBlock(blockType, hcl.Range{}, labels...)
	for name, raw := range body.Expressions {
		addPlanned(block, name, raw)
	}
	addPlanned(block, "count", body.Count)
	addPlanned(block, "for_each", body.ForEach)
	if len(body.DependsOn) > 0 {
		list := &hclsyntax.TupleConsExpr{}
		for _, address := range body.DependsOn {
			list.Exprs = append(list.Exprs, parseReference(address))
		}
		setAttribute(block, "depends_on", list)
	}
	return block
}

func addPlanned(block *hclsyntax.Block, name string, raw any) {
	if e, ok := planjson.AsExpression(raw); ok {
		setAttribute(block, name, expressionFromPlan(e))
		return
	}
	bodies, isList := raw.([]any)
	if !isList {
		bodies = []any{raw}
	}
	for _, body := range bodies {
		if expressions, ok := body.(map[string]any); ok {
			block.Body.Blocks = append(block.Body.Blocks, blockFromPlan(name, planjson.Body{Expressions: expressions}))
		}
	}
}

func expressionFromPlan(e planjson.Expression) hclsyntax.Expression {
	if len(e.References) == 0 && e.IsConstant {
		return &hclsyntax.LiteralValueExpr{Val: planjson.Value(e.Constant)}
	}
	if len(e.References) == 0 {
		return &hclsyntax.FunctionCallExpr{Name: SomeFunction}
	}
	call := &hclsyntax.FunctionCallExpr{Name: someUse}
	for i, reference := range e.References {
		// Each reference is followed by its own beginnings, down to the resource.
		if i == 0 || !strings.HasPrefix(e.References[i-1], reference+".") &&
			!strings.HasPrefix(e.References[i-1], reference+"[") {
			call.Args = append(call.Args, parseReference(reference))
		}
	}
	return call
}

func parseReference(text string) hclsyntax.Expression {
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() || len(traversal) == 0 {
		return &hclsyntax.ExprSyntaxError{}
	}
	return &hclsyntax.ScopeTraversalExpr{Traversal: traversal}
}
