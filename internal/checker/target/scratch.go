package target

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"terraform.local/asplanned/internal/checker/journal"
)

const scratchPrefix = "asplanned-run-"

func makeScratch() (string, error) {
	// The provider's socket lies below it, and such a path holds about 100 bytes.
	const longest = 30
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	if len(parent) > longest && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, scratchPrefix)
}

// removeScratch also removes what a provider has made unreadable.
func removeScratch(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// What still cannot be removed is left to the system's own cleaning of temporary files.
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// RemoveScratchOf removes the scratch folder of a run that was killed.
func RemoveScratchOf(run journal.Run) {
	// The name is checked because it comes from a file.
	if filepath.IsAbs(run.Scratch) && strings.HasPrefix(filepath.Base(run.Scratch), scratchPrefix) {
		removeScratch(run.Scratch)
	}
}

// TempDir makes a folder that is removed when the target is closed.
func (t *Target) TempDir(prefix string) (string, error) { return os.MkdirTemp(t.scratch, prefix) }

// IsTemporary reports whether a file is removed when the target is closed, as a built provider is.
func (t *Target) IsTemporary(path string) bool { return strings.HasPrefix(path, t.scratch) }
