package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

const runCase = "internal/provider/times/testdata/cases/unknown-period.tf"

// runScene lets an apply fail on hashicorp/time, has `asplanned run` explain it, and
// cures it with the settings that the explanation suggests.
func runScene(ctx context.Context, s *stage) error {
	program, err := s.asplanned(ctx)
	if err != nil {
		return err
	}
	config, err := os.ReadFile(runCase)
	if err != nil {
		return err
	}
	w, err := s.official(ctx, tools.TimeProvider, string(config))
	if err != nil {
		return err
	}
	if _, err := w.Apply(ctx); err != nil {
		return err
	}

	fmt.Println("\nA configuration on hashicorp/time applied once. The next apply fails.")
	if err := showApply(ctx, w, "terraform apply", 1, `Error: Provider produced inconsistent final plan`); err != nil {
		return err
	}

	fmt.Println("Under asplanned run it fails as before, with an explanation.")
	const wrapped, reportName = "asplanned run -- terraform apply", "report.json"
	w.Wrapper = []string{program, "run", "--report", reportName, "--"}
	if err := showApply(ctx, w, wrapped, 1, `(?s)asplanned found:.*?route "time_rotating" \{\}`); err != nil {
		return err
	}

	settings, err := firstSuggestion(filepath.Join(w.Dir, reportName))
	if err != nil {
		return err
	}
	fmt.Println("With that line in asplanned.hcl, and no other change, it applies.")
	if err := w.Write("asplanned.hcl", settings); err != nil {
		return err
	}
	return showApply(ctx, w, wrapped, 0, `Apply complete!.*`)
}

func showApply(ctx context.Context, w *cli.Workspace, command string, exitCode int, pattern string) error {
	result, err := w.Apply(ctx)
	if mismatch := showExcerpt(command, result, exitCode, pattern); mismatch != nil {
		return errors.Join(mismatch, err)
	}
	return nil
}

// showExcerpt prints the first part of a command's output that matches a pattern.
// It fails if none does, or if the exit code is not the expected one.
func showExcerpt(command string, result cli.Result, exitCode int, pattern string) error {
	excerpt := regexp.MustCompile(pattern).FindString(result.Output())
	if result.ExitCode != exitCode || excerpt == "" {
		return fmt.Errorf("%s should exit with %d and print %s:\n%s", command, exitCode, pattern, result.Output())
	}
	fmt.Printf("\n  $ %s\n  ...\n  %s\n\n", command, strings.ReplaceAll(strings.TrimSpace(excerpt), "\n", "\n  "))
	return nil
}

func firstSuggestion(reportFile string) (string, error) {
	content, err := os.ReadFile(reportFile)
	if err != nil {
		return "", err
	}
	var document report.Document
	if err := json.Unmarshal(content, &document); err != nil {
		return "", err
	}
	for _, diagnosis := range document.Diagnoses {
		if diagnosis.Suggestion != nil {
			return *diagnosis.Suggestion, nil
		}
	}
	return "", errors.New("the report suggests no settings")
}
