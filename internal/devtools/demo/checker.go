package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

func checkerScene(ctx context.Context, s *stage) error {
	fmt.Println("\nBuilding the checker.")
	program, err := cli.Build(ctx, "cmd/asplanned", s.root)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp(s.root, "checker-")
	if err != nil {
		return err
	}
	w, err := cli.NewWorkspace(root, tools.Terraform)
	if err != nil {
		return err
	}
	terraform, err := tools.Terraform.Path()
	if err := errors.Join(err, w.MirrorTool("hashicorp", tools.TimeProvider)); err != nil {
		return err
	}

	arguments := []string{"check", "hashicorp/time", "--apply", "--scenarios", "150", "--budget", "5m", "--seed", "1"}
	fmt.Printf("\nThe checker knows nothing of hashicorp/time but its schema.\n\n$ asplanned %s\n\n", strings.Join(arguments, " "))
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.Dir, os.Stdout, os.Stderr
	cmd.Env = append(cmd.Env, w.Env...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(terraform), "TERM="+os.Getenv("TERM"), "NO_COLOR="+os.Getenv("NO_COLOR"))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() != 1 {
		return errors.Join(errors.New("the checker should have found errors"), err)
	}
	for _, fault := range []string{"time_rotating-final-plan", "time_rotating-plan-valid", "time_rotating-converge", "time_offset-final-plan"} {
		text, err := os.ReadFile(filepath.Join(w.Dir, "findings", fault, "README.md"))
		if err != nil || !strings.Contains(string(text), "Confirmed by terraform") {
			return errors.Join(fmt.Errorf("%s was not found and confirmed", fault), err)
		}
	}
	return nil
}
