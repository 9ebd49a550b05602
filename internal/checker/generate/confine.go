package generate

import (
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
)

// Confine moves an example's file paths below the working directory, so that a
// check does not overwrite, and then delete, a file of the user's.
func Confine(example scenario.Value) scenario.Value {
	return example.Transform(func(path scenario.Path, v scenario.Value) scenario.Value {
		name := strings.ReplaceAll(lastName(path), "_", " ")
		if v.Kind == scenario.String && v.Text != "" && paths.name.MatchString(name) && !filepath.IsLocal(v.Text) && !strings.Contains(v.Text, "://") {
			v.Text = strings.TrimLeft(filepath.ToSlash(filepath.Clean(v.Text[len(filepath.VolumeName(v.Text)):])), "./")
		}
		return v
	})
}
