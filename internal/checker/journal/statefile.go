package journal

import (
	"errors"
	"io/fs"

	"terraform.local/asplanned/internal/files/statefile"
)

// ExpandStateFile replaces an entry that names a CLI's state file by entries for the
// objects of its resource type in that file. If the file is missing, nobody knows what
// the CLI made, so the entry stays, like that of a create without an answer.
func (j *Journal) ExpandStateFile(entry Entry) ([]Entry, error) {
	instances, err := statefile.Read(entry.StateFile)
	if errors.Is(err, fs.ErrNotExist) {
		entry.StateFile = ""
		return nil, j.Record(&entry)
	}
	if err != nil {
		return nil, err
	}
	var objects []Entry
	for _, instance := range instances {
		if instance.Type != entry.Resource {
			continue
		}
		state := State{SchemaVersion: instance.SchemaVersion, Attributes: instance.Attributes, Private: instance.Private}
		object := Entry{Resource: entry.Resource, Config: entry.Config, State: &state, Tainted: instance.Tainted}
		if err := j.Record(&object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, j.Forget(entry.ID)
}
