package examples

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/wire/schema"
)

// A ProviderBlock is an evaluated provider configuration.
type ProviderBlock struct {
	Config scenario.Value
	Alias  string
}

// Provider evaluates the block that configures the provider of one of these
// names, and returns nil if there is none. It takes one without an alias if it
// can, and never guesses between blocks that differ.
func (s *Set) Provider(object *schema.Object, names ...string) (*ProviderBlock, error) {
	if s.lostOverride != "" {
		return nil, fmt.Errorf("%s cannot be read, and it may decide which account the provider uses: correct it or remove it", s.lostOverride)
	}
	for _, aliased := range []bool{false, true} {
		var chosen *ProviderBlock
		var chosenAt string
		for _, m := range s.modules {
			for _, block := range m.providers {
				local := block.Labels[0]
				_, hasAlias := block.Body.Attributes["alias"]
				if hasAlias != aliased || !slices.Contains(names, local) && !slices.Contains(names, path.Base(m.sources[local])) {
					continue
				}
				found, err := m.providerBlock(block, object)
				if err != nil {
					return nil, fmt.Errorf("the provider block at %s cannot be used: %w", position(block), err)
				}
				if chosen != nil && !chosen.Config.Equal(found.Config) {
					return nil, fmt.Errorf("the provider blocks at %s and %s differ: "+
						"give a folder with only the test account's provider block", chosenAt, position(block))
				}
				chosen, chosenAt = found, position(block)
			}
		}
		if chosen != nil {
			return chosen, nil
		}
	}
	return nil, nil
}

func (m *module) providerBlock(block *hclsyntax.Block, object *schema.Object) (*ProviderBlock, error) {
	config, err := m.config(block.Body, object, nil, providerMeta)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(m.dir)
	if err != nil {
		return nil, err
	}
	// The provider runs in a scratch folder, where a relative path would lead nowhere.
	found := &ProviderBlock{Config: config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		file := filepath.Join(dir, v.Text)
		if v.Kind == scenario.String && !filepath.IsAbs(v.Text) && (strings.HasPrefix(v.Text, ".") && disk.Has(file) || isFile(file)) {
			v.Text = file
		}
		return v
	})}
	if attribute, ok := block.Body.Attributes["alias"]; ok {
		alias, err := m.evaluate(attribute.Expr, nil)
		if err != nil {
			return nil, err
		}
		found.Alias = scenario.FromCty(alias).Text
	}
	return found, nil
}
