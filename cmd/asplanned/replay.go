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
	var rejections checker.Rejections
	cmd := &cobra.Command{
		Use:   "replay FINDING_DIR",
		Short: "Play a saved finding again, to see whether it is fixed",
		Long: `Plays the scenario in a finding's folder once, on the provider that the file
names or on another.

A value that the provider's validation now refuses counts as fixed. Any later
error does not, since a target that is down gives one too.

Exit codes: 0 no error found, 1 an error found, 2 could not run or shows nothing.`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return replay(cmd, args[0], target, rejections) },
	}
	addTargetFlags(cmd, &target)
	cmd.Flags().StringVar(&target.Provider, "provider", "", "play on this `PROVIDER` in place of the one that was checked")
	cmd.Flags().StringVar(&target.From, "from", "", "for an upgrade finding, start on `OLD_PROVIDER` in place of the one that the check used")
	cmd.Flags().BoolVar(&rejections.AllowAll, "allow-rejection", false, "take any error from the provider for the fix")
	cmd.Flags().BoolVar(&rejections.AllowNone, "fail-if-rejected", false, "take no error at all for the fix")
	cmd.MarkFlagsMutuallyExclusive("allow-rejection", "fail-if-rejected")
	return cmd
}

func replay(cmd *cobra.Command, dir string, target checker.Target, rejections checker.Rejections) error {
	out := cmd.OutOrStdout()
	result, rejection, err := checker.Replay(cmd.Context(), dir, target)
	switch err = show(cmd, report.FindingsText, result, err); {
	case err != nil:
		return err
	case result.Count(contract.Error) > 0:
		return errFound
	case result.Interrupted:
		return errInterrupted
	case rejection.Text != "":
		if err = rejections.Judge(rejection, "--allow-rejection"); err == nil {
			_, err = fmt.Fprintf(out, "No error, but %s\n", rejection.Text)
		}
	case len(result.Findings) == 0:
		_, err = fmt.Fprintf(out, "%s breaks no rule in this scenario.\n", printable.Line(result.Provider))
	}
	return err
}
