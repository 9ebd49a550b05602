package adopt

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/files/statefile"
	"terraform.local/asplanned/internal/text/printable"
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
	instances       []statefile.Instance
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
		state.instances, err = statefile.Read(state.path)
		switch {
		case err == nil:
			states = append(states, state)
		case !errors.Is(err, fs.ErrNotExist):
			warnings = append(warnings, Finding{File: state.path, Line: 1, Subject: "state", Reason: "cannot look for tainted resources in it: " + err.Error()})
		}
	}
	return states, warnings
}

// untaintCommands returns a command for each tainted instance of the resources at
// these configuration addresses.
func untaintCommands(states []stateFile, moved map[string]*resource) []string {
	hasWorkspaces := slices.ContainsFunc(states, func(s stateFile) bool { return s.workspace != defaultWorkspace })
	var commands []string
	for _, state := range states {
		command := "terraform untaint "
		if hasWorkspaces {
			command = "TF_WORKSPACE=" + printable.ShellWord(state.workspace) + " " + command
		}
		for _, instance := range state.instances {
			if instance.Tainted && !instance.Deposed && moved[instance.BlockAddress()] != nil {
				commands = append(commands, command+printable.ShellWord(instance.Address()))
			}
		}
	}
	return commands
}
