package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/install"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// shell runs a script that must succeed, and returns what it printed.
func shell(t *testing.T, dir string, env []string, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-euc", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = dir, env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func building(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	shell(t, dir, append(cli.BuildEnvironment(), "GOPROXY=off", "GIT_CONFIG_GLOBAL="+os.DevNull), script, args...)
}

// cloneTwice commits the working tree to a repository of its own, and returns
// two clones of it.
func cloneTwice(t *testing.T) (first, second string) {
	t.Helper()
	root := t.TempDir()
	building(t, repository, `
git init -q --bare "$1/origin"
export GIT_DIR="$1/origin" GIT_WORK_TREE=.
git add -A
git -c user.name=test -c user.email=test@example.test commit -qm release
unset GIT_DIR GIT_WORK_TREE
git clone -q "file://$1/origin" "$1/first"
git clone -q "file://$1/origin" "$1/second"`, root)
	return filepath.Join(root, "first"), filepath.Join(root, "second")
}

// failing is made anew by the official provider on every apply.
const failing = `resource "time_rotating" "key" {
  rfc3339        = "2000-01-01T00:00:00Z"
  rotation_years = 20
}
`

// A user has the programs on PATH, and a configuration that will not settle.
type user struct {
	*clitest.Module
	t *testing.T
}

func newUser(t *testing.T, programs string) user {
	t.Helper()
	u := user{clitest.NewUntunedModule(t), t}
	// With no CLI configuration, `init` must find the provider by itself.
	u.Env = append(cli.Environment(u.Home), "PATH="+programs+":/usr/bin:/bin")
	u.MirrorOfficial(tools.TimeProvider)
	u.Write("main.tf", failing)
	u.Run("init")
	u.Apply()
	u.ExpectPlan(map[string]string{"time_rotating.key": "create"})
	return u
}

func (u user) types(script string, args ...string) string {
	u.t.Helper()
	return shell(u.t, u.Dir, u.Env, script, args...)
}

func (u user) settles() {
	u.t.Helper()
	u.Run("init")
	u.Apply()
	u.ExpectEmptyPlan()
}

func (u user) adoptsChecksAndLeaves() {
	u.t.Helper()
	if version := u.types("asplanned --version"); !strings.Contains(version, release.Version) {
		u.t.Errorf("the version is %q", version)
	}
	u.types("terraform-provider-asplanned install; asplanned adopt --write")
	u.settles()

	checked := u.types(`asplanned check "$1" --apply --resource time_static --seed 1 --scenarios 10 --format json`, release.Address)
	if !strings.Contains(checked, `"status": "passed"`) {
		u.t.Errorf("the check did not pass:\n%s", checked)
	}

	u.types("asplanned adopt --undo --write")
	if restored := clitest.ReadFile(u.t, filepath.Join(u.Dir, "main.tf")); restored != failing {
		u.t.Errorf("main.tf is now:\n%s", restored)
	}
	u.Run("init")
	u.Apply()
	if state := clitest.ReadFile(u.t, filepath.Join(u.Dir, cli.StateFile)); strings.Contains(state, release.Address) {
		u.t.Errorf("the state still names our provider:\n%s", state)
	}
}

func TestPackages(t *testing.T) {
	clitest.SkipIfShort(t)
	t.Parallel()
	first, second := cloneTwice(t)
	platform := string(install.ThisPlatform)
	building(t, first, "make dist TARGETS=$1", platform)
	dist := filepath.Join(first, "dist")
	sums := "terraform-provider-asplanned_" + release.Version + "_SHA256SUMS"
	archive := "asplanned_" + release.Version + "_" + platform + ".tar.gz"
	programs := t.TempDir()
	building(t, programs, `tar xzf "$1"; test -s README.md; test -s docs/adopting.md; test -s completions/asplanned.zsh`, filepath.Join(dist, archive))

	t.Run("the checksums cover each file", func(t *testing.T) {
		listed := clitest.ReadFile(t, filepath.Join(dist, sums))
		for _, name := range []string{
			archive,
			"terraform-provider-asplanned_" + release.Version + "_" + platform + ".zip",
			"terraform-provider-asplanned_" + release.Version + "_manifest.json",
		} {
			line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(clitest.ReadFile(t, filepath.Join(dist, name)))), name)
			if !strings.Contains(listed, line) {
				t.Errorf("%s lacks %q:\n%s", sums, line, listed)
			}
		}
	})

	t.Run("another clone gives the same bytes", func(t *testing.T) {
		building(t, second, `make dist TARGETS=$1; diff "dist/$2" "$3/$2"`, platform, sums, dist)
	})

	t.Run("from the archive", func(t *testing.T) {
		newUser(t, programs).adoptsChecksAndLeaves()
	})

	t.Run("from go install", func(t *testing.T) {
		installed := t.TempDir()
		building(t, second, `GOBIN="$1" go install ./cmd/...`, installed)
		newUser(t, installed).adoptsChecksAndLeaves()
	})

	t.Run("a vendored provider needs no install, and its lock file holds for an installed one", func(t *testing.T) {
		u := newUser(t, programs)
		u.types(`asplanned adopt --write --vendor --from "$1"`, dist)
		u.settles()
		u.types("rm -r terraform.d .terraform; terraform-provider-asplanned install")
		u.Run("init")
		u.ExpectEmptyPlan()
	})

	t.Run("the zip serves as a packed mirror", func(t *testing.T) {
		u := newUser(t, programs)
		u.types(`mkdir -p "$HOME/.terraform.d/plugins/$2"; cp "$1"/terraform-provider-*.zip "$HOME/.terraform.d/plugins/$2"; asplanned adopt --write`, dist, release.Address)
		u.settles()
	})
}
