package main

import (
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker/report"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain " + strings.Join(report.Rules(), "|"),
		Short:     "Say what a rule means, its usual cause and its fix",
		ValidArgs: report.Rules(),
		Args:      withUsage(cobra.ExactArgs(1)),
		RunE:      func(cmd *cobra.Command, args []string) error { return report.Explain(cmd.OutOrStdout(), args[0]) },
	}
}
