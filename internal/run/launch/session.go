package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/settings"
)

// A session is one `asplanned run`. It reaches the links as JSON. All paths are absolute.
type session struct {
	// Dir is the run's folder, which only the user can enter. It never holds a secret.
	Dir string
	// Self is this program, with links resolved.
	Self string
	// StartDir is where the run was started.
	StartDir string
	// SettingsFile is the value of --settings, or empty.
	SettingsFile string
}

const runDirPrefix = "asplanned-"

func newSession(settingsFile string) (s session, err error) {
	if s.Self, err = os.Executable(); err != nil {
		return s, err
	}
	if s.Self, err = filepath.EvalSymlinks(s.Self); err != nil {
		return s, err
	}
	if s.StartDir, err = workingDir(); err != nil {
		return s, err
	}
	if settingsFile != "" {
		s.SettingsFile = absolute(s.StartDir, settingsFile)
	}
	if s.Dir, err = os.MkdirTemp(shortTempDir(s.StartDir), runDirPrefix); err != nil {
		return s, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return s, nil
}

// shortTempDir leaves room for a provider's socket, whose path may have 103 bytes on macOS.
func shortTempDir(startDir string) string {
	const (
		random = "4294967295" // the longest that os.MkdirTemp adds
		// go-plugin makes the last two.
		socket  = "/" + runDirPrefix + random + "/" + commandDirPrefix + random + "/plugin-dir" + random + "/plugin" + random
		longest = 103 - len(socket)
	)
	dir := absolute(startDir, os.TempDir())
	if len(dir) > longest && runtime.GOOS != "windows" {
		return "/tmp"
	}
	return dir
}

// workingDir has its links resolved, so that ".." from it means what it does to the system.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func absolute(base, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(base, name)
}

// A command is one start of a CLI, as the end of the run needs to know it.
type command struct {
	// PID is the process that prepared the command. A link goes on to become the CLI.
	PID int
	CLI cliconfig.CLI
	// Subcommand is empty for a request for help or for the version.
	Subcommand       string
	DetailedExitCode bool
	// Dir is this command's own folder within the run's.
	Dir        string
	RootModule string
	DataDir    string
	// ExpectsShims is set for a wrapped command that cannot succeed without starting the module's providers.
	ExpectsShims bool
	// Settings is empty for a subcommand that runs unwrapped.
	Settings settings.File
	// Refusal says why a link did not start the CLI.
	Refusal string
	// MustFail is set if a provider was left unwrapped, despite routes or mends, for
	// the CLI to reject. It is the error for the case that the CLI does not.
	MustFail string
}

const (
	commandDirPrefix = "c"
	commandFile      = "command.json"
)

func (c command) save() error {
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.Dir, commandFile), encoded, 0o600)
}

// commands returns those that have been prepared so far.
func (s session) commands() ([]command, error) {
	names, err := fs.Glob(os.DirFS(s.Dir), commandDirPrefix+"*/"+commandFile)
	problems := []error{err}
	var commands []command
	for _, name := range names {
		var c command
		if err := readJSON(filepath.Join(s.Dir, name), &c); err != nil {
			problems = append(problems, err)
			continue
		}
		commands = append(commands, c)
	}
	return commands, errors.Join(problems...)
}

func readJSON[T any](name string, into *T) error {
	encoded, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
