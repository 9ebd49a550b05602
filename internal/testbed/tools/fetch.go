package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// startEnvironment is taken before a test gives itself another home and a proxy
// that leads nowhere. micromamba needs the user's settings and the network.
var startEnvironment = os.Environ()

// fetch installs the tool into the cache. Any number of goroutines and processes
// may call it at once. An interrupted fetch leaves nothing that Path would accept.
func (t Tool) fetch() error {
	if err := os.MkdirAll(cacheDir, 0o755); err != nil {
		return err
	}
	// One lock serves all tools, because they share micromamba's package cache.
	unlock, err := lockedfile.MutexAt(filepath.Join(cacheDir, "fetch.lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if t.Cached() {
		return nil
	}

	scratch, err := os.MkdirTemp(cacheDir, "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Every tool is a self-contained Go binary, so its prefix can be moved, and
	// its dependencies (a provider's is a whole Terraform) are not needed.
	staged := filepath.Join(scratch, "prefix")
	cmd := exec.Command("micromamba", "create", "--yes", "--quiet", "--no-deps",
		"--root-prefix", filepath.Join(cacheDir, "micromamba"), "--prefix", staged,
		"--override-channels", "--channel", "conda-forge", t.Package+"=="+t.Version)
	cmd.Env = startEnvironment
	output, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("micromamba is missing: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(output)))
	}
	if _, ok := t.findIn(staged); !ok {
		return fmt.Errorf("the package holds no program named %s", t.Program)
	}
	if err := os.RemoveAll(t.prefix()); err != nil {
		return err
	}
	return os.Rename(staged, t.prefix())
}
