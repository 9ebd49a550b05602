package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/report"
)

func newExplainCommand() *cobra.Command {
	names := fmt.Sprintf("The kinds are %s.\nThe rules are %s", strings.Join(report.KindNames(), ", "),
		strings.Join(contract.RuleNames(), ", "))
	return &cobra.Command{
		Use:       "explain KIND|RULE",
		Short:     "Say what a kind of diagnosis or a rule means, and what to do about it",
		Long:      "A kind is a family of causes, and a rule is a promise that a provider can break.\n\n" + names + ".",
		ValidArgs: slices.Concat(report.KindNames(), contract.RuleNames()),
		Args:      withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, ok := report.TopicOf(args[0])
			if !ok {
				return fmt.Errorf("there is no kind or rule %q.\n%s", args[0], names)
			}
			return report.Show(cmd.OutOrStdout(), text)
		},
	}
}
