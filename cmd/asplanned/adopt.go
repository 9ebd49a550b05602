package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/install"
)

type adoptOptions struct {
	dir                        string
	write, undo, vendor, check bool
	only, platforms            []string
	archives                   string
}

func newAdoptCommand() *cobra.Command {
	options := adoptOptions{dir: "."}
	cmd := &cobra.Command{
		Use:   "adopt [DIR]",
		Short: "Move a configuration's resources to the asplanned provider, or back",
		Long: `Points each supported resource in DIR and its local modules at the asplanned
provider, with the same cluster, account and region as before. DIR is the folder
in which you run terraform.

Without --write it prints a diff and changes nothing. It never writes state.
What it cannot convert safely it leaves alone, and lists with the reason. For a
remote module or a generated provider block, use "asplanned run".

Exit codes: 0 done, also if something was left alone; 1 --check failed; 2 could not run.`,
		Example: `  asplanned adopt
  asplanned adopt --write --only 'time_*'
  asplanned adopt --write --vendor --platform linux_amd64,darwin_arm64 --from ~/Downloads
  asplanned adopt --check
  asplanned adopt --undo --write`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.dir = args[0]
			}
			if (len(options.platforms) > 0 || options.archives != "") && (!options.vendor || options.undo) {
				return usageError(cmd, errors.New("--platform and --from need --vendor, and do not go with --undo"))
			}
			if options.check && (options.write || options.undo || options.vendor) {
				return usageError(cmd, errors.New("--check changes nothing, so it does not go with --write, --undo or --vendor"))
			}
			return options.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.write, "write", false, "change the files")
	flags.BoolVar(&options.check, "check", false, "write nothing; exit 1 if adopt would change something, or a copied provider block differs")
	flags.BoolVar(&options.undo, "undo", false, "take back what adopt added")
	flags.StringArrayVar(&options.only, "only", nil, "take only the resources whose type or address matches `GLOB`; may be repeated")
	flags.BoolVar(&options.vendor, "vendor", false, "also copy the provider into DIR/terraform.d/plugins; with --undo, remove it from there")
	flags.StringSliceVar(&options.platforms, "platform", nil, "vendor for `OS_ARCH`; may be repeated (default "+string(install.ThisPlatform)+")")
	flags.StringVar(&options.archives, "from", "", "vendor from the release archives in `FOLDER`, not from the installed provider")
	return cmd
}

func (o adoptOptions) run(ctx context.Context, out io.Writer) error {
	rewrite := adopt.Adopt
	if o.undo {
		rewrite = adopt.Undo
	}
	result, err := rewrite(o.dir, o.only)
	if err != nil {
		return fmt.Errorf("no file was changed:\n%w", err)
	}
	report := adopt.Report{Result: result, Undo: o.undo, Written: o.write, Check: o.check, Dir: o.dir, Only: o.only}

	var vendoring install.Vendoring
	if o.vendor && !o.undo {
		// Every binary is found before the first file is written.
		if vendoring, err = install.PrepareVendoring(o.dir, o.platforms, o.archives); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
		report.Vendored, report.LockCommand, report.GitCommands = vendoring.Describe(), vendoring.LockCommand(), vendoring.GitCommands()
	}
	if o.undo && install.HasVendored(o.dir) {
		if o.vendor && result.StillUsed {
			return errors.New("no file was changed: some resources would still use the vendored provider; " +
				"undo without --vendor, which lists any that it cannot take back")
		}
		report.Unvendored, report.StillVendored = o.vendor, !o.vendor
	}
	if o.write {
		if err := result.Write(ctx); err != nil {
			return err
		}
		if report.Unvendored {
			err = install.Unvendor(o.dir)
		} else {
			err = vendoring.Write()
		}
		if err != nil {
			return err
		}
	}
	report.NeedsInstall = !o.undo && !o.vendor && !install.Available(o.dir)
	if _, err := io.WriteString(out, report.String()); err != nil {
		return err
	}
	if o.check && !result.UpToDate() {
		return errFound
	}
	return nil
}
