// Package tools pins the programs that tests, demos and benchmarks run, and
// keeps them in a cache outside the checkout.
package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// A Tool is one program out of one version of a package.
type Tool struct {
	Package string
	Version string
	Program string

	targets []string // the make targets that need it
	source  source
	extras  []string // further packages that the program needs, but its own does not name
}

// A source says where a package comes from, and what is installed with it.
type source int

const (
	// condaAlone is a conda-forge package without its dependencies, which a Go program
	// does not need. A provider's dependency is a whole Terraform.
	condaAlone source = iota
	condaWithDependencies
	// debian is for what conda-forge lacks. Debian serves only a package's latest
	// release, so Version pins nothing and only names the folder in the cache.
	debian
)

func (t Tool) String() string { return t.Package + " " + t.Version }

var pinned []Tool

// pin declares a tool and the make targets that fetch it.
func pin(pkg, version, program string, targets ...string) Tool {
	return declare(Tool{Package: pkg, Version: version, Program: program, targets: targets})
}

func declare(tool Tool) Tool {
	pinned = append(pinned, tool)
	return tool
}

func pinProvider(name, version string, targets ...string) Tool {
	return pin("terraform-provider-"+name, version, "terraform-provider-"+name, targets...)
}

// Lookup returns the pin of a package's version.
func Lookup(pkg, version string) (Tool, error) {
	index := slices.IndexFunc(pinned, func(t Tool) bool { return t.Package == pkg && t.Version == version })
	if index < 0 {
		return Tool{}, fmt.Errorf("%s %s is not pinned: add it to internal/testbed/tools", pkg, version)
	}
	return pinned[index], nil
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

// unfinishedMark is a file that exists from before the prefix is made until it is whole.
func (t Tool) unfinishedMark() string { return t.prefix() + ".unfinished" }

// BinDir returns the folder that holds a command once it is fetched, for PATH.
func (t Tool) BinDir() string { return filepath.Join(t.prefix(), "bin") }

// Cached reports whether Path has nothing to fetch.
func (t Tool) Cached() bool {
	if _, ok := t.findIn(t.prefix()); !ok {
		return false
	}
	_, err := os.Stat(t.unfinishedMark())
	return errors.Is(err, fs.ErrNotExist)
}

// Path returns the program, and first fetches it if the cache lacks it. Tests
// call clitest.Tool instead, which skips them under -short.
func (t Tool) Path() (string, error) {
	if testing.Testing() && testing.Short() {
		return "", fmt.Errorf("-short runs no outside program, but this test needs %s: get it from clitest.Tool, which skips the test", t)
	}
	if !t.Cached() {
		if err := t.fetch(); err != nil {
			return "", fmt.Errorf("fetching %s: %w", t, err)
		}
	}
	path, _ := t.findIn(t.prefix())
	return path, nil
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
		if matches := glob(prefix, pattern); len(matches) > 0 {
			return matches[0], true
		}
	}
	return "", false
}

// glob returns the paths that match a pattern under dir, whose own name is not read as one.
func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a malformed pattern
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}
