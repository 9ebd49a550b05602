// Package tools pins the programs that tests, demos and benchmarks run, and
// keeps them in a cache outside the checkout.
package tools

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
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

// BinDir returns the folder that holds a command once it is fetched, for PATH.
func (t Tool) BinDir() string { return filepath.Join(t.prefix(), "bin") }

// Cached reports whether Path has nothing to fetch.
func (t Tool) Cached() bool {
	_, ok := t.findIn(t.prefix())
	return ok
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
		// Glob fails only on a malformed pattern.
		if matches, _ := fs.Glob(os.DirFS(prefix), pattern); len(matches) > 0 {
			return filepath.Join(prefix, matches[0]), true
		}
	}
	return "", false
}
