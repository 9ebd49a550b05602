package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/text/printable"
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
		var added int
		if added, err = appendNew(out, blocks); err == nil {
			_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Blocks added to %s: %d.\n", out, added)
		}
	}
	return err
}

// appendNew adds the blocks that a settings file does not hold yet, with the file's line endings.
func appendNew(name string, blocks []string) (added int, err error) {
	content, err := hclfile.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	present := strings.ReplaceAll(string(content), "\r\n", "\n")
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return strings.Contains("\n"+present+"\n", block) })
	text := strings.Join(blocks, "")
	if len(present) < len(content) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	for _, version := range []string{string(content), string(content) + text} {
		if _, diags := hclfile.Parse([]byte(version), name); diags.HasErrors() {
			return 0, fmt.Errorf("--out must be a settings file in HCL, so nothing was added to it: %w", diags)
		}
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	_, err = file.WriteString(text)
	return len(blocks), errors.Join(err, file.Close())
}
