package target

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/files/disk"
)

// CleanUp tries each failed delete again, deletes the prerequisites and closes the
// journal, even if ctx has ended. It returns the objects that may still exist.
func (t *Target) CleanUp(ctx context.Context) (leftovers []journal.Entry, err error) {
	if t.Journal == nil {
		return nil, nil
	}
	ctx = context.WithoutCancel(ctx)
	limited, cancel := context.WithTimeout(ctx, t.Policy.CallTimeout)
	defer cancel()
	err = errors.Join(t.deleteObjects(limited), t.deletePrerequisites(ctx))
	leftovers = t.Journal.Entries()
	if !t.Policy.RealTarget {
		err = errors.Join(err, t.Journal.ForgetUnanswered())
	}
	return leftovers, errors.Join(err, t.Journal.Close())
}

// DeleteAll tries once to delete each object in the journal, the prerequisites last.
func (t *Target) DeleteAll(ctx context.Context) error {
	return errors.Join(t.deleteObjects(ctx), t.deletePrerequisites(ctx))
}

func (t *Target) deleteObjects(ctx context.Context) error {
	return InParallel(t.ParallelEngines(), t.Journal.Deletable(), func(e *engine.Engine, entry journal.Entry) error {
		if ctx.Err() != nil || entry.Prerequisite {
			return nil //nolint:nilerr // the entry stays open, and is listed
		}
		return t.Delete(ctx, e, entry)
	})
}

// deletePrerequisites takes the newest first, since it may need the older ones.
func (t *Target) deletePrerequisites(ctx context.Context) (err error) {
	for _, entry := range slices.Backward(t.Journal.Deletable()) {
		if entry.Prerequisite && ctx.Err() == nil {
			err = errors.Join(err, t.Delete(ctx, t.Engines[0], entry))
		}
	}
	return err
}

// Delete destroys the objects of one entry. Any that the provider fails to delete stay in the journal.
func (t *Target) Delete(ctx context.Context, e *engine.Engine, entry journal.Entry) error {
	resource, err := t.Catalog.Resource(entry.Resource)
	if err != nil {
		return err
	}
	objects := []journal.Entry{entry}
	if entry.StateFile != "" {
		if t.IsTemporary(entry.StateFile) && disk.Has(filepath.Dir(entry.StateFile)) && !disk.Has(entry.StateFile) {
			return t.Journal.Forget(entry.ID) // this run's CLI has ended without applying anything
		}
		if objects, err = t.Journal.ExpandStateFile(entry); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if err := e.Delete(ctx, resource, object); err != nil {
			return err
		}
	}
	return nil
}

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
