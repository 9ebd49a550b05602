package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/target"
)

func newCheckCommand() *cobra.Command {
	var options checker.Options
	var format string
	cmd := &cobra.Command{
		Use:   "check PROVIDER [EXAMPLES_DIR]",
		Short: "Find plan and apply faults in a provider",
		Long: `Plays Terraform's part against a provider, with generated lifecycles, and saves
a minimal reproduction of each fault.

PROVIDER is a binary, a release's .zip, a Go package folder to build, or a name
such as NAMESPACE/NAME or NAMESPACE/NAME@VERSION that is in .terraform, the plugin
cache or a mirror. With EXAMPLES_DIR and no --resource, only the types in its .tf
files are checked.

The provider runs as you: none of this is a sandbox.

Exit codes: 0 no error found, 1 an error found or a type below a minimum, 2 could
not run, or checked too little to pass: the budget ended before each argument was
tried, or no create succeeded with --apply.`,
		Example: "  asplanned check ./terraform-provider-example --apply\n  asplanned check . examples --apply --disposable --budget 10m",
		Args:    withUsage(cobra.RangeArgs(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Provider = args[0]
			if len(args) == 2 {
				options.Examples = args[1]
			}
			if options.Budget <= 0 {
				return usageError(cmd, errors.New("--budget must be more than zero, such as 30s"))
			}
			if !cmd.Flags().Changed("seed") {
				options.Seed = rand.Uint64N(1_000_000)
			}
			return check(cmd, options, format)
		},
	}
	addTargetFlags(cmd, &options.Target)
	flags := cmd.Flags()
	flags.StringVar(&options.From, "from", "", "also check that states written by `OLD_PROVIDER` open and plan no change")
	flags.BoolVar(&options.TimeTravel, "time-travel", false, "add steps in which the provider's clock jumps (Linux on amd64)")
	flags.BoolVar(&options.Tolerated, "tolerated", false, "list what Terraform tolerates from the legacy SDK, in place of counting it")
	flags.StringArrayVar(&options.Resources, "resource", nil, "check the types that match this `GLOB`; may be repeated")
	flags.DurationVar(&options.Budget, "budget", checker.DefaultBudget, "time for the whole search")
	flags.DurationVar(&options.ShrinkLimit, "shrink-limit", checker.DefaultShrinkLimit,
		"time for shrinking all findings, after the search")
	flags.DurationVar(&options.ConfirmLimit, "confirm-limit", checker.DefaultConfirmLimit,
		"time for confirming them on a real CLI, errors first")
	flags.DurationVar(&options.Deadline, "deadline", 0, "time for the whole run, clean-up aside (default none)")
	flags.IntVar(&options.Minimums.Lifecycles, "min-lifecycles", 0, "fail a type with fewer than `N` whole lifecycles")
	flags.Func("min-coverage", "fail a type with less than this `SHARE` of its arguments exercised, such as 0.9 or 90%", func(text string) (err error) {
		options.Minimums.Coverage, err = parseShare(text)
		return err
	})
	flags.IntVar(&options.Scenarios, "scenarios", 0, "stop early, after `N` scenarios for each type")
	flags.Uint64Var(&options.Seed, "seed", 0, "the same `N` gives the same scenarios (default random)")
	flags.IntVar(&options.Workers, "workers", 0,
		"run `N` provider processes (default one for each core up to 8, or with --disposable 1, and 8 where calls are slow)")
	flags.StringVar(&options.Out, "out", checker.DefaultOut, "`DIR` for the findings, the results and the journal")
	flags.StringVar(&options.Settings, "settings", "",
		"read this `FILE` (default "+settings.FileName+" in EXAMPLES_DIR, the provider's folder or the working folder)")
	flags.BoolVar(&options.AllowReset, "allow-reset", false, "with --apply --disposable, run the settings' reset command before each scenario")
	flags.BoolVar(&options.NoSettings, "no-settings", false, "read no settings file")
	cmd.MarkFlagsMutuallyExclusive("settings", "no-settings")
	flags.Func("shard", "do job `I/N` of a CI matrix: a part of the types or, with more jobs than types, another seed", func(text string) error {
		return options.Shard.UnmarshalText([]byte(text))
	})
	addFormatFlag(cmd, &format, "text")
	cobra.CheckErr(errors.Join(cmd.MarkFlagDirname("out"), cmd.MarkFlagFilename("settings", "hcl")))
	return cmd
}

func parseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, errors.New("write a share such as 0.9 or 90%")
	}
	if isPercent {
		share /= 100
	}
	return share, nil
}

// addTargetFlags adds the flags that say what may be done with the provider.
func addTargetFlags(cmd *cobra.Command, options *checker.Target) {
	cmd.Flags().BoolVar(&options.Apply, "apply", false, "create, update and delete objects; without it, only validate and plan")
	cmd.Flags().BoolVar(&options.Disposable, "disposable", false,
		"give the provider your environment and the examples' provider block. With this you confirm\n"+
			"that the target may be damaged: a create may overwrite an object that exists")
	addCallTimeoutFlag(cmd, options)
}

func addCallTimeoutFlag(cmd *cobra.Command, options *checker.Target) {
	cmd.Flags().DurationVar(&options.CallTimeout, "call-timeout", 0,
		fmt.Sprintf("time after which a call counts as a hang (default %s, or %s on a disposable target)",
			target.DefaultCallTimeout, target.DefaultDisposableCallTimeout))
}

func check(cmd *cobra.Command, options checker.Options, format string) error {
	render, err := report.FormatNamed(format)
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		// A search keeps a few megabytes and makes much garbage.
		debug.SetGCPercent(400)
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(200 << 20) // for providers whose schema alone is large
		}
	}
	meter := report.NewMeter(cmd.ErrOrStderr())
	options.Progress = meter.Update
	result, err := checker.Run(cmd.Context(), options)
	meter.Clear()
	if err := show(cmd, render, result, err); err != nil {
		return err
	}
	return exitFor(result)
}

// show prints what a run has to report, even beside an error, since that may list
// objects that were left behind. It returns why the command could not finish, or nil.
func show(cmd *cobra.Command, render report.Format, result *report.Report, err error) error {
	switch {
	case result != nil:
		return errors.Join(err, render(cmd.OutOrStdout(), result))
	case cmd.Context().Err() != nil:
		return errInterrupted // whatever failed did so because it was cut short
	default:
		return err
	}
}

// exitFor returns the error that gives a report its exit code.
func exitFor(result *report.Report) error {
	if result.Fails() {
		return errFound
	}
	return result.Incomplete()
}

func addFormatFlag(cmd *cobra.Command, format *string, fallback string) {
	cmd.Flags().StringVar(format, "format", fallback, "`FORMAT` of the report: "+strings.Join(report.FormatNames(), ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.FormatNames(), cobra.ShellCompDirectiveNoFileComp)))
}

var errInterrupted = errors.New("interrupted")
