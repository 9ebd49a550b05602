// Command asplanned finds plan and apply faults in Terraform providers, and moves
// configurations to the provider that mends some of them.
//
// Each subcommand has a file of its own, and a line in newRootCommand.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/release"
)

// The exit codes of every subcommand.
const (
	exitClean     = 0
	exitFound     = 1
	exitCannotRun = 2
)

// errFound ends a command with exitFound, after it has printed what it found.
// Any other error is printed, and ends it with exitCannotRun.
var errFound = errors.New("found something to fix")

func main() { os.Exit(run()) }

func run() int {
	// The signals stay caught until the command returns, so that an impatient
	// second Ctrl-C cannot cut the clean-up short. Catching SIGPIPE does the same
	// for a reader that goes away, such as `head`.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	switch err := newRootCommand().ExecuteContext(ctx); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFound):
		return exitFound
	default:
		fmt.Fprintln(os.Stderr, "asplanned:", printable.Lines(err.Error())) // it may quote a provider
		return exitCannotRun
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "asplanned",
		Short:         "Apply does what the plan said, and the next plan is empty",
		Version:       release.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newAdoptCommand(),
		newCheckCommand(),
		newReplayCommand(),
		newReportCommand(),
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
