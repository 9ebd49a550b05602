package lockfile

import (
	"cmp"
	"fmt"
	"slices"

	goversion "github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/cliconfig"
	"terraform.local/asplanned/internal/tfconfig"
)

// Constraints are the versions that the modules of a configuration ask for.
type Constraints map[tfaddr.Provider][]string

// Check returns an error if a locked version is not one that the configuration
// allows, as after an edit that `init -upgrade` has not followed.
func (c Constraints) Check(lock Lock) error {
	for _, text := range c[lock.Provider] {
		constraint, err := goversion.NewConstraint(text)
		// A pre-release can only have been selected by its exact version, which other modules' ranges need not name.
		if err == nil && !constraint.Check(lock.Version) && !constraint.Check(lock.Version.Core()) {
			return fmt.Errorf("the locked version %s does not meet the configuration's constraint %q", lock.Version.Original(), text)
		}
	}
	return nil
}

// ReadConstraints reads a root module and the installed modules that it calls. It
// passes over what it cannot read, which the CLI will refuse itself.
func ReadConstraints(cli cliconfig.CLI, rootModule, dataDir string) Constraints {
	installed := tfconfig.InstalledModules(dataDir)
	modules := map[string]module{} // by folder, since many calls may share one
	constraints := Constraints{}
	var visit func(key, dir string)
	visit = func(key, dir string) {
		m, seen := modules[dir]
		if !seen {
			m = readModule(cli, dir)
			modules[dir] = m
			m.addTo(constraints, cli)
		}
		for name := range m.calls {
			if child, ok := installed[key+name]; ok {
				visit(key+name+".", child.Folder(rootModule))
			}
		}
	}
	visit("", rootModule)
	return constraints
}

// A module is what one folder says about versions. Its maps go by local name.
type module struct {
	calls             map[string]bool
	sources, versions map[string]string
	// blockVersions holds the deprecated version arguments of provider blocks, by local name and alias.
	blockVersions map[[2]string]string
}

func (m module) addTo(constraints Constraints, cli cliconfig.CLI) {
	add := func(localName, version string) {
		provider, err := cli.ParseSource(cmp.Or(m.sources[localName], localName))
		if err == nil && version != "" && !slices.Contains(constraints[provider], version) {
			constraints[provider] = append(constraints[provider], version)
		}
	}
	for localName, version := range m.versions {
		add(localName, version)
	}
	for key, version := range m.blockVersions {
		add(key[0], version)
	}
}

var (
	moduleSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "terraform"}, {Type: "module", LabelNames: []string{"name"}}, {Type: "provider", LabelNames: []string{"name"}},
	}}
	terraformSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "required_providers"}}}
	providerSchema  = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}}}
)

// readModule lets a later file replace an entry, as an override file does.
func readModule(cli cliconfig.CLI, dir string) module {
	m := module{calls: map[string]bool{}, sources: map[string]string{}, versions: map[string]string{}, blockVersions: map[[2]string]string{}}
	reader := tfconfig.Terraform
	if cli == cliconfig.OpenTofu {
		reader = tfconfig.OpenTofu
	}
	files, _ := tfconfig.Load(dir)
	for _, file := range files.ReadBy(reader) {
		content, _, _ := file.Body.PartialContent(moduleSchema)
		for _, block := range content.Blocks {
			switch block.Type {
			case "module":
				m.calls[block.Labels[0]] = true
			case "provider":
				m.readProviderBlock(block)
			default:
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
