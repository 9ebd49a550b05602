package launch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/settings"
)

// foundSettings are all that count for one folder.
type foundSettings struct {
	// merged is named for the file that wins, and has no name if there is no file.
	merged settings.File
	// paths lists the files, and shared the names of those above the folder, which other modules may use too.
	paths, shared []string
	notices       []string
}

// loadSettings merges each --settings, the last first, and then each asplanned.hcl from a folder up to
// the root of its repository.
func (o Options) loadSettings(dir string) (foundSettings, error) {
	found := foundSettings{paths: slices.Clone(o.SettingsFiles)}
	slices.Reverse(found.paths)
	dirs, inRepository := upToRepositoryRoot(dir)
	for _, parent := range dirs {
		path := filepath.Join(parent, settings.FileName)
		if !disk.HasEntry(path) || slices.Contains(found.paths, path) {
			continue
		}
		found.paths = append(found.paths, path)
		if parent == dir {
			continue
		}
		found.shared = append(found.shared, o.ShortName(path))
		if inRepository {
			continue
		}
		// The search has gone up to folders such as /tmp, where anybody can leave a file.
		if othersCanWrite(path, dir) {
			return found, fmt.Errorf("another user can write %s, which lies above the module and in no Git "+
				"repository.\nMake it writable only by you, remove it, or name it with --settings", path)
		}
		found.notices = append(found.notices, "loaded "+path+", which lies above the module and in no Git repository")
	}
	var files []settings.File
	for _, path := range found.paths {
		file, err := o.readSettings(path)
		if err != nil {
			return found, err
		}
		files = append(files, file)
	}
	found.merged = settings.Merge(files...)
	return found, nil
}

func (o Options) readSettings(path string) (settings.File, error) {
	content, err := hclfile.Read(path)
	if err != nil {
		return settings.File{}, fmt.Errorf("cannot read the settings: %w", err)
	}
	return settings.Parse(content, o.ShortName(path))
}

// ShortName returns a path as messages quote it. That is the same for every command of the run, in whatever folder.
func (o Options) ShortName(path string) string {
	if short, err := filepath.Rel(o.StartDir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// upToRepositoryRoot lists a folder and those above it. Outside a repository that is all of them.
func upToRepositoryRoot(dir string) (dirs []string, inRepository bool) {
	dirs = tfconfig.DirAndParents(dir)
	for i, parent := range dirs {
		if disk.HasEntry(filepath.Join(parent, ".git")) {
			return dirs[:i+1], true
		}
	}
	return dirs, false
}

// mayChangeBehaviour reports whether there is a file with routes or mends at a path, or one with a mistake.
func (o Options) mayChangeBehaviour(path string) bool {
	file, err := o.readSettings(path)
	return changesBehaviour(file) || err != nil && disk.HasEntry(path)
}

// ignoredSettings returns a notice for each called module whose own routes and mends are not loaded.
// They would govern every resource of their types, also those of other modules.
func (o Options) ignoredSettings(rootModule, dataDir string, loaded []string) []string {
	installed := tfconfig.InstalledModules(dataDir)
	var notices []string
	for _, key := range slices.Sorted(maps.Keys(installed)) {
		path := filepath.Join(installed[key].Folder(rootModule), settings.FileName)
		if key != "" && !slices.Contains(loaded, path) && o.mayChangeBehaviour(path) {
			loaded = append(slices.Clip(loaded), path)
			notices = append(notices, o.ShortName(path)+" is not loaded, because it belongs to a called module. "+
				"Copy the blocks that you need to the root module's settings")
		}
	}
	return notices
}

func changesBehaviour(file settings.File) bool { return len(file.Routes)+len(file.Mends) > 0 }
