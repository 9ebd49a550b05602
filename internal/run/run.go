// Package run is `asplanned run`. It only wires three steps:
//
//	observe (launch, shim, record) → diagnose → report
package run

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/observe"
	"terraform.local/asplanned/internal/text/printable"
)

// Options are the arguments of `asplanned run`.
type Options struct {
	// Command is a CLI or a tool that starts one, with its arguments. It has the streams of this process.
	Command []string
	// SettingsFiles count beside each asplanned.hcl. Where two disagree, a later one wins.
	SettingsFiles []string
	// ReportFile receives the diagnoses. It may be empty.
	ReportFile string
	// Verify asks for the next plan after each apply.
	Verify bool
	// Quiet prints only faults.
	Quiet bool
}

// The exit codes that are not the command's own.
const (
	// ExitFailed is for any failure of ours. It is the CLI's own code for an error.
	ExitFailed = 1
	// exitNotEmpty is for a next plan with changes, as under -detailed-exitcode.
	exitNotEmpty = 2
)

// Run runs the command to its end, and returns the exit code. An error means
// that it was not started, or that the report could not be written.
func Run(options Options) (exitCode int, err error) {
	found := report.Report{NotChecked: []string{"Nothing was checked, because the command was not started."}}
	if options.ReportFile != "" {
		// It is opened first, so that a wrong name does not cost the report of a long apply.
		file, createErr := os.Create(options.ReportFile)
		if createErr != nil {
			return ExitFailed, fmt.Errorf("cannot write the report: %w", createErr)
		}
		defer func() { err = errors.Join(err, writeReport(file, found)) }()
	}
	goal := observe.Watch
	if options.Verify {
		goal = observe.Verify
	}
	result, err := observe.Run(observe.Options{
		Command: options.Command, SettingsFiles: options.SettingsFiles, Goal: goal,
		Streams: launch.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr},
	})
	if err != nil {
		return ExitFailed, err
	}

	found = result.Report()
	notices := result.Notices()
	if options.Quiet {
		notices = result.Faults()
	}
	say(os.Stderr, slices.Concat(result.Problems(), notices, found.NotChecked)...)
	show(found, result, !options.Verify && !options.Quiet)
	say(os.Stderr, result.KeepFindings(found)...)
	found.NotChecked = append(found.NotChecked, result.NotChecked()...)

	exitCode = result.ExitCode
	if options.Verify {
		verdict := result.Verdict()
		if !options.Quiet || verdict.Failed || verdict.HasChanges {
			say(os.Stderr, verdict.Lines...)
		}
		switch {
		case exitCode != 0:
		case verdict.Failed:
			exitCode = ExitFailed
		case verdict.HasChanges:
			exitCode = exitNotEmpty
		}
	}
	if len(result.Problems()) > 0 || result.WasRefused() {
		exitCode = ExitFailed
	}
	return exitCode, nil
}

// show prints the diagnoses where the CLI prints its own.
func show(found report.Report, result observe.Result, withHint bool) {
	if result.IsDirect && result.Units[0].WritesEvents() {
		_, _ = os.Stdout.Write(found.Events(time.Now())) // a reader that has gone away must not cost the report
		return
	}
	text := found.Styled()
	if text == "" {
		return
	}
	_ = report.Show(os.Stderr, "\nasplanned found:\n"+text+found.Fixable()+"\n") // as above
	neverEmpty := func(m report.Module) bool {
		return slices.ContainsFunc(m.Diagnoses, func(d diagnose.Diagnosis) bool {
			return d.Rule == contract.Converge && !d.IsWarning()
		})
	}
	if withHint && slices.ContainsFunc(found.Modules, neverEmpty) {
		say(os.Stderr, "there may be more. `asplanned why` explains a whole plan, "+
			"and `asplanned run --verify` the one after an apply.")
	}
}

func writeReport(file *os.File, found report.Report) error {
	content, err := found.JSON()
	if strings.EqualFold(filepath.Ext(file.Name()), ".md") {
		content = found.ForTracker()
	}
	if err == nil {
		_, err = file.Write(content)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func say(stderr io.Writer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(stderr, "asplanned:", printable.Lines(line))
	}
}
