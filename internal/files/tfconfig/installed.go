package tfconfig

import (
	"encoding/json"
	"path/filepath"

	"terraform.local/asplanned/internal/files/hclfile"
)

// An InstalledModule is a module that `init` has found or fetched for a call.
type InstalledModule struct {
	// Key is the names of the calls that lead to it, joined by dots.
	Key                  string
	Source, Version, Dir string
}

// Folder returns Dir, which may be relative to the root module, as a path to open.
func (m InstalledModule) Folder(rootModule string) string {
	if filepath.IsAbs(m.Dir) {
		return m.Dir
	}
	return filepath.Join(rootModule, m.Dir)
}

// InstalledModules returns, by key, what `init` has installed for a root module. It
// may list modules that are no longer called. A list that is missing or damaged
// counts as empty, as it does for `init`.
func InstalledModules(dataDir string) map[string]InstalledModule {
	var list struct{ Modules []InstalledModule }
	if content, err := hclfile.Read(filepath.Join(dataDir, "modules", "modules.json")); err == nil {
		_ = json.Unmarshal(content, &list)
	}
	installed := map[string]InstalledModule{}
	for _, module := range list.Modules {
		installed[module.Key] = module
	}
	return installed
}
