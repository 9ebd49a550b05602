// Package tools pins the programs that tests, demos and benchmarks run, and
// keeps them in a cache outside the checkout.
package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Tool is one program out of one version of a conda-forge package.
type Tool struct {
	Package string
	Version string
	Program string

	targets []string // the make targets that need it
}

func (t Tool) String() string { return t.Package + " " + t.Version }

var pinned []Tool

// pin declares a tool and the make targets that fetch it.
func pin(pkg, version, program string, targets ...string) Tool {
	tool := Tool{Package: pkg, Version: version, Program: program, targets: targets}
	pinned = append(pinned, tool)
	return tool
}

func pinProvider(name, version string, targets ...string) Tool {
	return pin("terraform-provider-"+name, version, "terraform-provider-"+name, targets...)
}

// NeededBy lists the tools that a make target runs.
func NeededBy(target string) []Tool {
	return slices.DeleteFunc(slices.Clone(pinned), func(t Tool) bool {
		return !slices.Contains(t.targets, target)
	})
}

// CacheVariable names the environment variable that moves the cache.
const CacheVariable = "ASPLANNED_TOOLS"

// cacheDir is resolved at start-up, before a test gives itself another home.
var cacheDir = defaultCacheDir()

func defaultCacheDir() string {
	if dir := os.Getenv(CacheVariable); dir != "" {
		return dir
	}
	base, err := os.UserCacheDir()
	if err != nil {
		base = os.TempDir()
	}
	return filepath.Join(base, "asplanned", "tools")
}

// CacheDir returns the folder that holds the fetched tools.
func CacheDir() string { return cacheDir }

func (t Tool) prefix() string { return filepath.Join(cacheDir, t.Package+"-"+t.Version) }

// Path returns the cached program. It never uses the network.
func (t Tool) Path() (string, error) {
	if path, ok := t.findIn(t.prefix()); ok {
		return path, nil
	}
	return "", fmt.Errorf("%s is not in %s: run `make tools-%s`", t, cacheDir, t.targets[0])
}

// findIn looks in bin/ and under plugins/, where packages of different ages
// put a provider.
func (t Tool) findIn(prefix string) (path string, ok bool) {
	platform := runtime.GOOS + "_" + runtime.GOARCH
	for _, pattern := range []string{
		"bin/" + t.Program,
		"bin/" + t.Program + "_v*",
		"plugins/*/*/*/*/" + platform + "/" + t.Program + "*",
	} {
		// Glob fails only on a malformed pattern.
		if matches, _ := fs.Glob(os.DirFS(prefix), pattern); len(matches) > 0 {
			return filepath.Join(prefix, matches[0]), true
		}
	}
	return "", false
}

// Fetch installs the tool into the cache. An interrupted fetch leaves nothing
// that Path would accept.
func (t Tool) Fetch(ctx context.Context) error {
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return errors.New("micromamba is missing: install it as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes")
	}
	if err := os.MkdirAll(cacheDir, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(cacheDir, "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	// Every tool is a self-contained Go binary, so its prefix can be moved, and
	// its dependencies (a provider's is a whole Terraform) are not needed.
	staged := filepath.Join(scratch, "prefix")
	cmd := exec.CommandContext(ctx, micromamba, "create", "--yes", "--quiet", "--no-deps",
		"--root-prefix", filepath.Join(cacheDir, "micromamba"), "--prefix", staged,
		"--override-channels", "--channel", "conda-forge", t.Package+"=="+t.Version)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("fetching %s: %w\n%s", t, err, strings.TrimSpace(string(output)))
	}
	if _, ok := t.findIn(staged); !ok {
		return fmt.Errorf("the package %s holds no program named %s", t, t.Program)
	}
	if err := os.RemoveAll(t.prefix()); err != nil {
		return err
	}
	return os.Rename(staged, t.prefix())
}
