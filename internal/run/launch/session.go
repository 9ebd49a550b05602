// Package launch starts a CLI so that it talks to its providers through our shims, and leads an
// outer tool such as Terragrunt to links that do the same for each CLI that it starts:
//
//	asplanned → [outer tool → link →] CLI → shim → provider
//
// The link, the shim and the watcher (see watcher_unix.go) are this same program
// under other names, in a folder that lasts for one session.
package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"terraform.local/asplanned/internal/run/shim"
)

// Options are the same for all CLIs of a run. They reach the links as JSON. All paths are absolute.
type Options struct {
	// StartDir is where the run was started.
	StartDir string
	// SettingsFiles are the values of --settings, in order.
	SettingsFiles []string
	// ToolDirs are where an outer tool looks for units: with links resolved, and as the user's shell has it.
	ToolDirs []string
}

// NewOptions returns the options of a run that starts in the working directory.
func NewOptions(settingsFiles ...string) (options Options, err error) {
	if options.StartDir, err = workingDir(); err != nil {
		return options, err
	}
	for _, name := range settingsFiles {
		options.SettingsFiles = append(options.SettingsFiles, absolute(options.StartDir, name))
	}
	options.ToolDirs = []string{options.StartDir}
	if shell := os.Getenv("PWD"); filepath.IsAbs(shell) && shell != options.StartDir {
		options.ToolDirs = append(options.ToolDirs, shell)
	}
	return options, nil
}

// A Session runs commands one after another. While it is open, signals go to the running command.
type Session struct {
	Options
	// Dir is the session's folder, which only the user can enter. See handover.go for the CLI's secrets.
	Dir string
	// self is this program, with links resolved.
	self    string
	watcher *watcher
	// lastCommandDir is the folder of the command that has ended last.
	lastCommandDir string
	// checkedWrapper is the last that has passed checkWrapperKeepsConfig.
	checkedWrapper string
}

const (
	runDirPrefix     = "asplanned-"
	commandDirPrefix = "c"
)

// NewSession makes the folder, which Close removes. So does a kill of this process.
func NewSession(options Options) (*Session, error) {
	leaveEnclosingRun()
	removeStandingLinks()
	self, err := ownProgram()
	if err != nil {
		return nil, err
	}
	s := &Session{Options: options, self: self}
	if s.Dir, err = os.MkdirTemp(shortTempDir(s.StartDir), runDirPrefix); err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	if s.watcher, err = startWatcher(s.self, s.Dir); err != nil {
		os.RemoveAll(s.Dir)
		return nil, err
	}
	return s, nil
}

func ownProgram() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}

// ErrInterrupted is returned in place of starting a command, once the user has asked the run to stop.
var ErrInterrupted = errors.New("the run was interrupted")

// Close ends the session.
func (s *Session) Close() {
	os.RemoveAll(s.Dir)
	s.watcher.stop()
}

// Helper runs this process as a shim or a watcher, if it was started as one.
func Helper() (exitCode int, isHelper bool) {
	if shim.IsShim() {
		if err := admitCLI(filepath.Dir(filepath.Dir(os.Args[0]))); err != nil {
			say(os.Stdout, "%v", err) // the CLI shows what stands in place of the handshake
			return 1, true
		}
		return shim.Serve(), true
	}
	if isWatcher() {
		watch()
		return 0, true
	}
	return 0, false
}

// shortTempDir leaves room for a provider's socket, whose path may have 103 bytes on macOS.
// It also avoids a dollar sign, which Terraform would expand in the path of an override.
func shortTempDir(startDir string) string {
	const (
		random = "4294967295" // the longest that os.MkdirTemp adds
		// go-plugin makes the last two.
		socket  = "/" + runDirPrefix + random + "/" + commandDirPrefix + random + "/plugin-dir" + random + "/plugin" + random
		longest = 103 - len(socket)
	)
	dir := absolute(startDir, os.TempDir())
	if (len(dir) > longest || strings.Contains(dir, "$")) && runtime.GOOS != "windows" {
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

func readJSON[T any](name string, into *T) error {
	encoded, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

func say(stderr io.Writer, format string, args ...any) {
	if stderr != nil {
		fmt.Fprintln(stderr, "asplanned:", fmt.Sprintf(format, args...))
	}
}
