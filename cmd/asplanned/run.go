package main

import (
	"errors"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/run"
)

func newRunCommand() *cobra.Command {
	var options run.Options
	cmd := &cobra.Command{
		Use:   "run [--verify] [--quiet] [--settings FILE]... [--report FILE] -- COMMAND...",
		Short: "Run Terraform or OpenTofu, explain a provider's faults, and cure them",
		Long: `Runs COMMAND, which is terraform, tofu, or a tool that starts them, such as
terragrunt. If the apply fails, it then names the attribute, the cause and what to
do. With --verify it also makes the next plan, and explains whatever is in it.

The route and mend blocks of asplanned.hcl cure such faults. Every such file
counts, from the root module up to the root of the repository. Where two disagree,
--settings wins, and then the nearer file. No module, lock file or state needs a change.

Exit codes: that of COMMAND; 1 for a failure of asplanned's own, such as a mistake
in the settings; with --verify, 2 if the next plan is not empty.`,
		Example: `  asplanned run -- terraform apply
  asplanned run --verify -- terraform apply saved.tfplan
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
		RunE: func(_ *cobra.Command, args []string) error {
			options.Command = args
			code, err := run.Run(options)
			if err != nil {
				return err
			}
			return exitCode(code)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // all from COMMAND on is its own, also without the --
	addWrappingFlags(cmd, &options)
	flags.StringVar(&options.ReportFile, "report", "", "write the diagnoses to `FILE` as JSON, or as Markdown if its name ends in .md")
	return cmd
}

func addWrappingFlags(cmd *cobra.Command, options *run.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&options.Verify, "verify", false, "after an apply, make the next plan and explain whatever is in it")
	flags.BoolVar(&options.Quiet, "quiet", false, "print only faults")
	addSettingsFlag(cmd, &options.SettingsFiles)
}

func addSettingsFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "settings", nil, "also read routes and mends from `FILE`; may be repeated")
}
