package launch

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	// guardEntry lets a module tell that its settings are in effect.
	guardEntry = "TF_VAR_asplanned=true"
	// enclosingVariable is set for a wrapped CLI, and so for its provisioners. It holds an enclosingCLI as JSON.
	enclosingVariable = "ASPLANNED_ENCLOSING_CLI"
)

// An enclosingCLI tells a process below a wrapped CLI how to get the user's own environment back.
type enclosingCLI struct {
	CommandDir string
	// RootModule is the folder for which the shims were made.
	RootModule string
	// KeepsOverrides is set if the CLI is behind a wrapper, which may start it again and must then find the shims.
	KeepsOverrides bool
	// Added has the value of each variable that was set for the CLI.
	Added map[string]string
	// Replaced has the user's NAME=VALUE entries for those variables.
	Replaced []string
}

// newEnclosingCLI notes how to undo the entries that will be added to this process's environment.
func newEnclosingCLI(commandDir string, entries []string) enclosingCLI {
	e := enclosingCLI{CommandDir: commandDir, Added: map[string]string{}}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		e.Added[name] = value
		if original, ok := os.LookupEnv(name); ok {
			e.Replaced = append(e.Replaced, name+"="+original)
		}
	}
	return e
}

// variables names all that were set for the CLI.
func (e enclosingCLI) variables() []string {
	return append(slices.Sorted(maps.Keys(e.Added)), enclosingVariable, passedVariable)
}

func (e enclosingCLI) entry() string {
	encoded, _ := json.Marshal(e) // strings cannot fail
	return enclosingVariable + "=" + string(encoded)
}

func findEnclosingCLI() (e enclosingCLI, ok bool) {
	err := json.Unmarshal([]byte(os.Getenv(enclosingVariable)), &e)
	return e, err == nil
}

// isStarting reports whether the CLI is yet to start, or to start again. If not, it is what has started this process.
func (e enclosingCLI) isStarting() bool {
	return awaitsFirstShim(e.CommandDir) ||
		e.KeepsOverrides && len(livePIDs(filepath.Dir(e.CommandDir), cliPIDPrefix)) == 0
}

// leave restores this process's environment. A variable that a provisioner has
// given a value of its own keeps that.
func (e enclosingCLI) leave() {
	for name, added := range e.Added {
		if os.Getenv(name) == added {
			os.Unsetenv(name)
		}
	}
	for _, entry := range e.Replaced {
		name, value, _ := strings.Cut(entry, "=")
		if _, isSet := os.LookupEnv(name); !isSet {
			os.Setenv(name, value)
		}
	}
	os.Unsetenv(enclosingVariable)
	os.Unsetenv(passedVariable)
	removeFromPath(linksDir(filepath.Dir(e.CommandDir)))
}

// leaveEnclosingRun lets a provisioner or an outer tool start an `asplanned run` of its own.
func leaveEnclosingRun() {
	removeStopFlags()
	if enclosing, ok := findEnclosingCLI(); ok {
		enclosing.leave()
	}
}

// findProgram looks on PATH as the user's shell would, so a relative entry such as ./bin counts.
// On Windows Go gives the same error for the working folder, which need not be on PATH at all.
func findProgram(name string) (string, error) {
	program, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrDot) && runtime.GOOS != "windows" {
		return filepath.Abs(program)
	}
	return program, err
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
