package main

import (
	"errors"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/fix"
)

func newFixCommand() *cobra.Command {
	var options fix.Options
	cmd := &cobra.Command{
		Use:   "fix [--yes] [--approve ADDRESS]... [-- COMMAND...]",
		Short: "Write the cures for a plan that is not empty, or for a failed apply",
		Long: `Takes what the last apply under "asplanned run" found, and makes a plan. For each
cause it shows a cure and asks: an edit of your code where that is enough, and
otherwise a mend or a route in asplanned.hcl. It then plans again, and takes back
what did not work. It never applies, and never undoes a pending edit.

With no argument it plans the current folder. COMMAND is a plan with your own
flags, also through Terragrunt. With no terminal and no flag it only shows.

Exit codes: 0, also if something is left; 1 for a failure or an interrupt.`,
		Example: `  asplanned fix
  asplanned fix --yes -- terraform plan -var-file=prod.tfvars
  asplanned fix --yes --approve aws_security_group.web`,
		DisableFlagsInUseLine: true,
		Args: withUsage(func(cmd *cobra.Command, args []string) error {
			switch dash := cmd.ArgsLenAtDash(); {
			case dash == 0 && len(args) == 0:
				return errors.New("a command is missing after --, such as `terraform plan`")
			case dash != 0 && len(args) > 0:
				return errors.New("fix makes its own plans. Put -- before a command, and --approve before each address")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Command, options.Stdout, options.Stderr = args, cmd.OutOrStdout(), cmd.ErrOrStderr()
			if term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) {
				options.Answers = os.Stdin
			}
			return fix.Run(cmd.Context(), options)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Yes, "yes", false, "write the cures that need no judgement, and ask nothing")
	flags.StringArrayVar(&options.Approve, "approve", nil, "write the cure for `ADDRESS`, also if it needs judgement")
	addSettingsFlag(cmd, &options.SettingsFiles)
	return cmd
}
