package launch

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestEveryFileWithinTheRepositoryCountsAfterThoseThatAreNamed(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{
		"asplanned.hcl", "bare/.git", "a.hcl", "b.hcl",
		"repo/.git/HEAD", "repo/asplanned.hcl", "repo/own/asplanned.hcl",
		"repo/unit/.terragrunt-cache/x/y/.git/HEAD", "repo/unit/.terragrunt-cache/x/y/asplanned.hcl",
	} {
		writeFile(t, filepath.Join(root, name), "")
	}
	t.Chdir(root)
	options, err := NewOptions("a.hcl", "b.hcl")
	must(t, err)
	for rootModule, want := range map[string]string{
		"repo":                                "/repo/asplanned.hcl",
		"repo/own/a":                          "/repo/own/asplanned.hcl /repo/asplanned.hcl",
		"repo/unit/.terragrunt-cache/x/y/sub": "/repo/asplanned.hcl",
		"bare/a":                              "",
		"no-repository/a":                     "/asplanned.hcl loaded /asplanned.hcl, which lies above the module and in no Git repository",
	} {
		dir, _ := options.unitDir(filepath.Join(options.StartDir, rootModule))
		found, err := options.loadSettings(dir)
		got := strings.ReplaceAll(strings.Join(append(found.paths, found.notices...), " "), options.StartDir, "")
		if want = strings.TrimSpace("/b.hcl /a.hcl " + want); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", rootModule, got, err, want)
		}
	}
}

func TestOutsideARepositoryAFileThatOthersCanWriteIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("access lists are not read")
	}
	root := t.TempDir()
	file, module := filepath.Join(root, "asplanned.hcl"), filepath.Join(root, "module")
	writeFile(t, file, "")
	must(t, os.Chmod(file, 0o666))
	if _, err := (Options{}).loadSettings(module); err == nil || !strings.Contains(err.Error(), "another user can write "+file) {
		t.Errorf("got %v", err)
	}
	_, err := Options{SettingsFiles: []string{file}}.loadSettings(module)
	must(t, err)
	writeFile(t, filepath.Join(root, ".git"), "")
	_, err = Options{}.loadSettings(module)
	must(t, err)
}
