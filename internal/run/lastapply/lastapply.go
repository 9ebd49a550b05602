// Package lastapply keeps what the last apply under `run` has shown, in the CLI's data folder. A later plan
// cannot see why an apply failed, and cannot tell a change that has outlived an apply from a pending edit.
//
// The file holds no value, no key of a map and no key of an instance. Objects and their arguments
// stand in it as digests, whose secret key is kept elsewhere.
package lastapply

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/atomicfile"
	"terraform.local/asplanned/internal/files/hclfile"
)

// version is that of the file's format.
const version = 1

// Findings are those of one root module.
type Findings struct {
	Version int     `json:"version"`
	Faults  []Fault `json:"faults,omitempty"`
	// NotKept has digests for each argument that an object did not hold after the apply. Rewritten has one
	// for each of those in which the apply has written the value that the object holds in its place. Both are sorted.
	NotKept   []string `json:"not_kept,omitempty"`
	Rewritten []string `json:"rewritten,omitempty"`

	key key
}

func fileIn(dataDir string) string { return filepath.Join(dataDir, "asplanned", "last-apply.json") }

// Read returns the findings in a data folder. They are empty if there are none, and beside an error.
func Read(dataDir string) (Findings, error) {
	name := fileIn(dataDir)
	content, err := hclfile.Read(name)
	if dataDir == "" || errors.Is(err, fs.ErrNotExist) {
		return Findings{}, nil
	}
	var found Findings
	if err == nil {
		err = json.Unmarshal(content, &found)
	}
	switch {
	case found.Version > version:
		return Findings{}, fmt.Errorf("%s was written by a later release. Upgrade asplanned, or delete the file", name)
	case err != nil:
		return Findings{}, fmt.Errorf("%s cannot be read: %w. Delete the file", name, err)
	}
	found.key = readKey()
	return found, nil
}

// Replace stores what an apply has shown in place of the earlier findings.
func Replace(dataDir string, in diagnose.Input, diagnoses []diagnose.Diagnosis) error {
	earlier, _ := Read(dataDir) // what cannot be read is replaced like all else
	found := Findings{key: makeKey()}
	found.addFaults(diagnoses)
	found.addArguments(in, diagnoses, earlier)
	return found.Write(dataDir)
}

// Write stores the findings, and leaves nothing in the data folder if they are empty.
func (f Findings) Write(dataDir string) error {
	name := fileIn(dataDir)
	if len(f.Faults)+len(f.NotKept) == 0 {
		if _, err := os.Lstat(name); err != nil {
			return nil //nolint:nilerr // there is nothing to remove
		}
		err := os.Remove(name)
		_ = os.Remove(filepath.Dir(name)) // only if it is empty
		return err
	}
	f.Version = version
	content, err := json.MarshalIndent(f, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(name, append(content, '\n'), 0o600)
}
