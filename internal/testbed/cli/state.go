package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// StateFile is the module's local state.
const StateFile = "terraform.tfstate"

// An Instance is one resource instance as the state file holds it.
type Instance struct {
	// Status is "tainted" or empty.
	Status string `json:"status"`
	// Attributes holds numbers as json.Number.
	Attributes map[string]any `json:"attributes"`
	Private    []byte         `json:"private"`
}

// State reads the local state, by address such as `time_rotating.r["a"]`.
func (w *Workspace) State() (map[string]Instance, error) {
	content, err := os.ReadFile(filepath.Join(w.Dir, StateFile))
	if err != nil {
		return nil, err
	}
	var file struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Instance
				IndexKey json.RawMessage `json:"index_key"`
			}
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("reading %s: %w", StateFile, err)
	}
	instances := map[string]Instance{}
	for _, resource := range file.Resources {
		address := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			address = "data." + address
		}
		if resource.Module != "" {
			address = resource.Module + "." + address
		}
		for _, instance := range resource.Instances {
			key := ""
			if instance.IndexKey != nil {
				key = "[" + string(instance.IndexKey) + "]"
			}
			instances[address+key] = instance.Instance
		}
	}
	return instances, nil
}
