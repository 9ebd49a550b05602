package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker/report"
)

const defaultPage = "report.html"

func newReportCommand() *cobra.Command {
	var format, out string
	cmd := &cobra.Command{
		Use:   "report RESULTS...",
		Short: "Merge the results of checks into one page",
		Long: `Merges the results of one or more checks of a provider, such as the shards of a
CI matrix, and writes them as one offline HTML page or in another format.

Each of RESULTS is a file from check --format json, or a folder, in and below
which the results that checks have saved are read.

Exit codes: 0 no error in the results, 1 an error in them, 2 could not run, or
the results are incomplete, as when a shard is missing. Whatever the results say,
the report is written.`,
		Example: "  asplanned report findings --out report.html\n  asplanned report shard-1 shard-2 --format junit > junit.xml",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE:    func(cmd *cobra.Command, args []string) error { return writeReport(cmd, args, format, out) },
	}
	addFormatFlag(cmd, &format, "html")
	cmd.Flags().StringVar(&out, "out", "", "write to `FILE` (default standard output, or "+defaultPage+" for a page if that is a terminal)")
	return cmd
}

func writeReport(cmd *cobra.Command, places []string, format, out string) error {
	render, err := report.FormatNamed(format)
	if err != nil {
		return err
	}
	merged, err := readResults(places)
	if err != nil {
		return err
	}
	if out == "" && format == "html" && term.IsTerminal(os.Stdout.Fd()) {
		out = defaultPage
	}
	if out == "" {
		err = render(cmd.OutOrStdout(), merged)
	} else if err = saveReport(out, render, merged); err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s.\n", out)
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return exitFor(merged)
}

func readResults(places []string) (*report.Report, error) {
	reports, err := report.ReadAll(places)
	if err != nil {
		return nil, err
	}
	return report.Merge(reports)
}

func saveReport(name string, render report.Format, r *report.Report) error {
	var content bytes.Buffer
	if err := render(&content, r); err != nil {
		return err
	}
	return os.WriteFile(name, content.Bytes(), 0o644)
}
