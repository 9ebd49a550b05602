package adopt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Where the local backend keeps state, unless it is told otherwise.
const (
	defaultStateFile    = "terraform.tfstate"
	defaultWorkspaceDir = "terraform.tfstate.d"
	defaultWorkspace    = "default"
)

// A stateFile is the local state of one workspace. adopt only ever reads it.
type stateFile struct {
	workspace, path string
	resources       []storedResource
}

type storedResource struct {
	Module, Mode, Type, Name string
	Instances                []storedInstance
}

type storedInstance struct {
	IndexKey        json.RawMessage `json:"index_key"`
	Status, Deposed string
	Attributes      struct{ Manifest json.RawMessage }
}

// localStateFiles lists where a root module's states are, if its backend is the local one.
func (m *module) localStateFiles() []stateFile {
	path, workspaceDir := defaultStateFile, defaultWorkspaceDir
	if backends := m.backends(); len(backends) > 0 {
		backend := backends[len(backends)-1]
		if !slices.Equal(backend.Labels, []string{"local"}) {
			return nil // a file here would be left over from before the backend
		}
		initialised := m.initialisedBackend()
		path = cmp.Or(initialised.text("path"), backend.text("path"), path)
		workspaceDir = cmp.Or(initialised.text("workspace_dir"), backend.text("workspace_dir"), workspaceDir)
	}
	files := []stateFile{{workspace: defaultWorkspace, path: m.within(path)}}
	entries, _ := os.ReadDir(m.within(workspaceDir)) // no folder, no further workspaces
	for _, entry := range entries {
		if entry.IsDir() {
			files = append(files, stateFile{workspace: entry.Name(), path: filepath.Join(m.within(workspaceDir), entry.Name(), defaultStateFile)})
		}
	}
	return files
}

// readLocalStates returns the states that exist, and a warning for each that cannot be read.
func (m *module) readLocalStates() (states []stateFile, warnings []Finding) {
	for _, state := range m.localStateFiles() {
		var err error
		state.resources, err = readState(state.path)
		switch {
		case err == nil:
			states = append(states, state)
		case !errors.Is(err, fs.ErrNotExist):
			warnings = append(warnings, Finding{File: state.path, Line: 1, Subject: "state", Reason: "cannot look for tainted resources in it: " + err.Error()})
		}
	}
	return states, warnings
}

func readState(path string) ([]storedResource, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	content, err := os.ReadFile(path)
	content = bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\ufeff")))
	if err != nil || len(content) == 0 {
		return nil, err
	}
	var state struct {
		Version   int
		Resources []storedResource
	}
	// The decoder's own message could quote a secret.
	if json.Unmarshal(content, &state) != nil || state.Version != 4 {
		return nil, errors.New("it is encrypted, damaged, or not in the format of Terraform 0.12 and later")
	}
	return slices.DeleteFunc(state.Resources, func(r storedResource) bool { return r.Mode != "managed" || supported[r.Type] == "" }), nil
}

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

func (r storedResource) address() string {
	return strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
}

// configAddress is the address of its block, which has no module instance keys.
func (r storedResource) configAddress() string { return instanceKey.ReplaceAllString(r.address(), "") }

// key returns the instance's key as an address ends in it, such as `["a"]`.
func (i storedInstance) key() string {
	var text string
	switch {
	case len(i.IndexKey) == 0 || string(i.IndexKey) == "null":
		return ""
	case json.Unmarshal(i.IndexKey, &text) == nil:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) + "]"
	}
	return "[" + string(i.IndexKey) + "]"
}

// manifestKind returns the kind of a kubernetes_manifest, or "".
func (i storedInstance) manifestKind() string {
	var manifest struct{ Value struct{ Kind string } }
	_ = json.Unmarshal(i.Attributes.Manifest, &manifest) // the caller allows for any kind then
	return manifest.Value.Kind
}

// untaintCommands returns a command for each tainted instance of the resources at
// these configuration addresses.
func untaintCommands(states []stateFile, moved map[string]*resource) []string {
	hasWorkspaces := slices.ContainsFunc(states, func(s stateFile) bool { return s.workspace != defaultWorkspace })
	var commands []string
	for _, state := range states {
		command := "terraform untaint "
		if hasWorkspaces {
			command = "TF_WORKSPACE=" + shellWord(state.workspace) + " " + command
		}
		for _, r := range state.resources {
			for _, instance := range r.Instances {
				if instance.Status == "tainted" && instance.Deposed == "" && moved[r.configAddress()] != nil {
					commands = append(commands, command+shellWord(r.address()+instance.key()))
				}
			}
		}
	}
	return commands
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
