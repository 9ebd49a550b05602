// Package statefile reads the managed resources in a state file that a CLI has written.
package statefile

import (
	"encoding/json"
	"fmt"
	"os"
)

// An Instance is one object in the state.
type Instance struct {
	// Type and Name are those of its resource block.
	Type, Name    string
	SchemaVersion int64
	Attributes    json.RawMessage
	Private       []byte
}

// Read lists the instances in a file, deposed ones included. An empty file, which a
// CLI leaves if it is stopped early, has none.
func Read(path string) ([]Instance, error) {
	content, err := os.ReadFile(path)
	if err != nil || len(content) == 0 {
		return nil, err
	}
	var file struct {
		Resources []struct {
			Mode, Type, Name string
			Instances        []struct {
				SchemaVersion int64 `json:"schema_version"`
				Attributes    json.RawMessage
				Private       []byte
			}
		}
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, fmt.Errorf("%s is not a valid state file: %w", path, err)
	}
	var instances []Instance
	for _, resource := range file.Resources {
		if resource.Mode == "data" {
			continue
		}
		for _, i := range resource.Instances {
			instances = append(instances, Instance{resource.Type, resource.Name, i.SchemaVersion, i.Attributes, i.Private})
		}
	}
	return instances, nil
}
