// Package launch is `asplanned run`: it starts a command so that each Terraform or
// OpenTofu in it talks to its providers through our shims.
//
//	asplanned run → [outer tool → link →] CLI → shim → provider
//
// The link, the shim and the watcher (see watcher_unix.go) are this same program
// under other names, in a folder that lasts for one run.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/report"
	"terraform.local/asplanned/internal/run/shim"
)

// Options are the arguments of `asplanned run`.
type Options struct {
	// Command is a CLI or a tool that starts one, with its arguments.
	Command []string
	// SettingsFile replaces the search for asplanned.hcl, and ReportFile receives
	// the diagnoses. Either may be empty.
	SettingsFile, ReportFile string
	// Stderr receives our own lines. The command has the streams of this process.
	Stderr io.Writer
}

// exitCannotRun is the exit code for a mistake in the settings, and for settings that cannot take effect.
const exitCannotRun = 2

// Helper runs this process as a shim, a link or a watcher, if it was started as one.
func Helper() (exitCode int, isHelper bool) {
	if shim.IsShim() {
		withdrawOverrides(filepath.Dir(filepath.Dir(os.Args[0])))
		return shim.Serve(), true
	}
	if isWatcher() {
		watch()
		return 0, true
	}
	if link, ok := findOwnLink(); ok {
		return link.run(os.Args[1:]), true
	}
	return 0, false
}

// Run runs the command to its end, and returns its exit code. An error means
// that it was not started, or that the report could not be written.
func Run(options Options) (exitCode int, err error) {
	var finished report.Run
	if options.ReportFile != "" {
		// It is opened first, so that a wrong name does not cost the report of a long apply.
		file, createErr := os.Create(options.ReportFile)
		if createErr != nil {
			return 0, fmt.Errorf("cannot write the report: %w", createErr)
		}
		defer func() { err = errors.Join(err, writeReport(file, finished)) }()
	}
	leaveEnclosingRun()
	s, err := newSession(options.SettingsFile)
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(s.Dir)
	watcher, err := startWatcher(s)
	if err != nil {
		return 0, err
	}
	defer watcher.stop()

	cmd, isOuterTool, err := s.prepareCommand(options.Command, options.Stderr)
	if err != nil {
		return 0, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if exitCode, err = watcher.run(cmd); err != nil {
		return 0, err
	}

	commands, commandsErr := s.commands()
	entries, entriesErr := record.Read(s.Dir)
	if err := errors.Join(commandsErr, entriesErr); err != nil {
		say(options.Stderr, "cannot read all records of this run: %v", err)
	}
	finished = report.Run{Entries: entries, Settings: allSettings(commands), Failed: hasFailed(exitCode, commands)}
	for _, line := range finished.Closing() {
		fmt.Fprintln(options.Stderr, line)
	}
	if isOuterTool {
		warnIfNoCLI(options.Stderr, options.Command[0], commands)
	}
	if !finished.Failed {
		warnIfNoShim(options.Stderr, commands)
	}
	if refused := sayRefusals(options.Stderr, commands, finished.Failed); refused || finished.HasMistake() {
		return exitCannotRun, nil
	}
	return exitCode, nil
}

// prepareCommand wraps a CLI itself, and leads any other command to our links.
func (s session) prepareCommand(args []string, stderr io.Writer) (cmd *exec.Cmd, isOuterTool bool, err error) {
	program, err := findProgram(args[0])
	if err != nil {
		return nil, false, fmt.Errorf("cannot start %s: %w", args[0], cmp.Or(errors.Unwrap(err), err))
	}
	if err := s.linkCLIsOnPath(); err != nil {
		return nil, false, err
	}
	cmd = &exec.Cmd{Path: program, Args: args}
	if cli, ok := identify(program); ok {
		cmd.Env, err = s.prepareCLI(cli, args[1:], stderr)
		return cmd, false, err
	}
	// Each CLI will look for its own settings, but a mistake in these can be told now.
	if _, err := s.loadSettings(s.StartDir); err != nil {
		return nil, true, err
	}
	return cmd, true, s.redirectToLinks(cmd)
}

func writeReport(file *os.File, finished report.Run) error {
	content, err := finished.File(file.Name())
	if err == nil {
		_, err = file.Write(content)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func say(stderr io.Writer, format string, args ...any) {
	fmt.Fprintln(stderr, "asplanned:", fmt.Sprintf(format, args...))
}
