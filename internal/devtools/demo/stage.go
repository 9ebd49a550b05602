package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"text/tabwriter"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A stage is the scratch folder in which the scenes play.
type stage struct {
	root     string
	provider string // our provider's binary
	program  string // that of asplanned, once it is built
}

func newStage(ctx context.Context, root string) (*stage, error) {
	fmt.Println("Building the provider.")
	provider, err := cli.Build(ctx, cli.ProviderPackage, root)
	return &stage{root: root, provider: provider}, err
}

// asplanned builds the program beside our provider, where routes need it.
func (s *stage) asplanned(ctx context.Context) (program string, err error) {
	if s.program == "" {
		fmt.Println("Building asplanned.")
		s.program, err = cli.Build(ctx, "cmd/asplanned", s.root)
	}
	return s.program, err
}

// official returns an initialised module that runs config on a pinned provider.
func (s *stage) official(ctx context.Context, provider tools.Tool, config string) (*cli.Workspace, error) {
	return s.module(ctx, config, func(w *cli.Workspace) error { return w.MirrorTool("hashicorp", provider) })
}

// ours returns an initialised module whose home has our provider installed.
// config must require it.
func (s *stage) ours(ctx context.Context, config string) (*cli.Workspace, error) {
	return s.module(ctx, config, func(w *cli.Workspace) error {
		install := exec.CommandContext(ctx, s.provider, "install")
		install.Env = w.Env
		if output, err := install.CombinedOutput(); err != nil {
			return fmt.Errorf("install: %w\n%s", err, output)
		}
		return nil
	})
}

func (s *stage) module(ctx context.Context, config string, install func(*cli.Workspace) error) (*cli.Workspace, error) {
	root, err := os.MkdirTemp(s.root, "module-")
	if err != nil {
		return nil, err
	}
	w, err := cli.NewWorkspace(root, tools.Terraform)
	if err != nil {
		return nil, err
	}
	if err := install(w); err != nil {
		return nil, err
	}
	if err := w.Write("main.tf", config); err != nil {
		return nil, err
	}
	_, err = w.Run(ctx, "init")
	return w, err
}

// playOnBoth plays the configuration in file on a pinned provider, and then on
// ours under that provider's name.
func (s *stage) playOnBoth(ctx context.Context, provider tools.Tool, name, file string,
	play func(context.Context, *cli.Workspace) ([]string, error),
) (official, ours []string, err error) {
	config, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	w, err := s.official(ctx, provider, string(config))
	if err != nil {
		return nil, nil, err
	}
	if official, err = play(ctx, w); err != nil {
		return nil, nil, err
	}
	if w, err = s.ours(ctx, cli.Requiring(name)+string(config)); err != nil {
		return nil, nil, err
	}
	ours, err = play(ctx, w)
	return official, ours, err
}

var firstError = regexp.MustCompile(`Error: (.+)`)

// failedApply describes a failed apply as an outcome. It returns err if Terraform
// itself reported nothing.
func failedApply(result cli.Result, err error) (string, error) {
	match := firstError.FindStringSubmatch(result.Stderr)
	if match == nil {
		return "", err
	}
	return "error: " + match[1], nil
}

// printSideBySide prints a title, then one row for each step with its outcome
// on the official provider and on ours.
func printSideBySide(title string, provider tools.Tool, steps, official, ours []string) error {
	fmt.Printf("\n%s\n\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\thashicorp/%s\t%s\n", strings.TrimPrefix(provider.String(), "terraform-provider-"), release.Name)
	for i, step := range steps {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", step, official[i], ours[i])
	}
	return table.Flush()
}
