package launch

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheNearestSettingsWithinTheRepositoryCount(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{
		"asplanned.hcl", "bare/.git",
		"repo/.git/HEAD", "repo/asplanned.hcl", "repo/own/asplanned.hcl",
		"repo/unit/.terragrunt-cache/x/y/.git/HEAD", "repo/unit/.terragrunt-cache/x/y/asplanned.hcl",
		"bare/downloads/x/y/.terragrunt-module-manifest",
	} {
		writeFile(t, filepath.Join(root, name), "")
	}
	for rootModule, want := range map[string]string{
		"repo":                                "/repo/asplanned.hcl",
		"repo/a/b":                            "/repo/asplanned.hcl",
		"repo/own/a":                          "/repo/own/asplanned.hcl",
		"repo/unit/.terragrunt-cache/x/y/sub": "/repo/asplanned.hcl",
		"bare/a":                              "",
		"bare/downloads/x/y":                  "/repo/own/asplanned.hcl",
		"no-repository/a":                     "/asplanned.hcl",
	} {
		if got := strings.TrimPrefix(findSettings(filepath.Join(root, rootModule), filepath.Join(root, "repo/own")), root); got != want {
			t.Errorf("%s: got %q, want %q", rootModule, got, want)
		}
	}
}
