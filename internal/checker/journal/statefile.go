package journal

import (
	"errors"
	"io/fs"

	"terraform.local/asplanned/internal/statefile"
)

// ExpandStateFile replaces an entry that names a CLI's state file by entries for the
// objects of its resource type in that file.
func (j *Journal) ExpandStateFile(entry Entry) ([]Entry, error) {
	instances, err := statefile.Read(entry.StateFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var objects []Entry
	for _, instance := range instances {
		if instance.Type != entry.Resource {
			continue
		}
		state := State{SchemaVersion: instance.SchemaVersion, Attributes: instance.Attributes, Private: instance.Private}
		object := Entry{Resource: entry.Resource, Config: entry.Config, State: &state}
		if err := j.Record(&object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, j.Forget(entry.ID)
}
