package examples

import (
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/files/hclfile"
)

// A module is the configuration in one folder.
type module struct {
	dir       string
	resources []*hclsyntax.Block
	providers []*hclsyntax.Block
	variables map[string]*hclsyntax.Block
	locals    map[string]hcl.Expression
	// inputs holds what variable files assign.
	inputs map[string]hcl.Expression
	// sources maps a provider's local name to its source address.
	sources map[string]string
	// resolved caches references. A nil entry is one that is being resolved.
	resolved  map[string]*resolution
	objects   Objects
	lookupEnv func(string) (string, bool)
}

func newModule(dir string) *module {
	return &module{
		dir: dir, lookupEnv: os.LookupEnv, variables: map[string]*hclsyntax.Block{}, locals: map[string]hcl.Expression{},
		inputs: map[string]hcl.Expression{}, sources: map[string]string{}, resolved: map[string]*resolution{},
	}
}

// add takes the blocks of one file. Override files must come last.
func (m *module) add(body *hclsyntax.Body, isOverride bool) {
	for _, block := range body.Blocks {
		switch {
		case block.Type == "resource" && len(block.Labels) == 2:
			if !isOverride {
				m.resources = append(m.resources, block)
			} else if at := slices.IndexFunc(m.resources, sameAddress(block)); at >= 0 {
				m.resources[at] = override(m.resources[at], block)
			}
		case block.Type == "provider" && len(block.Labels) == 1:
			if at := slices.IndexFunc(m.providers, sameAddress(block)); isOverride && at >= 0 {
				m.providers[at] = override(m.providers[at], block)
			} else {
				m.providers = append(m.providers, block)
			}
		case block.Type == "variable" && len(block.Labels) == 1:
			if base := m.variables[block.Labels[0]]; isOverride && base != nil {
				block = override(base, block)
			}
			m.variables[block.Labels[0]] = block
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				m.locals[name] = attribute.Expr
			}
		case block.Type == "terraform":
			for _, required := range blocksOfType(block.Body, "required_providers") {
				for name, attribute := range required.Body.Attributes {
					// configuration_aliases fails to evaluate, and leaves the source intact.
					entry, _ := attribute.Expr.Value(nil)
					m.sources[name] = scenario.FromCty(entry).Fields["source"].Text
				}
			}
		}
	}
}

// sameAddress matches the blocks that an override block applies to: those with its
// labels and, for a provider, its alias.
func sameAddress(block *hclsyntax.Block) func(*hclsyntax.Block) bool {
	return func(other *hclsyntax.Block) bool {
		return slices.Equal(block.Labels, other.Labels) && (block.Type != "provider" || literalAlias(block) == literalAlias(other))
	}
}

func literalAlias(provider *hclsyntax.Block) string {
	if attribute, ok := provider.Body.Attributes["alias"]; ok {
		return hclfile.PlainText(attribute.Expr)
	}
	return ""
}

// override merges as Terraform does. Each argument of the override replaces that of
// the base, and its blocks of one type replace all of that type, dynamic ones too.
func override(base, with *hclsyntax.Block) *hclsyntax.Block {
	body := &hclsyntax.Body{Attributes: maps.Clone(base.Body.Attributes), SrcRange: base.Body.SrcRange}
	maps.Copy(body.Attributes, with.Body.Attributes)
	// In JSON syntax, blocks look like arguments until a schema tells them apart.
	replaced := slices.Collect(maps.Keys(with.Body.Attributes))
	for _, block := range with.Body.Blocks {
		name := hclfile.BlockName(block)
		replaced = append(replaced, name)
		if with.Body.Attributes[name] == nil {
			delete(body.Attributes, name)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(base.Body.Blocks), func(block *hclsyntax.Block) bool { return slices.Contains(replaced, hclfile.BlockName(block)) })
	body.Blocks = slices.Concat(kept, with.Body.Blocks)
	merged := *base
	merged.Body = body
	return &merged
}
