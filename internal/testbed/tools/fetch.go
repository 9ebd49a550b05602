package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// startEnvironment is taken before a test gives itself another home and a proxy
// that leads nowhere. An installer needs the user's settings and the network.
var startEnvironment = os.Environ()

// fetch installs the tool into the cache. Any number of goroutines and processes
// may call it at once. An interrupted fetch leaves nothing that Path would accept.
func (t Tool) fetch() error {
	unlock, err := lockCache()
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
	if t.source == debian {
		err = t.installFromDebian()
	} else {
		err = t.installFromConda(t.prefix())
	}
	if err != nil {
		return err
	}
	if _, ok := t.findIn(t.prefix()); !ok {
		return fmt.Errorf("the package holds no program named %s", t.Program)
	}
	return os.Remove(t.unfinishedMark())
}

// InstallIn installs a conda-forge tool once more, in a new folder, for a user who cannot
// read the cache. Path must have fetched it, because this downloads nothing.
func (t Tool) InstallIn(prefix string) error {
	unlock, err := lockCache()
	if err != nil {
		return err
	}
	defer unlock()
	return t.installFromConda(prefix, "--offline")
}

// lockCache takes the one lock of all tools, which share micromamba's package cache.
func lockCache() (unlock func(), err error) {
	if err := os.MkdirAll(cacheDir, 0o755); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(cacheDir, "fetch.lock")).Lock()
}

func (t Tool) installFromConda(prefix string, flags ...string) error {
	args := []string{
		"create", "--yes", "--quiet", "--root-prefix", filepath.Join(cacheDir, "micromamba"), "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", t.Package + "==" + t.Version,
	}
	if t.source == condaAlone {
		args = append(args, "--no-deps")
	}
	err := runInstaller("micromamba", slices.Concat(args, t.extras, flags)...)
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
