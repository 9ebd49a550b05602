// Package tracer reads a configuration as a graph of references. It follows an argument back through
// locals, variables, modules, outputs and dynamic blocks to where its value starts. It evaluates
// nothing but constants, so it gives every place from which a value may come.
//
// File names are relative to the root module's folder. A Config is not safe for concurrent use.
package tracer

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/planjson"
)

// The limits on what is read, and on one question. What lies beyond them is an Untraced origin.
const (
	MaxModules = 20_000
	MaxSteps   = 50_000
	MaxDepth   = 400
)

// A Config is a root module with all that it calls. A nil Config has no blocks.
type Config struct {
	// HasText is false if only a plan's JSON was read, which has no locals, function calls or positions.
	HasText bool
	// Unread lists the files and the modules that could not be read.
	Unread []string

	root    *Module
	modules int
	blocks  map[string]*Block
	ordered []*Block
	byType  map[string][]*Block

	hasProvisioners bool

	sources map[string][]byte
	// inputs holds what the .tfvars files that load by themselves set.
	inputs hclsyntax.Attributes
	uses   *useIndex
}

// A Module is the root module, or one call of another.
type Module struct {
	// Address has no instance keys, and is empty for the root module.
	Address string
	// Downloaded is set for a module that `init` fetched, and for all within it. An edit there would be lost.
	Downloaded bool

	config *Config
	parent *Module
	// call is the module block in the parent.
	call *hclsyntax.Block

	locals                        hclsyntax.Attributes
	variables, outputs, providers map[string]*hclsyntax.Block
	children                      map[string]*Module
}

// A Block is a resource block or a data block.
type Block struct {
	// Address has no instance keys, as in module.db.data.aws_vpc.main.
	Address string
	Type    string
	IsData  bool
	Module  *Module
	// Syntax has override files merged in. For a file in JSON, or a plan's JSON, it is made up to match.
	Syntax *hclsyntax.Block

	origins  map[string][]Origin
	repeated *walk
}

// Block returns the block that declares an instance, or nil.
func (c *Config) Block(address string) *Block {
	if c == nil {
		return nil
	}
	return c.blocks[planjson.BlockAddress(address)]
}

// BlocksOfType lists the resource blocks of a type.
func (c *Config) BlocksOfType(resourceType string) []*Block {
	if c == nil {
		return nil
	}
	return c.byType[resourceType]
}

// HasProvisioners reports whether an apply may run commands, whose effects no provider sees.
func (c *Config) HasProvisioners() bool { return c != nil && c.hasProvisioners }

// Source returns the text to which the ranges in a file refer.
func (c *Config) Source(filename string) []byte { return c.sources[filename] }

// Range is that of the block's header.
func (b *Block) Range() hcl.Range { return b.Syntax.DefRange() }

// IsRepeated reports whether the block has a count or a for_each.
func (b *Block) IsRepeated() bool { return isRepeated(b.Syntax) }

// HasInstances reports whether the address of an instance has keys, and so is not that of the block.
func (b *Block) HasInstances() bool {
	for m := b.Module; m.parent != nil; m = m.parent {
		if isRepeated(m.call) {
			return true
		}
	}
	return b.IsRepeated()
}

// Place gives a range as file:line, or "" if there is no text.
func Place(r hcl.Range) string {
	if r.Filename == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.ToSlash(r.Filename), r.Start.Line)
}

// qualify turns an address within the module into one from the root.
func (m *Module) qualify(address string) string {
	return strings.TrimPrefix(m.Address+"."+address, ".")
}

func (c *Config) newModule(parent *Module, call *hclsyntax.Block) *Module {
	c.modules++
	m := &Module{
		config: c, parent: parent, call: call, locals: hclsyntax.Attributes{}, children: map[string]*Module{},
		variables: map[string]*hclsyntax.Block{}, outputs: map[string]*hclsyntax.Block{},
		providers: map[string]*hclsyntax.Block{},
	}
	if parent != nil {
		source := constantText(call.Body.Attributes["source"])
		isLocal := strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
		m.Address, m.Downloaded = parent.qualify("module."+call.Labels[0]), parent.Downloaded || !isLocal
		parent.children[call.Labels[0]] = m
	}
	return m
}

func newConfig() *Config {
	return &Config{
		blocks: map[string]*Block{}, byType: map[string][]*Block{}, sources: map[string][]byte{},
		inputs: hclsyntax.Attributes{},
	}
}

// declare takes a module's top-level blocks, with overrides last, and returns its module blocks.
func (m *Module) declare(blocks []*hclsyntax.Block) (calls []*hclsyntax.Block) {
	for _, block := range mergeOverrides(blocks) {
		switch labels := block.Labels; {
		case block.Type == "check":
			m.declare(nestedBlocks(block.Body, "data"))
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				m.locals[name] = attribute
			}
		case len(labels) == 2 && (block.Type == "resource" || block.Type == "data"):
			address := strings.TrimPrefix(block.Type+"."+labels[0]+"."+labels[1], "resource.")
			b := &Block{Address: m.qualify(address), Type: labels[0], IsData: block.Type == "data", Module: m,
				Syntax: block}
			m.config.add(b)
		case len(labels) != 1:
		case block.Type == "variable":
			m.variables[labels[0]] = block
		case block.Type == "output":
			m.outputs[labels[0]] = block
		case block.Type == "provider":
			m.providers[providerName(block)] = block
		case block.Type == "module":
			calls = append(calls, block)
		}
	}
	return calls
}

func (c *Config) add(b *Block) {
	c.blocks[b.Address], c.ordered = b, append(c.ordered, b)
	if !b.IsData {
		c.byType[b.Type] = append(c.byType[b.Type], b)
	}
	c.hasProvisioners = c.hasProvisioners || len(nestedBlocks(b.Syntax.Body, "provisioner")) > 0
}

func providerName(block *hclsyntax.Block) string {
	return strings.TrimSuffix(block.Labels[0]+"."+constantText(block.Body.Attributes["alias"]), ".")
}

// HasVariable reports whether the root module declares an input variable.
func (c *Config) HasVariable(name string) bool { return c != nil && c.root.variables[name] != nil }
