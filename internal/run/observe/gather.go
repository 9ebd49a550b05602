package observe

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/memfile"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/record"
)

// A Unit is one start of a CLI by the user or by an outer tool, with all that was gathered about it.
// It holds values, also sensitive ones, so it is never written to disk.
type Unit struct {
	Command   launch.Command
	Recording record.Recording
	// Refusal says why a link did not start the CLI. The link has printed that already.
	Refusal string

	// SavedPlan is the plan that the command has failed to apply, if that was a saved one.
	SavedPlan *ShownPlan
	// Plan is the next plan under the goal Verify, and the command's own under the goal Plan.
	Plan *ShownPlan
	// PlanFile is the file of Plan, if no command was run but one that reads it.
	PlanFile string
}

// A ShownPlan is the CLI's own account of a plan.
type ShownPlan struct {
	// Problem says why the plan could not be made or read. Nothing else is set then.
	Problem string
	// JSON is the output of `show -json`. It is left out for a next plan that is empty.
	JSON []byte
	// IsEmpty is set for a next plan in which the CLI found nothing to do.
	IsEmpty bool
	// Shown holds the providers' schemas, and Made the calls that made the plan, if those were seen.
	Shown, Made record.Recording
}

// gather runs one command of a CLI, and then what the goal needs. An error means that it was not started.
func gather(session *launch.Session, start launch.Start, goal Goal) (unit Unit, err error) {
	if goal == Plan {
		return gatherPlan(session, start)
	}
	if unit.Command, unit.Recording, err = session.RunCLI(start); err != nil {
		return unit, err
	}
	command := unit.Command
	saved := command.Invocation.SavedPlan(command.RootModule)
	switch {
	case command.Failed() && saved != "" && unit.Recording.ChangesSomething():
		unit.SavedPlan = show(session, command, saved)
	case !command.Failed() && goal == Verify && command.Problem == "" && unit.Applies():
		unit.Plan = planNext(session, command, saved)
	}
	return unit, nil
}

// Applies reports whether the command is one that applies a plan.
func (u Unit) Applies() bool { return u.Command.Invocation.Applies() }

// readingSubcommands are those that a tool may run on the way to a plan. None changes an object or the state.
var readingSubcommands = []string{"", "get", "init", "output", "providers", "show", "validate", "workspace"}

func gatherPlan(session *launch.Session, start launch.Start) (unit Unit, err error) {
	invocation := launch.ReadInvocation(start.Args, start.Getenv)
	if invocation.Subcommand != "plan" {
		if !slices.Contains(readingSubcommands, invocation.Subcommand) {
			return unit, fmt.Errorf("`%s %s` is not a plan, and was not started. Give a command that only plans", start.CLI.Name, invocation.Subcommand)
		}
		unit.Command, unit.Recording, err = session.RunCLI(start)
		return unit, err
	}
	file, err := memfile.New(session.Dir)
	if err != nil {
		return unit, err
	}
	defer file.Close()
	saved := invocation.Value("out")
	if saved == "" {
		start.Args = append(slices.Clone(start.Args), "-out="+file.Path())
	}
	var made record.Recording
	if unit.Command, made, err = session.RunCLI(start); err != nil || unit.Command.Failed() {
		unit.Recording = made
		return unit, err
	}
	if saved == "" {
		saved = file.Path()
	}
	unit.Plan = show(session, unit.Command, saved)
	unit.Plan.Made = made
	return unit, nil
}

// ShowSaved reads a saved plan of the working directory with a CLI.
func ShowSaved(cli launch.CLI, file string) (Unit, error) {
	options, err := launch.NewOptions()
	if err != nil {
		return Unit{}, err
	}
	session, err := launch.NewSession(options)
	if err != nil {
		return Unit{}, err
	}
	defer session.Close()
	unit := Unit{Command: launch.Command{CLI: cli, RootModule: options.StartDir}, PlanFile: file}
	unit.Plan = show(session, unit.Command, file)
	return unit, nil
}

// show reads a saved plan in the folder of a command.
func show(session *launch.Session, of launch.Command, file string) *ShownPlan {
	var stdout bytes.Buffer
	start := ownStart(of, "show", "-json", file)
	start.Stdout, start.ForSchemas = &stdout, true
	_, recording, err := runQuietly(session, start)
	if err != nil {
		return &ShownPlan{Problem: err.Error()}
	}
	return &ShownPlan{JSON: stdout.Bytes(), Shown: recording}
}

// ownStart returns a command of our own, in the folder of the user's. It takes no flags from the environment.
func ownStart(of launch.Command, subcommand string, args ...string) launch.Start {
	var global []string
	if of.Invocation.Chdir != "" {
		global = []string{"-chdir=" + of.Invocation.Chdir}
	}
	start := launch.Start{CLI: of.CLI.Bare(), Args: slices.Concat(global, []string{subcommand, "-no-color"}, args)}
	for _, name := range []string{"TF_CLI_ARGS", "TF_CLI_ARGS_" + subcommand} {
		if os.Getenv(name) != "" {
			start.Env = append(start.Env, name+"=")
		}
	}
	return start
}

// runQuietly runs a command of our own. If it fails, the error holds what the CLI has said.
func runQuietly(session *launch.Session, start launch.Start) (launch.Command, record.Recording, error) {
	var stderr strings.Builder
	start.Stderr = &stderr
	command, recording, err := session.RunCLI(start)
	switch {
	case err != nil:
	case command.Failed():
		err = fmt.Errorf("`%s %s` ended with exit code %d:\n\n%s",
			command.CLI.Name, command.Invocation.Subcommand, command.ExitCode, strings.TrimSpace(stderr.String()))
	case command.Problem != "":
		err = errors.New(command.Problem)
	}
	return command, recording, err
}
