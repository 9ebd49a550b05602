// Command notices writes internal/release/NOTICES.txt. It runs at the root of the
// checkout. go-licenses finds the files, and fails on a licence that it does not know.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/install"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
)

const module = "terraform.local/asplanned"

const introduction = `Licences and notices

asplanned and terraform-provider-asplanned link code from Go and from the modules
below. Each text follows the files that it was taken from. A module's source is
at its path, and "go version -m PROGRAM" gives the version that a program links.
`

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "asplanned-notices-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tool := filepath.Join(scratch, "go-licenses")
	if _, err := cli.Go(ctx, "build", "-modfile=tools/go.mod", "-o", tool, "github.com/google/go-licenses/v2"); err != nil {
		return err
	}
	goRoot, err := cli.Go(ctx, "env", "GOROOT")
	if err != nil {
		return err
	}
	goRoot = strings.TrimSpace(goRoot)

	// files maps a name in the notices to the file on disk.
	files := map[string]string{"go/LICENSE": filepath.Join(goRoot, "LICENSE"), "go/PATENTS": filepath.Join(goRoot, "PATENTS")}
	for _, platform := range install.Platforms {
		saved := filepath.Join(scratch, string(platform))
		cmd := exec.CommandContext(ctx, tool, "save", "./cmd/...", "--ignore", module, "--save_path", saved)
		cmd.Env = append(environmentFor(platform), "GOROOT="+goRoot) // by which it knows the standard library
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("go-licenses for %s: %w\n%s", platform, err, output)
		}
		err := fs.WalkDir(os.DirFS(saved), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && isLegalFile(entry) { // of a module under the MPL, all source is saved
				files[name] = filepath.Join(saved, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	// go-licenses takes one licence for each library, but a module may have several.
	topFiles, err := moduleFiles(ctx)
	if err != nil {
		return err
	}
	maps.Copy(files, topFiles)
	notices, err := render(files)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("internal", "release", release.NoticesName), []byte(notices), 0o644)
}

// render gives each text once, below the names of all files that hold it.
func render(files map[string]string) (string, error) {
	var texts []string
	names := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, err := readText(files[name])
		if err != nil {
			return "", err
		}
		key := words(text)
		if names[key] == nil {
			texts = append(texts, text)
		}
		names[key] = append(names[key], name)
	}
	var out strings.Builder
	out.WriteString(introduction)
	rule := strings.Repeat("=", 80)
	for _, text := range texts {
		fmt.Fprintf(&out, "\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(names[words(text)], "\n"), rule, text)
	}
	return out.String(), nil
}

func readText(file string) (string, error) {
	content, err := os.ReadFile(file)
	return strings.Trim(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n"), err
}

// words is a text without its layout, in which copies of one licence differ.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }
