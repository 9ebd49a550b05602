package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// installFromDebian unpacks a package, its extras, and those of their dependencies that
// this machine lacks. It needs no root: apt keeps its lists in a scratch folder, and installs nothing.
func (t Tool) installFromDebian() error {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return fmt.Errorf("conda-forge lacks this package, so it needs Debian or a system like it: %w", err)
	}
	scratch, err := os.MkdirTemp("", "asplanned-apt-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	lists, archives := filepath.Join(scratch, "lists"), filepath.Join(scratch, "archives")
	root := filepath.Join(t.prefix(), "root")
	for _, dir := range []string{lists + "/partial", archives + "/partial", root, t.BinDir()} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	apt := func(args ...string) error {
		return runInstaller("apt-get", slices.Concat([]string{
			"--yes", "--quiet", "-o", "Debug::NoLocking=true",
			"-o", "Dir::State::Lists=" + lists, "-o", "Dir::Cache=" + scratch,
		}, args)...)
	}
	if err := apt("update"); err != nil {
		return err
	}
	download := []string{"install", "--download-only", "--reinstall", "--no-install-recommends", t.Package}
	if err := apt(append(download, t.extras...)...); err != nil {
		return err
	}
	for _, archive := range glob(archives, "*.deb") {
		if err := runInstaller("dpkg-deb", "--extract", archive, root); err != nil {
			return err
		}
	}
	return writeLaunchers(root, t.BinDir())
}

// writeLaunchers gives each program under root a script in bin that lets it find its libraries.
func writeLaunchers(root, bin string) error {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	libraries := strings.Join(append(glob(root, "usr/lib/*-linux-*"), glob(root, "lib/*-linux-*")...), ":")
	var errs []error
	for _, program := range glob(root, "usr/*bin/*") {
		script := fmt.Appendf(nil, "#!/bin/sh\nLD_LIBRARY_PATH=%s exec %s \"$@\"\n", quote(libraries), quote(program))
		errs = append(errs, os.WriteFile(filepath.Join(bin, filepath.Base(program)), script, 0o755))
	}
	return errors.Join(errs...)
}
