package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/run"
)

func newEnvCommand() *cobra.Command {
	var options run.Options
	cmd := &cobra.Command{
		Use:   "env [--verify] [--quiet] [--settings FILE]...",
		Short: "Make a shell's terraform and tofu commands run as under asplanned run",
		Long: `Prints a line for a POSIX shell that puts asplanned's own terraform and tofu first
on PATH. Each runs the real CLI as "asplanned run" does, with these flags.
Evaluate it after all else that changes PATH, such as a version manager.`,
		Example: `  eval "$(asplanned env)"
  eval "$(asplanned env --verify --quiet)"`,
		DisableFlagsInUseLine: true,
		Args:                  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			line, err := run.Env(options)
			if err != nil {
				// eval ignores our exit code, and a script would go on unwrapped.
				line = "false"
			}
			fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		},
	}
	addWrappingFlags(cmd, &options)
	return cmd
}
