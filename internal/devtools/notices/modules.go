package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"terraform.local/asplanned/internal/install"
	"terraform.local/asplanned/internal/testbed/cli"
)

var legalName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)\b`)

func isLegalFile(entry fs.DirEntry) bool {
	return !entry.IsDir() && legalName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go"
}

func environmentFor(platform install.Platform) []string {
	system, architecture, _ := strings.Cut(string(platform), "_")
	return append(cli.BuildEnvironment(), "GOOS="+system, "GOARCH="+architecture)
}

// moduleFiles returns the licences and notices at the top of each module that a
// program links on any platform, by their names in the notices.
func moduleFiles(ctx context.Context) (map[string]string, error) {
	files := map[string]string{}
	for _, platform := range install.Platforms {
		cmd := exec.CommandContext(ctx, "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}} {{.Dir}}{{end}}", module+"/cmd/...")
		cmd.Env, cmd.Stderr = environmentFor(platform), os.Stderr
		listed, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("listing the modules for %s: %w", platform, err)
		}
		for line := range strings.Lines(string(listed)) {
			path, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
			entries, err := os.ReadDir(dir)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if isLegalFile(entry) {
					files[path+"/"+entry.Name()] = filepath.Join(dir, entry.Name())
				}
			}
		}
	}
	return files, nil
}
