package launch

import (
	"crypto/sha1" //nolint:gosec // it only repeats how Terragrunt names a folder
	"encoding/base64"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/settings"
)

// unitDir returns the folder in which the search for a root module's settings starts.
//
// Terragrunt runs the CLI in a copy of a module, which may bring along its author's asplanned.hcl and
// .git. What counts is the folder of the unit that uses it. Without ok, that could not be found.
func (o Options) unitDir(rootModule string) (dir string, ok bool) {
	parents := tfconfig.DirAndParents(rootModule)
	for _, parent := range slices.Backward(parents) {
		if filepath.Base(parent) == ".terragrunt-cache" {
			return filepath.Dir(parent), true
		}
	}
	// With --download-dir, a folder above the copy is named for a hash of the unit's path.
	hashes := slices.DeleteFunc(strings.Split(filepath.ToSlash(rootModule), "/"), func(name string) bool {
		return len(name) != base64.RawURLEncoding.EncodedLen(sha1.Size)
	})
	if len(hashes) == 0 || !disk.HasEntry(filepath.Join(rootModule, ".terragrunt-module-manifest")) {
		return rootModule, true
	}
	for candidate := range o.possibleUnits() {
		hash := sha1.Sum([]byte(filepath.ToSlash(candidate))) //nolint:gosec // see the import
		if slices.Contains(hashes, base64.RawURLEncoding.EncodeToString(hash[:])) {
			return candidate, true
		}
	}
	return rootModule, false
}

// withWorkingDirOf returns options that know where a tool is told to work.
func (o Options) withWorkingDirOf(args []string) Options {
	dir := os.Getenv("TG_WORKING_DIR")
	for i, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if !strings.HasPrefix(name, "-") || !strings.HasSuffix(name, "-working-dir") {
			continue
		}
		if dir = value; !hasValue && i+1 < len(args) {
			dir = args[i+1]
		}
	}
	// PWD is out of date if we were not started by a shell.
	o.ToolDirs = slices.DeleteFunc(slices.Clone(o.ToolDirs), func(from string) bool { return !isWorkingDir(from) })
	for i, from := range o.ToolDirs {
		o.ToolDirs[i] = absolute(from, dir)
	}
	return o
}

// possibleUnits lists the folders in and below those where a tool works.
func (o Options) possibleUnits() iter.Seq[string] {
	return func(yield func(string) bool) {
		isDone := false
		for _, root := range o.ToolDirs {
			_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
				switch {
				case isDone:
					return fs.SkipAll
				case err != nil || !entry.IsDir():
					return nil //nolint:nilerr // the tool cannot read it either
				case path != "." && holdsNoUnit(entry.Name()):
					return fs.SkipDir
				}
				isDone = !yield(filepath.Join(root, path))
				return nil
			})
		}
	}
}

func holdsNoUnit(name string) bool {
	return name == "node_modules" || strings.HasPrefix(name, ".") && name != ".terragrunt-stack"
}

// mayMeetSettings reports whether any CLI that a tool starts may have routes or mends.
func (o Options) mayMeetSettings() bool {
	for _, dir := range o.ToolDirs {
		if found, err := o.loadSettings(dir); err != nil || changesBehaviour(found.merged) {
			return true
		}
	}
	for dir := range o.possibleUnits() {
		if o.mayChangeBehaviour(filepath.Join(dir, settings.FileName)) {
			return true
		}
	}
	return false
}
