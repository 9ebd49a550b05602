package lockfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// UsedProviders returns those that have a resource or a data source in a root module,
// or in an installed module that it calls. A lock file may hold others.
func UsedProviders(cli cliconfig.CLI, rootModule, dataDir string) map[tfaddr.Provider]bool {
	used := map[tfaddr.Provider]bool{}
	for _, m := range readModules(cli, rootModule, dataDir) {
		for _, localName := range m.resources {
			if provider, err := m.provider(cli, localName); err == nil {
				used[provider] = true
			}
		}
	}
	return used
}

// HasProvisioner reports whether a root module, or an installed module that it calls, has a provisioner.
func HasProvisioner(cli cliconfig.CLI, rootModule, dataDir string) bool {
	return slices.ContainsFunc(readModules(cli, rootModule, dataDir), func(m module) bool { return m.hasProvisioner })
}

// readModules returns a root module and each installed module that it calls, once. It
// passes over what it cannot read, which the CLI will refuse itself.
func readModules(cli cliconfig.CLI, rootModule, dataDir string) []module {
	installed := tfconfig.InstalledModules(dataDir)
	byFolder := map[string]module{} // many calls may share one
	var modules []module
	var visit func(key, dir string)
	visit = func(key, dir string) {
		m, seen := byFolder[dir]
		if !seen {
			m = readModule(cli, dir)
			byFolder[dir] = m
			modules = append(modules, m)
		}
		for name := range m.calls {
			if child, ok := installed[key+name]; ok {
				visit(key+name+".", child.Folder(rootModule))
			}
		}
	}
	visit("", rootModule)
	return modules
}

// A module is what one folder says about providers. Its maps go by local name.
type module struct {
	calls             map[string]bool
	sources, versions map[string]string
	// blockVersions holds the deprecated version arguments of provider blocks, by local name and alias.
	blockVersions map[[2]string]string
	// resources holds the local name of each resource's provider, by block type and labels.
	resources      map[[3]string]string
	hasProvisioner bool
}

func (m module) provider(cli cliconfig.CLI, localName string) (tfaddr.Provider, error) {
	return cli.ParseSource(cmp.Or(m.sources[localName], localName))
}

var (
	moduleSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"}, {Type: "module", LabelNames: []string{"name"}}, {Type: "provider", LabelNames: []string{"name"}},
		{Type: "resource", LabelNames: []string{"type", "name"}}, {Type: "data", LabelNames: []string{"type", "name"}}, {Type: "removed"},
	}}
	resourceSchema    = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "provider"}}}
	provisionerSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "provisioner", LabelNames: []string{"type"}}}}
	terraformSchema   = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "required_providers"}}}
	providerSchema    = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}}}
)

// readModule lets a later file replace an entry, as an override file does.
func readModule(cli cliconfig.CLI, dir string) module {
	m := module{
		calls: map[string]bool{}, sources: map[string]string{}, versions: map[string]string{},
		blockVersions: map[[2]string]string{}, resources: map[[3]string]string{},
	}
	reader := tfconfig.Terraform
	if cli == cliconfig.OpenTofu {
		reader = tfconfig.OpenTofu
	}
	files, _ := tfconfig.Load(dir)
	for _, file := range files.ReadBy(reader) {
		content, _, _ := file.Body.PartialContent(moduleSchema)
		for _, block := range content.Blocks {
			if inner, _, _ := block.Body.PartialContent(provisionerSchema); len(inner.Blocks) > 0 {
				m.hasProvisioner = true
			}
			switch block.Type {
			case "module":
				m.calls[block.Labels[0]] = true
			case "provider":
				m.readProviderBlock(block)
			case "resource", "data":
				m.readResource(block)
			case "terraform":
				settings, _, _ := block.Body.PartialContent(terraformSchema)
				for _, required := range settings.Blocks {
					m.readRequiredProviders(required)
				}
			}
		}
	}
	return m
}

func (m module) readProviderBlock(block *hcl.Block) {
	content, _, _ := block.Body.PartialContent(providerSchema)
	alias := ""
	if argument, ok := content.Attributes["alias"]; ok {
		alias = constant(argument.Expr)
	}
	if argument, ok := content.Attributes["version"]; ok {
		m.blockVersions[[2]string{block.Labels[0], alias}] = constant(argument.Expr)
	}
}

func (m module) readResource(block *hcl.Block) {
	key := [3]string{block.Type, block.Labels[0], block.Labels[1]}
	implied, _, _ := strings.Cut(block.Labels[0], "_")
	m.resources[key] = cmp.Or(m.resources[key], implied)
	content, _, _ := block.Body.PartialContent(resourceSchema)
	argument, ok := content.Attributes["provider"]
	if !ok {
		return
	}
	// In JSON, and in the old quoted form, the reference is a string.
	m.resources[key], _, _ = strings.Cut(constant(argument.Expr), ".")
	if references := argument.Expr.Variables(); len(references) > 0 {
		m.resources[key] = references[0].RootName()
	}
}

func (m module) readRequiredProviders(block *hcl.Block) {
	entries, _ := block.Body.JustAttributes()
	for localName, entry := range entries {
		// The old form is only a version.
		m.sources[localName], m.versions[localName] = "", constant(entry.Expr)
		pairs, _ := hcl.ExprMap(entry.Expr)
		for _, pair := range pairs {
			switch constant(pair.Key) {
			case "source":
				m.sources[localName] = constant(pair.Value)
			case "version":
				m.versions[localName] = constant(pair.Value)
			}
		}
	}
}

// constant returns the text of a literal, or "".
func constant(expression hcl.Expression) string {
	value, diags := expression.Value(nil)
	if diags.HasErrors() {
		return ""
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil || text.IsNull() || !text.IsKnown() {
		return ""
	}
	return text.AsString()
}
