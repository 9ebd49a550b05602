package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

func newReplayCommand() *cobra.Command {
	var target checker.Target
	var failIfRejected bool
	cmd := &cobra.Command{
		Use:   "replay FINDING_DIR",
		Short: "Play a saved finding again, to see whether it is fixed",
		Long: `Plays the scenario in a finding's folder once, on the provider that the file
names or on another.

Exit codes: 0 no error found, 1 an error found, 2 could not run.`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return replay(cmd, args[0], target, failIfRejected) },
	}
	addTargetFlags(cmd, &target)
	cmd.Flags().StringVar(&target.Provider, "provider", "", "play on this `PROVIDER` in place of the one that was checked")
	cmd.Flags().StringVar(&target.From, "from", "", "for an upgrade finding, start on `OLD_PROVIDER` in place of the one that the check used")
	cmd.Flags().BoolVar(&failIfRejected, "fail-if-rejected", false, "exit with 2 if the provider rejects a step, as it does when its target is down")
	return cmd
}

func replay(cmd *cobra.Command, dir string, target checker.Target, failIfRejected bool) error {
	out := cmd.OutOrStdout()
	result, rejection, err := checker.Replay(cmd.Context(), dir, target)
	switch err = show(cmd, report.FindingsText, result, err); {
	case err != nil:
		return err
	case result.Count(contract.Error) > 0:
		return errFound
	case result.Interrupted:
		return errInterrupted
	case rejection != "" && failIfRejected:
		return fmt.Errorf("the replay shows nothing, since %s", rejection)
	case rejection != "":
		_, err = fmt.Fprintf(out, "No error, but %s\n", rejection)
	case len(result.Findings) == 0:
		_, err = fmt.Fprintf(out, "%s breaks no rule in this scenario.\n", printable.Line(result.Provider))
	}
	return err
}
