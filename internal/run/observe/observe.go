// Package observe runs a user's command, and gathers all that a diagnosis can go on: what the
// shims have recorded, and where that is asked for or needed, the CLI's own account of a plan.
// Under an outer tool, each link gathers for its own CLI, and hands that to the run.
package observe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/record"
)

// A Goal is what is wanted beyond running the command.
type Goal int

// The goals.
const (
	// Watch starts nothing else, unless the apply of a saved plan fails. That plan is then read.
	Watch Goal = iota
	// Verify also makes the next plan after each apply that succeeds.
	Verify
	// Plan reads each plan that the command makes, or the one that it shows. It refuses a command that would write.
	Plan
)

// Options say what to run, and how.
type Options struct {
	// Command is a CLI or a tool that starts one, with its arguments.
	Command []string
	// SettingsFiles count beside each asplanned.hcl. Where two disagree, a later one wins.
	SettingsFiles []string
	Goal          Goal
	launch.Streams
}

// A Result is a command that has ended.
type Result struct {
	ExitCode int
	// Units holds one for each start of a CLI that did more than print its help or its version.
	Units []Unit
	// IsDirect is set if the command was a CLI itself.
	IsDirect bool
	// Warnings say what may have been missed, in whole sentences.
	Warnings []string

	startDir string
}

// Run runs the command to its end. An error means that it was not started.
func Run(options Options) (Result, error) {
	common, err := launch.NewOptions(options.SettingsFiles...)
	if err != nil {
		return Result{}, err
	}
	session, err := launch.NewSession(common)
	if err != nil {
		return Result{}, err
	}
	defer session.Close()
	program, err := launch.FindProgram(options.Command[0])
	if err != nil {
		return Result{}, err
	}
	if program.Name == "" {
		return runTool(session, program.Program, options)
	}
	start := launch.Start{CLI: program, Args: options.Command[1:], Streams: options.Streams}
	unit, err := gather(session, start, options.Goal)
	return Result{ExitCode: unit.Command.ExitCode, Units: []Unit{unit}, IsDirect: true, startDir: common.StartDir}, err
}

// A task is what a link is to do.
type task struct {
	Goal Goal
	// Socket takes its Unit.
	Socket string
}

func runTool(session *launch.Session, program string, options Options) (result Result, err error) {
	socket := filepath.Join(session.Dir, "units")
	listener, err := record.Listen[Unit](socket)
	if err != nil {
		return result, fmt.Errorf("cannot make a socket in the temporary folder: %w", err)
	}
	encoded, _ := json.Marshal(task{options.Goal, socket}) // a number and a string cannot fail
	// A unit that is missed would pass for one whose plan is empty.
	wrapAll := options.Goal != Watch
	result.ExitCode, err = session.RunTool(program, options.Command, encoded, wrapAll, options.Streams)
	result.startDir = session.StartDir
	isComplete := true
	for _, stream := range listener.Close() {
		result.Units, isComplete = append(result.Units, stream.Items...), isComplete && stream.Complete
	}
	slices.SortStableFunc(result.Units, func(a, b Unit) int {
		return strings.Compare(a.Command.RootModule, b.Command.RootModule)
	})
	switch {
	case !isComplete:
		result.Warnings = append(result.Warnings, "The records of a CLI were lost, because it was killed.")
	case len(result.Units) == 0:
		result.Warnings = append(result.Warnings, fmt.Sprintf(launch.NothingWrapped+
			"%s ran no terraform or tofu command through PATH. If it is set up with the CLI's full path,\n"+
			"give it that path as an argument or in a variable instead, as with Terragrunt's --tf-path.",
			options.Command[0]))
	}
	return result, err
}

// RunLink runs the CLI of a session's link, and hands its Unit to that session.
func RunLink(link launch.Link, args []string) (exitCode int, err error) {
	cli, isInner, err := link.Resolve()
	if err != nil {
		return 0, err
	}
	var given task
	if isInner || json.Unmarshal(link.Task, &given) != nil || launch.ReadInvocation(args, os.Getenv).Subcommand == "" {
		return launch.Become(cli, args)
	}
	// It connects first, so that the run notices if this process is killed.
	sender := record.NewSender[Unit](given.Socket)
	defer sender.Close(time.Minute) // the run notices an incomplete stream
	session, err := launch.NewSession(link.Options)
	if err != nil {
		sender.Send(Unit{Refusal: err.Error()})
		return 0, err
	}
	defer session.Close()
	streams := launch.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	unit, err := gather(session, launch.Start{CLI: cli, Args: args, Streams: streams}, given.Goal)
	if err != nil {
		unit.Refusal = err.Error()
	}
	sender.Send(unit)
	return unit.Command.ExitCode, err
}
