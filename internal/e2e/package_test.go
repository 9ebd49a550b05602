package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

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

// buildScript runs a script in which Go finds its caches, and fetches nothing.
func buildScript(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	shell(t, dir, append(cli.BuildEnvironment(), "GOPROXY=off", "GIT_CONFIG_GLOBAL="+os.DevNull), script, args...)
}

// commitWorkingTree commits the working tree to a new repository, and returns its path.
func commitWorkingTree(t *testing.T) string {
	t.Helper()
	origin := t.TempDir()
	buildScript(t, repository, `
git init -q --bare "$1"
export GIT_DIR="$1" GIT_WORK_TREE=.
git add -A
git -c user.name=test -c user.email=test@example.test commit -qm release`, origin)
	return origin
}

func clone(t *testing.T, origin string) string {
	t.Helper()
	dir := t.TempDir()
	buildScript(t, dir, `git clone -q "file://$1" .`, origin)
	return dir
}

// neverConverging is created again by the official provider on every apply.
const neverConverging = `resource "time_rotating" "key" {
  rfc3339        = "2000-01-01T00:00:00Z"
  rotation_years = 20
}
`

// newStuckUser has a configuration whose plan is never empty.
func newStuckUser(t *testing.T, programs string) user {
	t.Helper()
	u := newUser(t, programs)
	u.Write("main.tf", neverConverging)
	u.Run("init")
	u.Apply()
	u.ExpectPlan(map[string]string{"time_rotating.key": "create"})
	return u
}

// routes is cured with nothing but the two programs in one folder.
func (u user) routes() {
	u.t.Helper()
	u.Write("asplanned.hcl", `route "time_*" {}`)
	u.shell("asplanned run -- $CLI apply -auto-approve; asplanned run -- $CLI plan -detailed-exitcode; rm asplanned.hcl")
}

func (u user) adoptsChecksAndLeaves() {
	u.t.Helper()
	if version := u.shell("asplanned --version"); !strings.Contains(version, release.Version) {
		u.t.Errorf("the version is %q", version)
	}
	u.shell("terraform-provider-asplanned install; asplanned adopt --write")
	u.converges()

	checked := u.shell(`asplanned check "$1" --apply --resource time_static --seed 1 --scenarios 60 --format json`, release.Address)
	if !strings.Contains(checked, `"status": "passed"`) {
		u.t.Errorf("the check did not pass:\n%s", checked)
	}

	u.shell("asplanned adopt --undo --write")
	if restored := clitest.ReadFile(u.t, filepath.Join(u.Dir, "main.tf")); restored != neverConverging {
		u.t.Errorf("main.tf is now:\n%s", restored)
	}
	u.Run("init")
	u.Apply()
	u.hasLeft()
}

// A distribution is what `make dist` made of a clone, for this platform.
type distribution struct {
	// dir holds the archives, and programs the unpacked programs.
	dir, programs string
}

const platform = runtime.GOOS + "_" + runtime.GOARCH

const (
	programsArchive = "asplanned_" + release.Version + "_" + platform + ".tar.gz"
	// prefix starts the name of every other file of a release.
	prefix = "terraform-provider-asplanned_" + release.Version + "_"
)

func makeDist(t *testing.T, checkout string) distribution {
	t.Helper()
	clitest.Tool(t, tools.GoReleaser)
	buildScript(t, checkout, "make dist TARGETS=$1", platform)
	d := distribution{dir: filepath.Join(checkout, "dist"), programs: t.TempDir()}
	buildScript(t, d.programs, `tar xzf "$1"; ls README.md CHANGELOG.md SECURITY.md docs/adopting.md examples/never-empty/main.tf completions/asplanned.zsh`,
		filepath.Join(d.dir, programsArchive))
	return d
}

// The other ways to install are in package_release_test.go.
func TestTheArchiveRoutesInstallsAdoptsAndChecks(t *testing.T) {
	clitest.SkipIfShort(t)
	t.Parallel()
	dist := makeDist(t, clone(t, commitWorkingTree(t)))
	u := newStuckUser(t, dist.programs)
	u.routes()
	u.adoptsChecksAndLeaves()
	installed := filepath.Join(u.Home, ".terraform.d", "plugins", release.Address, release.Version)
	for _, file := range []string{
		filepath.Join(dist.programs, release.NoticesName), filepath.Join(dist.dir, prefix+release.NoticesName), filepath.Join(installed, release.NoticesName),
	} {
		if clitest.ReadFile(t, file) != release.Notices {
			t.Errorf("%s is not the licence notices", file)
		}
	}
}
