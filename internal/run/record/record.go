// Package record carries what the shims have seen to the end of a run. Each
// process appends to a file of its own in the run's folder. No entry can hold a
// value of a resource.
package record

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// An Entry is one thing that happened. One of its fields is set.
type Entry struct {
	Diagnosis *Diagnosis `json:",omitempty"`
	// Schema is the address of a provider whose schema a shim has read.
	Schema string `json:",omitempty"`
	// Matched is the Where of a settings block that names a type of such a provider.
	Matched string `json:",omitempty"`
	// Acted is the Where of a mend that has changed a call.
	Acted string `json:",omitempty"`
	// StoodAside is the Where of a mend that would have changed a call, but was not allowed to.
	StoodAside string `json:",omitempty"`
	// Notice is a sentence for the end of the run. Equal ones are printed once.
	Notice string `json:",omitempty"`
	// Mistake is an error in the settings that only a schema could show.
	Mistake string `json:",omitempty"`
}

const filePattern = "record-*.jsonl"

// A Log takes the entries of one process, from any goroutine.
type Log struct {
	// file is made for the first entry, since most shims have none.
	file func() (*os.File, error)
}

// NewLog returns a log in a run's folder.
func NewLog(dir string) *Log {
	return &Log{file: sync.OnceValues(func() (*os.File, error) { return os.CreateTemp(dir, filePattern) })}
}

// Add writes an entry. It reports no error, because a record that cannot be
// written must not fail the call that it is about.
func (l *Log) Add(entry Entry) {
	if file, err := l.file(); err == nil {
		_ = json.NewEncoder(file).Encode(entry) // one write, which os.File does under its lock
	}
}

// Read returns the entries of all processes. It passes over a last line that a
// kill has cut short.
func Read(dir string) ([]Entry, error) {
	names, err := fs.Glob(os.DirFS(dir), filePattern)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range names {
		if entries, err = appendFile(entries, filepath.Join(dir, name)); err != nil {
			return entries, err
		}
	}
	return entries, nil
}

func appendFile(entries []Entry, name string) ([]Entry, error) {
	file, err := os.Open(name)
	if err != nil {
		return entries, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); ; {
		var entry Entry
		err := decoder.Decode(&entry)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return entries, nil
		}
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
}
