package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
