package adopt

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/sync/errgroup"

	"terraform.local/asplanned/internal/files/atomicfile"
)

// A Change is the new content of one file.
type Change struct {
	Path          string
	Before, After []byte

	realPath string
}

// Diff returns the change as a unified diff.
func (c Change) Diff() []byte {
	name := filepath.ToSlash(c.Path)
	return diff.Diff(name, c.Before, name, c.After)
}

// staged names the temporary file. It is hidden, so Terraform ignores it, and fixed,
// so the next run reuses what a killed one left.
func (c Change) staged() atomicfile.Staged {
	return atomicfile.Staged{Path: c.realPath, Temporary: filepath.Join(filepath.Dir(c.realPath), "."+filepath.Base(c.realPath)+".asplanned")}
}

// concurrentWrites lets the waits for the disk overlap.
const concurrentWrites = 16

// Write stores the changes. It first writes every new content beside its file, so
// a full disk, a folder that is read-only or a Ctrl-C changes nothing. Only then
// does it rename them into place, each whole.
func (r Result) Write(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentWrites)
	for _, c := range r.Changes {
		group.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return c.stage()
		})
	}
	if err := group.Wait(); err != nil {
		discard(r.Changes)
		return fmt.Errorf("no file was changed: %w", err)
	}
	for i, c := range r.Changes {
		if err := c.staged().Commit(); err != nil {
			discard(r.Changes[i:])
			return fmt.Errorf("%d of %d files were changed; remove the cause and run the same command again: %w", i, len(r.Changes), err)
		}
	}
	return nil
}

func discard(changes []Change) {
	for _, c := range changes {
		c.staged().Discard()
	}
}

func (c Change) stage() error {
	info, err := os.Stat(c.realPath)
	if err != nil {
		return err
	}
	if current, err := os.ReadFile(c.realPath); err != nil {
		return err
	} else if !bytes.Equal(current, c.Before) {
		return fmt.Errorf("%s was edited in the meantime", c.Path)
	}
	return c.staged().Write(c.After, info.Mode())
}
