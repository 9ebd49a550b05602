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
// that leads nowhere. An installer needs the user's settings and the network.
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

	// A prefix with dependencies holds its own path, so it is made where it stays.
	if err := errors.Join(os.WriteFile(t.unfinishedMark(), nil, 0o644), os.RemoveAll(t.prefix())); err != nil {
		return err
	}
	install := t.installFromConda
	if t.source == debian {
		install = t.installFromDebian
	}
	if err := install(); err != nil {
		return err
	}
	if _, ok := t.findIn(t.prefix()); !ok {
		return fmt.Errorf("the package holds no program named %s", t.Program)
	}
	return os.Remove(t.unfinishedMark())
}

func (t Tool) installFromConda() error {
	args := []string{
		"create", "--yes", "--quiet", "--root-prefix", filepath.Join(cacheDir, "micromamba"), "--prefix", t.prefix(),
		"--override-channels", "--channel", "conda-forge", t.Package + "==" + t.Version,
	}
	if t.source == condaAlone {
		args = append(args, "--no-deps")
	}
	err := runInstaller("micromamba", append(args, t.extras...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("micromamba is missing: see " +
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")
	}
	return err
}

func runInstaller(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Env = startEnvironment
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, strings.TrimSpace(string(output)))
	}
	return nil
}
