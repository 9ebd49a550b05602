package run

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"slices"
	"strings"

	"terraform.local/asplanned/internal/cliconfig"
)

const (
	// guardEntry lets a module tell that it runs under `asplanned run`.
	guardEntry = "TF_VAR_asplanned=true"
	// enclosingVariable is set for a wrapped CLI, and so for its provisioners. It holds an enclosingCLI as JSON.
	enclosingVariable = "ASPLANNED_ENCLOSING_CLI"
)

// An enclosingCLI tells a process below a wrapped CLI how to get the user's own environment back.
type enclosingCLI struct {
	CommandDir string
	// Unset names the variables that were set for the CLI, and Set holds the entries that they replaced.
	Unset, Set []string
}

// newEnclosingCLI notes how to undo the entries that will be added to this process's environment.
func newEnclosingCLI(commandDir string, added []string) enclosingCLI {
	e := enclosingCLI{CommandDir: commandDir, Unset: []string{enclosingVariable}}
	for _, entry := range added {
		name, _, _ := strings.Cut(entry, "=")
		e.Unset = append(e.Unset, name)
		if value, ok := os.LookupEnv(name); ok {
			e.Set = append(e.Set, name+"="+value)
		}
	}
	return e
}

func (e enclosingCLI) entry() string {
	encoded, _ := json.Marshal(e) // strings cannot fail
	return enclosingVariable + "=" + string(encoded)
}

func findEnclosingCLI() (e enclosingCLI, ok bool) {
	err := json.Unmarshal([]byte(os.Getenv(enclosingVariable)), &e)
	return e, err == nil
}

// leave restores this process's environment. A variable that a provisioner has
// given a value of its own keeps that.
func (e enclosingCLI) leave() {
	runDir := filepath.Dir(e.CommandDir)
	for _, name := range e.Unset {
		switch {
		case name == "PATH":
			continue
		case name == cliconfig.FileVariable && !strings.HasPrefix(os.Getenv(name), runDir):
			continue
		}
		os.Unsetenv(name)
		for _, entry := range e.Set {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				os.Setenv(name, value)
			}
		}
	}
	removeFromPath(linksDir(runDir))
}

// leaveEnclosingRun lets a provisioner start an `asplanned run` of its own.
func leaveEnclosingRun() {
	if enclosing, ok := findEnclosingCLI(); ok {
		enclosing.leave()
	}
}

func removeFromPath(dir string) {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return entry == dir })
	os.Setenv("PATH", strings.Join(dirs, string(os.PathListSeparator)))
}

func pathEntryWith(firstDir string) string {
	return "PATH=" + firstDir + string(os.PathListSeparator) + os.Getenv("PATH")
}

// environmentWith returns this process's environment with entries added or replaced.
func environmentWith(entries ...string) []string {
	return (&exec.Cmd{Env: append(os.Environ(), entries...)}).Environ()
}
