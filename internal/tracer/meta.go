package tracer

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A Dependency is one element of a depends_on.
type Dependency struct {
	// Holder is the address of the block or the module that has the depends_on, and Target of the one that it names.
	Holder, Target string
	// Range is that of the whole argument, in Module.
	Range  hcl.Range
	Module *Module
	// IsModules is set if Holder is a module.
	IsModules bool
}

// Covers reports whether the dependency is on a block, or on a module that holds it.
func (d Dependency) Covers(blockAddress string) bool {
	return blockAddress == d.Target || strings.HasPrefix(blockAddress, d.Target+".")
}

// DependsOn lists what the block's depends_on names, and then that of each module around it.
func (b *Block) DependsOn() []Dependency {
	found := dependencies(b.Address, b.Syntax, b.Module)
	for m := b.Module; m.parent != nil; m = m.parent {
		found = append(found, dependencies(m.Address, m.call, m.parent)...)
	}
	return found
}

func dependencies(holder string, block *hclsyntax.Block, m *Module) (found []Dependency) {
	attribute := block.Body.Attributes["depends_on"]
	for _, element := range listElements(attribute) {
		names, length := referenceNames(element), 2
		if len(names) > 0 && names[0] == "data" {
			length = 3
		}
		if len(names) >= length {
			found = append(found, Dependency{holder, m.qualify(strings.Join(names[:length], ".")), attribute.SrcRange,
				m, block.Type == "module"})
		}
	}
	return found
}

// Lifecycle returns an argument of the lifecycle block, or nil.
func (b *Block) Lifecycle(name string) (found *hclsyntax.Attribute) {
	for _, lifecycle := range nestedBlocks(b.Syntax.Body, "lifecycle") {
		if attribute := lifecycle.Body.Attributes[name]; attribute != nil {
			found = attribute
		}
	}
	return found
}

// ReplaceTriggers returns a Reference for each element of replace_triggered_by.
func (b *Block) ReplaceTriggers() []Origin {
	w := newWalk()
	w.ingredients(&scope{module: b.Module}, request{}, listElements(b.Lifecycle("replace_triggered_by"))...)
	return w.found
}

// writtenOriginsOf lists the literals and functions that reach the meta-blocks of a type. No plan shows those.
func (b *Block) writtenOriginsOf(name string) []Origin {
	w := newWalk()
	for _, block := range nestedBlocks(b.Syntax.Body, name) {
		w.body(block.Body, b.scope(), request{}, false)
	}
	return slices.DeleteFunc(w.found, func(o Origin) bool { return o.Kind == Reference })
}

// RepetitionOrigins lists where the count or the for_each starts, of the block and of each module around it.
func (b *Block) RepetitionOrigins() []Origin { return b.repetition().found }

// UnmasksKeys reports whether the keys in an instance's address may come from a sensitive value.
func (c *Config) UnmasksKeys(address string) bool {
	b := c.Block(address)
	return b != nil && b.repetition().unmasks
}

// MayHideKey reports whether a key in the block's values could be part of a sensitive value. One
// that the block's own text spells out is not, and neither is any if nothing sensitive can reach it.
func (b *Block) MayHideKey(key string) bool {
	isWritten, isMasked := false, false
	_ = hclsyntax.VisitAll(b.Syntax.Body, func(node hclsyntax.Node) hcl.Diagnostics { // it returns what this does
		if expr, ok := node.(*hclsyntax.ObjectConsKeyExpr); ok {
			written, _ := constant(expr)
			isWritten = isWritten || keyText(written) == key
		}
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "sensitive" {
			isMasked = true
		}
		return nil
	})
	if isWritten || isMasked {
		return isMasked
	}
	w := newWalk()
	w.body(b.Syntax.Body, b.scope(), request{}, true)
	return w.masks || slices.ContainsFunc(w.found, func(o Origin) bool {
		return o.Kind == Reference || o.Kind == Untraced
	})
}

func (b *Block) repetition() *walk {
	if b.repeated != nil {
		return b.repeated
	}
	w := newWalk()
	for block, m := b.Syntax, b.Module; m != nil; block, m = m.call, m.parent {
		for _, name := range []string{"count", "for_each"} {
			if attribute := block.Body.Attributes[name]; attribute != nil {
				w.ingredients(&scope{module: m}, request{}, attribute.Expr)
			}
		}
	}
	b.repeated, w.seen = w, nil
	return w
}

// A DynamicBlock is a dynamic block, with where its for_each starts.
type DynamicBlock struct {
	Range   hcl.Range
	ForEach []Origin
}

// DynamicBlocks lists those that make the blocks of a top-level type, or blocks within these.
func (b *Block) DynamicBlocks(name string) (found []DynamicBlock) {
	var search func(blocks []*hclsyntax.Block)
	search = func(blocks []*hclsyntax.Block) {
		for _, block := range blocks {
			if forEach := block.Body.Attributes["for_each"]; block.Type == "dynamic" && forEach != nil {
				w := newWalk()
				w.expression(forEach.Expr, b.scope(), request{at: selector{formKey}})
				found = append(found, DynamicBlock{block.DefRange(), w.found})
			}
			search(block.Body.Blocks)
		}
	}
	search(nestedBlocks(b.Syntax.Body, name))
	return found
}

// Provider returns the provider block that serves the block. Its Address, such as provider.aws.west,
// is the same for all that it serves. If the text has no such block, the result has no arguments.
func (b *Block) Provider() *Block {
	name, _, _ := strings.Cut(b.Type, "_")
	if named := b.Syntax.Body.Attributes["provider"]; named != nil {
		name = strings.Join(referenceNames(named.Expr), ".")
	}
	m := b.Module
	for ; m.parent != nil && m.providers[name] == nil; m = m.parent {
		name = passedProvider(m.call, name)
	}
	syntax := m.providers[name]
	if syntax == nil {
		syntax = newBlock("provider", hcl.Range{}, name)
	}
	return &Block{Address: m.qualify("provider." + name), Module: m, Syntax: syntax}
}

func passedProvider(call *hclsyntax.Block, name string) string {
	if attribute := call.Body.Attributes["providers"]; attribute != nil {
		if object, ok := attribute.Expr.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				if strings.Join(referenceNames(item.KeyExpr), ".") == name {
					return strings.Join(referenceNames(item.ValueExpr), ".")
				}
			}
		}
	}
	return name
}

// Arguments returns a path for each argument and each type of nested block that the text sets.
func (b *Block) Arguments() (paths []cty.Path) {
	for _, name := range argumentNames(b.Syntax.Body) {
		if !isMetaArgument(name) {
			paths = append(paths, cty.GetAttrPath(name))
		}
	}
	return paths
}
