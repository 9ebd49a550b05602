package atomicfile_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"terraform.local/asplanned/internal/files/atomicfile"
)

func TestReadersNeverSeeAPartOrAMixOfConcurrentWrites(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	const size = 1 << 18
	var writers sync.WaitGroup
	for writer := range byte(4) {
		writers.Go(func() {
			for range 5 {
				if err := atomicfile.Write(path, bytes.Repeat([]byte{writer}, size), 0o640); err != nil {
					t.Error(err)
				}
				if got, err := os.ReadFile(path); err != nil || len(got) != size || bytes.Count(got, got[:1]) != size {
					t.Errorf("read %d bytes that are not of one write: %v", len(got), err)
				}
			}
		})
	}
	writers.Wait()
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o640 {
		t.Errorf("the file is %v, %v", info, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAFailedWriteLeavesNothingBehind(t *testing.T) {
	staging := t.TempDir()
	if err := atomicfile.WriteVia(staging, filepath.Join(t.TempDir(), "absent", "file"), []byte("new"), 0o644); err == nil {
		t.Error("wrote into a folder that does not exist")
	}
	if entries, _ := os.ReadDir(staging); len(entries) != 0 {
		t.Errorf("the staging folder holds %v", entries)
	}
}

func TestStagedContentAppearsOnlyAtCommit(t *testing.T) {
	dir := t.TempDir()
	staged := atomicfile.Staged{Path: filepath.Join(dir, "file"), Temporary: filepath.Join(dir, ".file")}
	for _, content := range []string{"left by a killed run", "new"} {
		if err := staged.Write([]byte(content), 0o400); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := os.Stat(staged.Path); err == nil {
		t.Error("the file exists before Commit")
	}
	if err := staged.Commit(); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(staged.Path); string(got) != "new" {
		t.Errorf("the file holds %q", got)
	}
}
