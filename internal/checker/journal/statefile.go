package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ExpandStateFile replaces an entry that names a CLI's state file by entries for the
// objects of its resource type in that file.
func (j *Journal) ExpandStateFile(entry Entry) ([]Entry, error) {
	content, err := os.ReadFile(entry.StateFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var file struct {
		Resources []struct {
			Type      string
			Instances []State
		}
	}
	if len(content) > 0 {
		if err := json.Unmarshal(content, &file); err != nil {
			return nil, fmt.Errorf("reading %s: %w", entry.StateFile, err)
		}
	}
	var objects []Entry
	for _, resource := range file.Resources {
		if resource.Type != entry.Resource {
			continue
		}
		for _, state := range resource.Instances {
			object := Entry{Resource: entry.Resource, Config: entry.Config, State: &state}
			if err := j.Record(&object); err != nil {
				return nil, err
			}
			objects = append(objects, object)
		}
	}
	return objects, j.Forget(entry.ID)
}
