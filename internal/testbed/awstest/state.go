package awstest

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// A stateResource is an entry of "resources" in a state file.
type stateResource = map[string]any

// DuplicateInState copies each resource of the default provider configuration as y, under
// an alias unless that is "". No resource keeps its private state: hashicorp/aws and
// version 0.1.0 both let two resources share an object.
func DuplicateInState(t testing.TB, m *clitest.Module, alias string) {
	t.Helper()
	DropPrivateState(t, m)
	editState(t, m, func(resource stateResource) []any {
		twin := maps.Clone(resource)
		twin["name"] = "y"
		if alias != "" {
			twin["provider"] = resource["provider"].(string) + "." + alias
		}
		return []any{resource, twin}
	})
}

// DropPrivateState leaves each resource as if it had just been adopted.
func DropPrivateState(t testing.TB, m *clitest.Module) {
	t.Helper()
	editState(t, m, func(resource stateResource) []any {
		delete(resource["instances"].([]any)[0].(map[string]any), "private")
		return []any{resource}
	})
}

func editState(t testing.TB, m *clitest.Module, replace func(stateResource) []any) {
	t.Helper()
	var state map[string]any
	if err := json.Unmarshal([]byte(clitest.ReadFile(t, filepath.Join(m.Dir, cli.StateFile))), &state); err != nil {
		t.Fatal(err)
	}
	var resources []any
	for _, resource := range state["resources"].([]any) {
		resources = slices.Concat(resources, replace(resource.(stateResource)))
	}
	state["resources"] = resources
	encoded, err := json.Marshal(state)
	if err != nil {
		t.Fatal(err)
	}
	m.Write(cli.StateFile, string(encoded))
}
