package adopt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// reportConsequences tells what the adoption will break, and which of the moved resources are tainted.
func (a *adoption) reportConsequences(t *tree) {
	for _, m := range t.modules {
		if len(a.required[m]) > 0 && !m.hasConfigurationAliases() {
			a.result.Breaks = append(a.result.Breaks, m.firstBlock().finding("module in "+m.dir,
				"`terraform validate` in that folder alone will fail (`tofu validate` will not), because the module now declares configuration_aliases; "+
					"validate it through a root module that calls it, or leave it as it is and use `asplanned run`"))
		}
	}
	if len(a.moved) == 0 {
		return
	}
	states, warnings := t.root().readLocalStates()
	a.result.Warnings = append(a.result.Warnings, warnings...)
	a.result.StateRead = len(states) > 0 && len(warnings) == 0

	byAddress := map[string]*resource{}
	if len(states) > 0 {
		for _, r := range a.moved {
			for _, prefix := range r.module.prefixes() {
				byAddress[prefix+r.address] = r
			}
		}
	}
	a.result.Untaint = untaintCommands(states, byAddress)
}

// hasConfigurationAliases reports that the module depends on its callers already, for any provider.
func (m *module) hasConfigurationAliases() bool {
	return slices.ContainsFunc(m.requirements, func(b *block) bool {
		entries, _ := b.Body.JustAttributes() // Terraform reports what else it holds
		for _, e := range entries {
			if list := field(e, "configuration_aliases"); list != nil {
				if aliases, _ := hcl.ExprList(list); len(aliases) > 0 {
					return true
				}
			}
		}
		return false
	})
}

// firstBlock returns the best block to point at for a module that a wiring passes
// through, which therefore has a resource, a call or our entry.
func (m *module) firstBlock() *block {
	blocks := slices.Clone(m.requirements)
	for _, f := range m.files {
		blocks = append(blocks, f.blocks...)
	}
	return blocks[0]
}
