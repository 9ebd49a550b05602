// Command docs generates the provider's reference pages from its schema,
// templates/ and examples/. It runs at the root of the checkout.
//
//	docs [-check]
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a page is stale")
	flag.Parse()
	if err := run(context.Background(), *check); err != nil {
		fmt.Fprintln(os.Stderr, "docs:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, check bool) error {
	scratch, err := os.MkdirTemp("", "asplanned-docs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	schema, err := writeSchema(ctx, scratch)
	if err != nil {
		return err
	}
	if !check {
		return generate(ctx, schema, ".")
	}
	fresh := filepath.Join(scratch, "checkout")
	for _, dir := range []string{"templates", "examples", "docs"} {
		if err := os.CopyFS(filepath.Join(fresh, dir), os.DirFS(dir)); err != nil {
			return err
		}
	}
	if err := generate(ctx, schema, fresh); err != nil {
		return err
	}
	freshDocs := filepath.Join(fresh, "docs")
	if err := expectFilesIn(freshDocs, "docs"); err != nil {
		return err
	}
	return expectFilesIn("docs", freshDocs)
}

// writeSchema asks a real Terraform for the schema. Left to itself, the
// generator would download one, and look for the provider under hashicorp/.
func writeSchema(ctx context.Context, scratch string) (file string, err error) {
	provider, err := cli.Build(ctx, cli.ProviderPackage, scratch)
	if err != nil {
		return "", err
	}
	w, err := cli.NewWorkspace(scratch, tools.Terraform)
	if err != nil {
		return "", err
	}
	if err := errors.Join(w.Mirror(release.Address, release.Version, provider), w.Write("main.tf", cli.Requiring(release.Name))); err != nil {
		return "", err
	}
	if _, err := w.Run(ctx, "init"); err != nil {
		return "", err
	}
	result, err := w.Run(ctx, "providers", "schema", "-json")
	if err != nil {
		return "", err
	}
	file = filepath.Join(scratch, "schema.json")
	return file, os.WriteFile(file, bytes.Replace([]byte(result.Stdout), []byte(release.Address), []byte(release.Name), 1), 0o644)
}

func generate(ctx context.Context, schema, checkout string) error {
	output, err := exec.CommandContext(ctx, "go", "tool", "-modfile=tools/go.mod", "tfplugindocs", "generate",
		"--provider-dir", checkout, "--provider-name", release.Name, "--providers-schema", schema).CombinedOutput()
	if err != nil {
		return fmt.Errorf("tfplugindocs: %w\n%s", err, output)
	}
	return nil
}

// expectFilesIn requires each file under source to be the same under target.
func expectFilesIn(source, target string) error {
	return fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := os.ReadFile(filepath.Join(source, name))
		if err != nil {
			return err
		}
		if got, err := os.ReadFile(filepath.Join(target, name)); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("docs/%s is stale: run `make docs`", name)
		}
		return nil
	})
}
