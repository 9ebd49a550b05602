package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/printable"
)

func newAcceptCommand() *cobra.Command {
	var reason, out string
	cmd := &cobra.Command{
		Use:   "accept RESULTS...",
		Short: "Write accept blocks for today's findings, as a baseline",
		Long: `Writes an accept block for each finding in the results that is not accepted yet.
With those in the settings, a check fails only on a new fault.

Each of RESULTS is a file from check --format json, or the --out folder of a check.`,
		Example: "  asplanned accept findings --out asplanned.hcl",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE:    func(cmd *cobra.Command, args []string) error { return accept(cmd, args, reason, out) },
	}
	cmd.Flags().StringVar(&reason, "reason", "Known when the baseline was written.", "`TEXT` for the reason of each block")
	cmd.Flags().StringVar(&out, "out", "", "add the blocks to the end of `FILE` (default standard output)")
	return cmd
}

func accept(cmd *cobra.Command, places []string, reason, out string) error {
	if strings.TrimSpace(reason) == "" {
		return usageError(cmd, errors.New("--reason cannot be empty"))
	}
	merged, err := readResults(places)
	if err != nil {
		return err
	}
	if err := merged.Incomplete(); err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "The results are incomplete, so the baseline may be too: %s\n", printable.Lines(err.Error()))
	}
	// Each block starts on a new line, since the file may not end with one.
	var blocks []string
	for _, a := range triage.Baseline(merged.Findings, reason) {
		blocks = append(blocks, "\n"+a.Format())
	}
	switch {
	case len(blocks) == 0:
		_, err = fmt.Fprintln(cmd.ErrOrStderr(), "There is no finding to accept.")
	case out == "":
		_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(blocks, ""))
	default:
		err = appendNew(out, blocks)
	}
	return err
}

// appendNew adds the blocks that a file does not hold yet.
func appendNew(name string, blocks []string) error {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(file)
	if err == nil {
		present := strings.ReplaceAll(string(content), "\r\n", "\n")
		blocks = slices.DeleteFunc(blocks, func(block string) bool { return strings.Contains(present, strings.TrimSpace(block)) })
		_, err = file.WriteString(strings.Join(blocks, ""))
	}
	return errors.Join(err, file.Close())
}
