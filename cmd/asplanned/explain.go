package main

import (
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain " + strings.Join(contract.RuleNames(), "|"),
		Short:     "Say what a rule means, its usual cause and its fix",
		ValidArgs: contract.RuleNames(),
		Args:      withUsage(cobra.ExactArgs(1)),
		RunE:      func(cmd *cobra.Command, args []string) error { return report.Explain(cmd.OutOrStdout(), args[0]) },
	}
}
