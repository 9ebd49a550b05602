package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/report"
)

func newSweepCommand() *cobra.Command {
	var target checker.Target
	cmd := &cobra.Command{
		Use:   "sweep DIR",
		Short: "Delete what an interrupted run left behind",
		Long: `Deletes the objects in the journals under DIR, which is the --out of a check or
the folder of a replayed finding. It starts the provider that the run used. If
that run had --disposable, the provider again gets your environment and the
examples' provider block, so keep both pointing at the same target.

Exit codes: 0 nothing is left, 1 something may be left, 2 could not run.`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, deleted, err := checker.Sweep(cmd.Context(), args[0], target)
			if result != nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Objects deleted: %d.\n", deleted)
			}
			if err = show(cmd, report.FindingsText, result, err); err == nil && len(result.Leftovers) > 0 {
				return errFound
			}
			return err
		},
	}
	cmd.Flags().StringVar(&target.Provider, "provider", "", "delete with this `PROVIDER` in place of the one that the run used")
	addCallTimeoutFlag(cmd, &target)
	return cmd
}
