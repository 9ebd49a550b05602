package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/why"
)

func newWhyCommand() *cobra.Command {
	var options why.Options
	cmd := &cobra.Command{
		Use:   "why [--format " + strings.Join(why.Formats, "|") + "] [--fail-on-noise] [PLAN | -- COMMAND...]",
		Short: "Say why a plan is not empty",
		Long: `Traces each change of a plan to its cause, and says what cures it. It needs no
settings, applies nothing and writes no file.

With no argument it plans the current folder. COMMAND is a plan with your own
flags, also through Terragrunt. PLAN is a saved plan, the output of
"show -json" for one, or - for that on the standard input.

Exit codes: 0; 1 if there is no plan to explain; with --fail-on-noise, 2 if a
change is certainly noise.`,
		Example: `  asplanned why
  asplanned why -- terraform plan -var-file=prod.tfvars
  asplanned why --format markdown saved.tfplan
  terraform show -json saved.tfplan | asplanned why -`,
		DisableFlagsInUseLine: true,
		Args: withUsage(func(cmd *cobra.Command, args []string) error {
			switch dash := cmd.ArgsLenAtDash(); {
			case dash == 0 && len(args) == 0:
				return errors.New("a command is missing after --, such as `terraform plan`")
			case dash > 0:
				return errors.New("give a plan or a command, and not both")
			case dash < 0 && len(args) > 1:
				return errors.New("give one plan, or put -- before a command")
			}
			return nil
		}),
		// As under run, signals are passed on to the command.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 {
				options.Command = args
			} else if len(args) == 1 {
				options.Plan = args[0]
			}
			options.Stdin, options.Stdout, options.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			code, err := why.Run(options)
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Format, "format", "text", "text, markdown for a pull request, or json")
	flags.BoolVar(&options.FailOnNoise, "fail-on-noise", false,
		"exit with 2 if a change is certainly one that nobody has asked for")
	addSettingsFlag(cmd, &options.SettingsFiles)
	// the flag exists
	_ = cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(why.Formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
