package launch

import (
	"fmt"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/settings"
)

// loadSettings returns the settings for a root module, which are empty without a file.
func (s Options) loadSettings(rootModule string) (settings.File, error) {
	name := s.SettingsFile
	if name == "" {
		name = findSettings(rootModule, s.StartDir)
	}
	if name == "" {
		return settings.File{}, nil
	}
	content, err := hclfile.Read(name)
	if err != nil {
		return settings.File{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	// Messages quote this name. It is the same for every command of the run, in whatever folder.
	if short, err := filepath.Rel(s.StartDir, name); err == nil && filepath.IsLocal(short) {
		name = short
	}
	return settings.Parse(content, name)
}

// findSettings returns the settings file of a root module, or "".
//
// Terragrunt runs the CLI in a copy of a module, which may bring along its author's
// asplanned.hcl and .git. What counts is the folder of the unit that uses it.
func findSettings(rootModule, startDir string) string {
	unit := ""
	for _, dir := range tfconfig.DirAndParents(rootModule) {
		if filepath.Base(dir) == ".terragrunt-cache" {
			unit = filepath.Dir(dir)
		}
	}
	if unit != "" {
		return nearestSettings(unit)
	}
	// With --download-dir nothing leads back to the unit, but its files are in the copy.
	name := nearestSettings(rootModule)
	if name == "" && exists(filepath.Join(rootModule, ".terragrunt-module-manifest")) {
		return nearestSettings(startDir)
	}
	return name
}

// nearestSettings looks in a folder and above it, up to the root of its repository.
func nearestSettings(from string) string {
	for _, dir := range tfconfig.DirAndParents(from) {
		if name := filepath.Join(dir, settings.FileName); exists(name) {
			return name
		}
		if exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return ""
}

// exists counts a broken link too, so that reading it can fail loudly.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func changesBehaviour(file settings.File) bool { return len(file.Routes)+len(file.Mends) > 0 }
