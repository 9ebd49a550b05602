// Package memfile makes a file that a child process can open by a path, and that has no name on
// disk. So nothing of it is left, however its owner ends. Windows has no such file: there it
// is an ordinary one, which Close removes.
package memfile

import (
	"io"
	"os"
)

// A File is empty at first.
type File struct {
	file *os.File
	path string
}

// New makes a file. dir is a private folder, for a system that needs one.
func New(dir string) (*File, error) { return create(dir) }

// NewWith makes a file with some content.
func NewWith(dir string, content []byte) (*File, error) {
	f, err := New(dir)
	if err != nil {
		return nil, err
	}
	if _, err := f.file.Write(content); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Path returns the name for the next child to open. Call it anew for each child.
func (f *File) Path() string {
	// Outside Linux a child shares our position in the file.
	_, _ = f.file.Seek(0, io.SeekStart)
	return f.path
}

// Close discards the file.
func (f *File) Close() {
	f.file.Close()
	remove(f.path)
}
