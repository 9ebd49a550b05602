package main

import (
	"errors"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/run/launch"
)

func newRunCommand() *cobra.Command {
	var options launch.Options
	cmd := &cobra.Command{
		Use:   "run [--settings FILE] [--report FILE] -- COMMAND...",
		Short: "Run Terraform or OpenTofu, explain a provider's faults, and cure them",
		Long: `Runs COMMAND, which is terraform, tofu, or a tool that starts them, such as
terragrunt. Where a provider breaks the plan, a warning names the attribute, the
likely cause and what to do. It never shows a value.

The route and mend blocks of asplanned.hcl cure such faults. The nearest file in
or above the root module counts, up to the root of the repository. No module,
lock file or state needs a change.

Exit codes: that of COMMAND; 2 if the settings have a mistake or cannot take effect.`,
		Example: `  asplanned run -- terraform apply
  asplanned run --report fault.md -- tofu -chdir=prod apply
  asplanned run -- terragrunt run --all plan`,
		DisableFlagsInUseLine: true,
		Args: withUsage(func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("a command is missing, such as `terraform apply`")
			}
			return nil
		}),
		// It passes signals on to COMMAND, so they must not be caught as for the other subcommands.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Command, options.Stderr = args, cmd.ErrOrStderr()
			code, err := launch.Run(options)
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // all from COMMAND on is its own, also without the --
	flags.StringVar(&options.SettingsFile, "settings", "", "read the routes and mends from `FILE`, not from the nearest asplanned.hcl")
	flags.StringVar(&options.ReportFile, "report", "", "write the diagnoses to `FILE` as JSON, or as Markdown if its name ends in .md")
	return cmd
}
