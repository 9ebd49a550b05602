//go:build release

package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestReleasePackages(t *testing.T) {
	clitest.SkipIfShort(t)
	const sums = prefix + "SHA256SUMS"
	origin := commitWorkingTree(t)
	dist := makeDist(t, clone(t, origin))
	second := clone(t, origin)

	t.Run("the checksums cover each file", func(t *testing.T) {
		listed := clitest.ReadFile(t, filepath.Join(dist.dir, sums))
		for _, name := range []string{programsArchive, prefix + platform + ".zip", prefix + "manifest.json", prefix + release.NoticesName} {
			line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(clitest.ReadFile(t, filepath.Join(dist.dir, name)))), name)
			if !strings.Contains(listed, line) {
				t.Errorf("%s lacks %q:\n%s", sums, line, listed)
			}
		}
	})

	t.Run("another clone gives the same bytes", func(t *testing.T) {
		buildScript(t, second, `make dist TARGETS=$1; diff "dist/$2" "$3/$2"`, platform, sums, dist.dir)
	})

	t.Run("from go install", func(t *testing.T) {
		installed := t.TempDir()
		buildScript(t, second, `GOBIN="$1" go install ./cmd/...`, installed)
		must(t, os.RemoveAll(second))
		u := newStuckUser(t, installed)
		u.routes()
		u.adoptsChecksAndLeaves()
	})

	t.Run("a vendored provider needs no install, and its lock file holds for an installed one", func(t *testing.T) {
		u := newStuckUser(t, dist.programs)
		u.shell(`asplanned adopt --write --vendor --from "$1"`, dist.dir)
		u.converges()
		u.shell("rm -r terraform.d .terraform; terraform-provider-asplanned install")
		u.Run("init")
		u.ExpectEmptyPlan()
	})

	t.Run("the zip serves as a packed mirror", func(t *testing.T) {
		u := newStuckUser(t, dist.programs)
		u.shell(`mirror="$HOME/.terraform.d/plugins/$2"; mkdir -p "$mirror"; cp "$1"/terraform-provider-*.zip "$mirror"`, dist.dir, release.Address)
		u.shell("asplanned adopt --write")
		u.converges()
	})
}
