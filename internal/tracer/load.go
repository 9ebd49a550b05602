package tracer

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// Load reads the configuration in a folder, as one CLI does, with the modules that `init` has put into dataDir.
func Load(dir, dataDir string, asOpenTofu bool) *Config {
	cli := tfconfig.Terraform
	if asOpenTofu {
		cli = tfconfig.OpenTofu
	}
	installed := tfconfig.InstalledModules(dataDir)
	installed[""] = tfconfig.InstalledModule{Dir: "."}
	byFolder := map[string]tfconfig.Files{}
	c := Read(func(key string) tfconfig.Files {
		module, ok := installed[key]
		if ok && byFolder[module.Dir] == nil {
			files, _ := tfconfig.LoadAs(module.Folder(dir), module.Dir) // without files, the module counts as unread
			byFolder[module.Dir] = files.ReadBy(cli)
		}
		return byFolder[module.Dir]
	})
	c.readInputs(dir)
	return c
}

// Read reads a configuration from the files of each module. A module's key is the names of the calls
// that lead to it, joined by dots. filesOf returns nil for one that it does not have.
func Read(filesOf func(key string) tfconfig.Files) *Config {
	c := newConfig()
	c.HasText, c.root = true, c.newModule(nil, nil)
	c.root.read("", filesOf)
	return c
}

func (m *Module) read(key string, filesOf func(key string) tfconfig.Files) {
	c := m.config
	var files tfconfig.Files
	if c.modules <= MaxModules {
		files = filesOf(key)
	}
	if files == nil && key != "" {
		c.Unread = append(c.Unread, m.Address)
	}
	var blocks []*hclsyntax.Block
	for _, file := range files {
		if _, seen := c.sources[file.Path]; file.Err != nil && !seen {
			c.Unread = append(c.Unread, filepath.ToSlash(file.Path))
		}
		c.sources[file.Path] = file.Source
		if file.Err == nil {
			blocks = append(blocks, topLevelBlocks(file.Body)...)
		}
	}
	for _, call := range m.declare(blocks) {
		c.newModule(m, call).read(strings.TrimPrefix(key+"."+call.Labels[0], "."), filesOf)
	}
}

// readInputs reads the files of variables that need no flag, in the order in which later ones win.
func (c *Config) readInputs(dir string) {
	names := []string{"terraform.tfvars"}
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has given no module either
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".auto.tfvars") {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		if file := tfconfig.ReadFileAs(filepath.Join(dir, name), name); file.Err == nil {
			c.sources[name] = file.Source
			maps.Copy(c.inputs, file.Body.(*hclsyntax.Body).Attributes)
		}
	}
}

// mergeOverrides folds each block into an earlier one of its name. The earlier one is copied, since
// all calls of a module share its syntax.
func mergeOverrides(blocks []*hclsyntax.Block) []*hclsyntax.Block {
	var merged []*hclsyntax.Block
	positions := map[string]int{}
	for _, block := range blocks {
		name := block.Type + "." + strings.Join(block.Labels, ".")
		if block.Type == "provider" && len(block.Labels) == 1 {
			name = "provider." + providerName(block)
		}
		if i, seen := positions[name]; seen && len(block.Labels) > 0 {
			merged[i] = override(merged[i], block)
			continue
		}
		positions[name], merged = len(merged), append(merged, block)
	}
	return merged
}

func override(base, later *hclsyntax.Block) *hclsyntax.Block {
	block, body := *base, *base.Body
	block.Body, body.Attributes = &body, hclsyntax.Attributes{}
	maps.Copy(body.Attributes, base.Body.Attributes)
	maps.Copy(body.Attributes, later.Body.Attributes)
	// Nested blocks replace all of their type, but lifecycle is merged argument by argument.
	body.Blocks = slices.DeleteFunc(slices.Clone(body.Blocks), func(old *hclsyntax.Block) bool {
		return old.Type != "lifecycle" && len(nestedBlocks(later.Body, hclfile.BlockName(old))) > 0
	})
	body.Blocks = append(body.Blocks, later.Body.Blocks...)
	return &block
}
