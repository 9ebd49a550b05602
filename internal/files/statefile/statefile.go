// Package statefile reads the managed resources in a state file that a CLI has written.
package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/bom"
)

// An Instance is one object in the state.
type Instance struct {
	// Module, such as module.a["x"], is empty for the root module.
	Module string
	// Type and Name are those of its resource block.
	Type, Name string
	// Key is as its address ends, such as ["a"], or empty.
	Key              string
	Tainted, Deposed bool

	SchemaVersion int64
	Attributes    json.RawMessage
	Private       []byte
}

// Address is the instance's, as commands take it.
func (i Instance) Address() string { return i.resourceAddress() + i.Key }

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// BlockAddress is that of its resource block, which has no keys.
func (i Instance) BlockAddress() string { return instanceKey.ReplaceAllString(i.resourceAddress(), "") }

func (i Instance) resourceAddress() string {
	return strings.TrimPrefix(i.Module+"."+i.Type+"."+i.Name, ".")
}

// Read lists the instances in a file, deposed ones included. An empty file, which a
// CLI leaves if it is stopped early, has none.
func Read(path string) ([]Instance, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if content, err = bom.Strip(content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, nil
	}
	var file struct {
		Version   int
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				IndexKey        json.RawMessage `json:"index_key"`
				Status, Deposed string
				SchemaVersion   int64 `json:"schema_version"`
				Attributes      json.RawMessage
				Private         []byte
			}
		}
	}
	// The decoder's own message could quote a secret.
	if json.Unmarshal(content, &file) != nil || file.Version != 4 {
		return nil, fmt.Errorf("%s is encrypted, damaged, or not in the format of Terraform 0.12 and later", path)
	}
	var instances []Instance
	for _, resource := range file.Resources {
		if resource.Mode == "data" {
			continue
		}
		for _, i := range resource.Instances {
			instances = append(instances, Instance{
				Module: resource.Module, Type: resource.Type, Name: resource.Name, Key: keyText(i.IndexKey),
				Tainted: i.Status == "tainted", Deposed: i.Deposed != "",
				SchemaVersion: i.SchemaVersion, Attributes: i.Attributes, Private: i.Private,
			})
		}
	}
	return instances, nil
}

func keyText(key json.RawMessage) string {
	var text string
	switch {
	case len(key) == 0 || string(key) == "null":
		return ""
	case json.Unmarshal(key, &text) == nil:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) + "]"
	default:
		return "[" + string(key) + "]"
	}
}
