package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestAnArchiveIsCheckedUnlessThereIsNoListOfChecksums(t *testing.T) {
	const name = releasePrefix + "linux_amd64.zip"
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	_, err := writer.Create(filepath.Base(Path("", "linux_amd64")))
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	listOf := func(content []byte) func(string) error {
		return func(path string) error {
			return os.WriteFile(path, fmt.Appendf(nil, "%x  %s\r\n", sha256.Sum256(content), name), 0o644)
		}
	}
	for list, c := range map[string]struct {
		create func(path string) error
		want   string
	}{
		"absent":     {func(string) error { return nil }, ""},
		"matching":   {listOf(archive.Bytes()), ""},
		"different":  {listOf(nil), "does not match"},
		"unreadable": {func(path string) error { return os.Mkdir(path, 0o755) }, "cannot check"},
	} {
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(filepath.Join(dir, name), archive.Bytes(), 0o644), c.create(filepath.Join(dir, checksumsName))); err != nil {
			t.Fatal(err)
		}
		_, err := PrepareVendoring(t.TempDir(), []string{"linux_amd64"}, dir)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("the list is %s: got %v, want %q", list, err, c.want)
		}
	}
}

func TestAnUpgradeVendorsEveryPlatformOfTheOldVersion(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	for _, platform := range []Platform{"linux_amd64", "darwin_arm64"} {
		_, err := Place([]byte("program"), filepath.Join(home, ".terraform.d", "plugins"), platform)
		if err := errors.Join(err, os.MkdirAll(filepath.Join(providerDir(vendorDir(dir)), "0.1.0", string(platform)), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := PrepareVendoring(dir, []string{"linux_amd64"}, ""); !strings.Contains(fmt.Sprint(err), "0.1.0 is vendored for darwin_arm64") {
		t.Errorf("with one platform of two: %v", err)
	}
	if _, err := PrepareVendoring(dir, []string{"linux_amd64", "darwin_arm64"}, ""); err != nil {
		t.Errorf("with both: %v", err)
	}
}

// core.fileMode=false is how Git runs on Windows.
func TestTheGitCommandsRecordAnExecuteBitThatGitCannotSee(t *testing.T) {
	clitest.SkipIfShort(t)
	dir := t.TempDir()
	v := Vendoring{mirror: vendorDir(dir), copies: []vendoredCopy{{platform: "linux_amd64", binary: []byte("program")}}}
	if err := errors.Join(v.Write(), os.WriteFile(filepath.Join(dir, ".terraform.lock.hcl"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", "git init -q; git config core.fileMode false; "+strings.Join(v.GitCommands(), "; ")+"; git ls-files --stage")
	cmd.Dir, cmd.Env = dir, cli.Environment(t.TempDir())
	staged, err := cmd.CombinedOutput()
	if err != nil || !regexp.MustCompile(`^100644 .*lock.hcl\n100644 .*NOTICES.txt\n100755 .*linux_amd64.*\n$`).Match(staged) {
		t.Errorf("%v\n%s", err, staged)
	}
}

func TestInstallNamesBothWaysToUseTheProvider(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	source := filepath.Join(t.TempDir(), "provider")
	var out strings.Builder
	if err := errors.Join(os.WriteFile(source, []byte("program"), 0o755), Run(&out, source, t.TempDir())); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "asplanned run -- terraform apply") || !strings.Contains(out.String(), "asplanned adopt --write") {
		t.Error(out.String())
	}
}
