// Package atomicfile replaces files so that a reader, a crash or a full disk
// finds either the old content or the new, whole.
//
// The common libraries stage only beside the target and rename at once. A provider
// mirror needs another folder, and adopt stages many files before it renames any.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces or creates the file at path, and returns once that is on disk.
// Concurrent writers do not disturb each other: the last one wins.
func Write(path string, content []byte, mode fs.FileMode) error {
	return WriteVia(filepath.Dir(path), path, content, mode)
}

// WriteVia is Write with the temporary file in stagingDir, which must be on the
// same file system as path.
func WriteVia(stagingDir, path string, content []byte, mode fs.FileMode) error {
	staged := Staged{Path: path, Temporary: filepath.Join(stagingDir, ".writing-"+rand.Text())}
	if err := staged.Write(content, mode); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		staged.Discard()
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// Staged is a replacement in two steps, for callers that change several files together.
type Staged struct {
	// Path is the file to replace. A link there is replaced, not followed.
	Path string
	// Temporary holds the new content until Commit. Whatever is there is overwritten.
	Temporary string
}

// Write puts the content on disk under the temporary name, with exactly this mode
// and, where the system allows it, the owner of the file that it is to replace.
// If it fails, it leaves nothing behind.
func (s Staged) Write(content []byte, mode fs.FileMode) error {
	s.Discard()
	file, err := os.OpenFile(s.Temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if original, err := os.Stat(s.Path); err == nil {
		keepOwner(file, original)
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		s.Discard()
		return err
	}
	return nil
}

// Commit puts the written content in place.
func (s Staged) Commit() error { return os.Rename(s.Temporary, s.Path) }

// Discard removes the temporary file, if there is one.
func (s Staged) Discard() { os.Remove(s.Temporary) }

// syncDir makes a rename survive a power cut. Windows and some network file systems
// cannot sync a folder; the file is in place all the same, so that is not an error.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}
