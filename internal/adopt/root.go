package adopt

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// checkRootModule asks whether the primary blocks really are what the module's
// resources use, for each CLI and whoever runs it.
func checkRootModule(m *module, c connection, primaries []*block) (warnings []Finding, err error) {
	var readBy tfconfig.CLIs
	for _, b := range primaries {
		readBy |= b.file.ReadBy
	}
	isRoot := len(m.callers) == 0
	switch {
	case len(primaries) == 0 && c.alias != "":
		return nil, fmt.Errorf("%s is not configured here; run adopt in the root module that passes it", c)
	case readBy == tfconfig.OpenTofu && isRoot:
		warnings = append(warnings, primaries[0].finding(c.String(),
			"only OpenTofu reads this block and its copy, so Terraform can no longer run this configuration"))
	case readBy == tfconfig.OpenTofu || readBy == tfconfig.Terraform:
		return nil, fmt.Errorf("only one of Terraform and OpenTofu reads its provider block at %s; declare it for both", primaries[0])
	}
	if !isRoot || slices.ContainsFunc(primaries, configuresAnything) || m.hasEvidenceOfRoot() {
		return warnings, nil
	}
	// An empty or missing block may stand for whatever a caller passes, or a tool generates.
	const unsure = "%s has no settings here, so it may get them from a calling module or from a tool such as Terragrunt; " +
		"run adopt in the root module, or use `asplanned run` under such a tool, or, if you run terraform in this very folder, %s"
	if c.alias != "" {
		return nil, fmt.Errorf(unsure, c, "give that provider block a setting")
	}
	if len(primaries) == 0 {
		return nil, fmt.Errorf(unsure, c, fmt.Sprintf("add provider %q {}", c.family))
	}
	return append(warnings, primaries[0].finding(c.String(),
		"if this folder is a module that gets this block's settings from a caller, undo and run adopt in the root module")), nil
}

// hasEvidenceOfRoot looks for what a module does not have if it is only ever
// called, or run by Terragrunt from a copy. A lock file is not evidence, since
// `init -backend=false` leaves one in any module.
func (m *module) hasEvidenceOfRoot() bool {
	if m.knowsItsState() {
		return true
	}
	// A backend that does not say where the state is leaves that to an outer tool,
	// which may well supply a provider block too.
	return len(m.backends()) == 0 && slices.ContainsFunc(m.providers, func(b *block) bool {
		_, added := b.added()
		// Child modules often have an aliased block, such as one for a second region.
		return !added && b.syntax != nil && b.alias() == "" && configuresAnything(b)
	})
}

// stateLocations are the arguments by which the backends name one particular state.
var stateLocations = []string{"key", "path", "prefix", "workspace_dir", "address", "secret_suffix", "conn_str", "schema_name", "organization"}

// knowsItsState reports that the folder holds a state, or says where its own is.
func (m *module) knowsItsState() bool {
	if disk.Has(filepath.Join(m.dir, defaultStateFile)) || disk.Has(filepath.Join(m.dir, defaultWorkspaceDir)) {
		return true
	}
	initialised := m.initialisedBackend()
	return slices.ContainsFunc(stateLocations, func(name string) bool { return initialised.text(name) != "" }) ||
		slices.ContainsFunc(m.backends(), func(b *block) bool {
			return b.Type == "cloud" || slices.ContainsFunc(stateLocations, b.fills)
		})
}

// fills reports that an argument is set, and not to the "" of a partial configuration.
func (b *block) fills(name string) bool {
	attribute := b.attribute(name)
	if attribute == nil {
		return false
	}
	text, isLiteral := literal(attribute.Expr)
	return !isLiteral || text != ""
}

// backends lists the backend and cloud blocks. The last one is in force.
func (m *module) backends() []*block {
	var blocks []*block
	for _, b := range m.terraformBlocks {
		blocks = slices.Concat(blocks, b.nested("backend", "type"), b.nested("cloud"))
	}
	return blocks
}

// A backendRecord is the backend as init stored it, with any -backend-config applied.
type backendRecord struct {
	Config map[string]json.RawMessage
}

func (r backendRecord) text(argument string) (value string) {
	_ = json.Unmarshal(r.Config[argument], &value) // anything but a string counts as not set
	return value
}

// initialisedBackend returns an empty record if init has not stored one that can be read.
func (m *module) initialisedBackend() backendRecord {
	var stored struct{ Backend backendRecord }
	if content, err := hclfile.Read(filepath.Join(m.dataDir(), defaultStateFile)); err == nil {
		_ = json.Unmarshal(content, &stored)
	}
	return stored.Backend
}

// dataDir returns the folder into which init writes, for a root module.
func (m *module) dataDir() string { return m.within(cliconfig.DataDir("")) }

// within resolves a path as a CLI that runs in the module's folder does.
func (m *module) within(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return m.resolve(path)
}
