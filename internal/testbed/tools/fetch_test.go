//go:build unix

package tools

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var example = Tool{Package: "example", Version: "1.0", Program: "example"}

// useMicromamba gives the test an empty cache, and a script in place of micromamba, which
// finds its prefix in $prefix. It returns the file that gets the HTTPS_PROXY of each run.
func useMicromamba(t *testing.T, script string) (log string) {
	t.Helper()
	dir := t.TempDir()
	log = filepath.Join(dir, "log")
	script = "#!/bin/sh\necho \"proxy=$HTTPS_PROXY\" >> '" + log + "'\nwhile [ \"$1\" != --prefix ]; do shift; done\nprefix=$2\n" + script
	if err := os.WriteFile(filepath.Join(dir, "micromamba"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	realCache := cacheDir
	t.Cleanup(func() { cacheDir = realCache })
	cacheDir = filepath.Join(dir, "cache")
	return log
}

const install = `mkdir -p "$prefix/bin"; touch "$prefix/bin/example"`

func TestCallersAtOnceFetchOnceAndWithoutTheTestsProxy(t *testing.T) {
	log := useMicromamba(t, "sleep 0.1; "+install)
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:0/dead")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if err := example.fetch(); err != nil || !example.Cached() {
				t.Errorf("the tool is missing after the fetch: %v", err)
			}
		})
	}
	callers.Wait()
	runs, err := os.ReadFile(log)
	if err != nil || strings.Count(string(runs), "\n") != 1 || strings.Contains(string(runs), "dead") {
		t.Errorf("want one run without the test's proxy, got %q (%v)", runs, err)
	}
}

func TestAFailedFetchLeavesNoTool(t *testing.T) {
	useMicromamba(t, install+"; echo connection lost; exit 1")
	if err := example.fetch(); err == nil || !strings.Contains(err.Error(), "connection lost") || example.Cached() {
		t.Errorf("got %v, and cached is %v", err, example.Cached())
	}
}
