package adopt

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// A module is what the files of one folder declare. Where several blocks
// describe one thing, they are listed in the order in which they override.
type module struct {
	dir   string
	files []*file

	terraformBlocks []*block
	requirements    []*block // required_providers blocks
	// sources maps the local name of a provider to its source, where one is given.
	sources   map[string]string
	providers []*block
	// testProviders are the provider and mock_provider blocks of its test files.
	testProviders []*block
	resources     []*resource // of supported types
	calls         []*call
	callers       []*call

	// generators write provider blocks for this module or one above it.
	generators []*generator

	cachedPrefixes []string
}

// A resource is the resource and import blocks of one address.
type resource struct {
	module          *module
	kind, address   string
	blocks, imports []*block
}

// A call is the module blocks of one name.
type call struct {
	name   string
	parent *module
	blocks []*block
	// children are the local modules that its blocks name: one, unless an override changes the source.
	children []*module
}

func newModule(dir string, files []*file) *module {
	m := &module{dir: dir, files: files, sources: map[string]string{}}
	resources, calls := map[string]*resource{}, map[string]*call{}
	resourceAt := func(kind, name string) *resource {
		address := kind + "." + name
		if resources[address] == nil {
			resources[address] = &resource{module: m, kind: kind, address: address}
			m.resources = append(m.resources, resources[address])
		}
		return resources[address]
	}
	for _, f := range files {
		for _, b := range f.blocks {
			switch b.Type {
			case "terraform":
				m.addTerraformBlock(b)
			case "provider":
				m.providers = append(m.providers, b)
			case "resource":
				if family.Of(b.Labels[0]) != "" {
					r := resourceAt(b.Labels[0], b.Labels[1])
					r.blocks = append(r.blocks, b)
				}
			case "import":
				if to := b.attribute("to"); to != nil {
					if target, ok := parseReference(to.Expr); ok && family.Of(target.first) != "" {
						r := resourceAt(target.first, target.second)
						r.imports = append(r.imports, b)
					}
				}
			case "module":
				name := b.Labels[0]
				if calls[name] == nil {
					calls[name] = &call{name: name, parent: m}
					m.calls = append(m.calls, calls[name])
				}
				calls[name].blocks = append(calls[name].blocks, b)
			}
		}
	}
	return m
}

func (m *module) addTerraformBlock(b *block) {
	m.terraformBlocks = append(m.terraformBlocks, b)
	for _, requirements := range b.nested("required_providers") {
		m.requirements = append(m.requirements, requirements)
		entries, _ := requirements.Body.JustAttributes() // Terraform reports what else it holds
		for name, entry := range entries {
			m.sources[name] = ""
			if source := field(entry, "source"); source != nil {
				m.sources[name], _ = literal(source)
			}
		}
	}
}

// field returns one value of a required_providers entry, or nil.
func field(entry *hcl.Attribute, name string) hcl.Expression {
	pairs, _ := hcl.ExprMap(entry.Expr) // an entry may be a bare version
	for _, pair := range pairs {
		if key, _ := literal(pair.Key); key == name {
			return pair.Value
		}
	}
	return nil
}

// source returns the provider that a local name stands for.
func (m *module) source(localName string) string {
	return cmp.Or(m.sources[localName], "hashicorp/"+localName)
}

// configurations returns the provider blocks of a connection.
func (m *module) configurations(c connection) []*block {
	return filter(m.providers, func(b *block) bool { return isOfficial(c.family, m.source(b.Labels[0])) && b.alias() == c.alias })
}

// ourConfigurations returns our own provider blocks that have an alias.
func (m *module) ourConfigurations(alias string) []*block {
	return filter(m.providers, func(b *block) bool { return b.Labels[0] == release.Name && b.alias() == alias })
}

// prefixes lists the addresses under which the module is called, each ending in
// a dot.
func (m *module) prefixes() []string {
	if len(m.callers) == 0 {
		return []string{""}
	}
	if m.cachedPrefixes == nil {
		for _, c := range m.callers {
			for _, prefix := range c.parent.prefixes() {
				m.cachedPrefixes = append(m.cachedPrefixes, prefix+"module."+c.name+".")
			}
		}
	}
	return m.cachedPrefixes
}

// blocksDeciding returns those of blocks in which an argument is or would be set: each
// primary block, and each override that sets it.
func blocksDeciding(blocks []*block, argument string) []*block {
	return filter(blocks, func(b *block) bool { return !b.file.Override || b.attribute(argument) != nil })
}

func filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
