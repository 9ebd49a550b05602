package report

import (
	"bytes"
	"fmt"
	"path/filepath"

	"terraform.local/asplanned/internal/files/atomicfile"
)

// Save writes the JSON form into a folder, whole or not at all.
func (r *Report) Save(dir string) error {
	var content bytes.Buffer
	err := JSON(&content, r)
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, r.FileName()), content.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("saving the results: %w", err)
	}
	return nil
}
