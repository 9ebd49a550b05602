package checker

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/checker/report"
)

// saveResults writes the report into the output folder, whole or not at all.
func saveResults(result *report.Report, out string) error {
	name := filepath.Join(out, result.FileName())
	var content bytes.Buffer
	unfinished := fmt.Sprintf("%s.%d.new", name, os.Getpid())
	err := errors.Join(report.JSON(&content, result), os.WriteFile(unfinished, content.Bytes(), 0o644))
	if err == nil {
		err = os.Rename(unfinished, name)
	}
	if err != nil {
		return fmt.Errorf("saving the results: %w", err)
	}
	return nil
}
