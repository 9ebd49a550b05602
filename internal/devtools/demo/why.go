package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

const neverEmpty = `locals {
  built_at = timestamp()
  labels   = { team = "shop", built_at = local.built_at }
}

resource "terraform_data" "release" {
  input = local.labels
}

resource "time_static" "rollout" {
  count    = 3
  triggers = { release = terraform_data.release.output.built_at }
}

resource "terraform_data" "notice" {
  count = 3
  input = "rolled out at ${time_static.rollout[count.index].rfc3339}"
}
`

// whyScene applies a configuration whose plan is never empty, has `asplanned why` explain that, and makes the edit.
func whyScene(ctx context.Context, s *stage) error {
	program, err := s.asplanned(ctx)
	if err != nil {
		return err
	}
	w, err := s.official(ctx, tools.TimeProvider, neverEmpty)
	if err != nil {
		return err
	}
	if _, err := w.Apply(ctx); err != nil {
		return err
	}
	w.Env = append(w.Env, "PATH="+strings.Join([]string{filepath.Dir(program), tools.Terraform.BinDir(),
		os.Getenv("PATH")}, string(os.PathListSeparator)))

	fmt.Println("\nA configuration has just been applied, and its plan is not empty.")
	if err := showCommand(ctx, w, `Plan: 3 to add, 4 to change.*`, "terraform", "plan", "-no-color"); err != nil {
		return err
	}
	if err := showCommand(ctx, w, `(?s)7 changes have 1 cause.*timestamp\(\) \(main.tf:2\).*time_static.*`, "asplanned",
		"why"); err != nil {
		return err
	}

	fmt.Println("With the time taken from a time_static, and one more apply:")
	cured := strings.Replace(neverEmpty, "timestamp()", "time_static.built.rfc3339",
		1) + `resource "time_static" "built" {}`
	if err := w.Write("main.tf", cured); err != nil {
		return err
	}
	if _, err := w.Apply(ctx); err != nil {
		return err
	}
	return showCommand(ctx, w, `The plan is empty\.`, "asplanned", "why")
}

func showCommand(ctx context.Context, w *cli.Workspace, pattern string, line ...string) error {
	result, err := w.RunProgram(ctx, line...)
	return errors.Join(err, showExcerpt(strings.Join(line, " "), result, 0, pattern))
}
