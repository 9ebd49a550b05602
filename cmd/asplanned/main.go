// Command asplanned explains and cures the plan and apply faults of Terraform
// providers, finds them before users do, and moves configurations to our provider.
//
// Each subcommand has a file of its own, and a line in newRootCommand.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/run"
	"terraform.local/asplanned/internal/text/printable"
)

// The exit codes of every subcommand.
const (
	exitClean     = 0
	exitFound     = 1
	exitCannotRun = 2
)

// plansLikeTheCLI lists the subcommands that fail with the CLI's own code for an error,
// because a pipeline takes exitCannotRun for a plan with changes.
var plansLikeTheCLI = []string{"run", "why", "fix", "env"}

// errFound ends a command with exitFound, after it has printed what it found.
// Any other error is printed, and ends it with exitCannotRun.
var errFound = errors.New("found something to fix")

// An exitCode ends a command with that code, and prints nothing.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	if code, isHelper := run.Helper(); isHelper {
		os.Exit(code)
	}
	os.Exit(execute())
}

// catchSignals turns signals into the end of the command's context. They stay caught
// until the process ends, so that an impatient second Ctrl-C cannot cut the clean-up
// short. Catching SIGPIPE does the same for a reader that goes away, such as `head`.
func catchSignals(cmd *cobra.Command, _ []string) {
	ctx, _ := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cmd.SetContext(ctx)
}

func execute() int {
	var code exitCode
	cmd, err := newRootCommand().ExecuteC()
	switch {
	case err == nil:
		return exitClean
	case errors.As(err, &code):
		return int(code)
	case errors.Is(err, errFound):
		return exitFound
	}
	fmt.Fprintln(os.Stderr, "asplanned:", printable.Lines(err.Error())) // it may quote a provider
	if slices.Contains(plansLikeTheCLI, cmd.Name()) || slices.Contains(cliWords, cmd.Name()) {
		return run.ExitFailed
	}
	return exitCannotRun
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "asplanned",
		Short:         "Apply does what the plan said, and the next plan is empty",
		Version:       release.Version,
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRun: catchSignals,
	}
	root.SetFlagErrorFunc(usageError)
	addInGroups(root,
		newWhyCommand(),
		newFixCommand(),
		newRunCommand(),
		newEnvCommand(),
		newAdoptCommand(),
		newCheckCommand(),
		newReplayCommand(),
		newReportCommand(),
		newAcceptCommand(),
		newSweepCommand(),
		newExplainCommand(),
	)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
}

// withUsage adds the usage line to a complaint about the arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}
