package journal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAJournalOutlivesATornLineAndStaysSmall(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	out := t.TempDir()
	j, err := Create(out, Run{Provider: "p"})
	must(err)
	kept := Entry{Resource: "kept"}
	must(j.Record(&kept))
	for range 300 {
		entry := Entry{Config: strings.Repeat("x", 10_000)}
		must(errors.Join(j.Record(&entry), j.Forget(entry.ID)))
	}
	kept.State = &State{Attributes: []byte(`{"id":"1"}`), Private: []byte("private")}
	must(j.Record(&kept))
	if _, err := Open(j.dir); !errors.Is(err, ErrInUse) {
		t.Errorf("opening a live journal: %v", err)
	}
	_, err = j.log.WriteString(`{"id":1,"go`)
	must(errors.Join(err, j.Close()))
	info, err := os.Stat(filepath.Join(j.dir, logFile))
	must(err)
	if info.Size() > 2*compactAt || info.Mode().Perm() != 0o600 {
		t.Errorf("the log has %d bytes and the mode %s", info.Size(), info.Mode())
	}

	dirs, err := Find(out)
	must(err)
	j, err = Open(dirs[0])
	must(err)
	if entries := j.Entries(); len(entries) != 1 || string(entries[0].State.Private) != "private" || j.Run.Provider != "p" {
		t.Fatalf("read %+v", entries)
	}
	must(errors.Join(j.Forget(kept.ID), j.Close()))
	if left, _ := os.ReadDir(out); len(left) > 0 {
		t.Errorf("an empty journal was left: %v", left)
	}
}

func TestAMissingStateFileIsNotTakenForAnEmptyOne(t *testing.T) {
	j, err := Create(t.TempDir(), Run{})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	entry := Entry{Resource: "a_thing", StateFile: filepath.Join(t.TempDir(), "terraform.tfstate")}
	if err := j.Record(&entry); err != nil {
		t.Fatal(err)
	}
	_, err = j.ExpandStateFile(entry)
	if left := j.Entries(); err != nil || len(left) != 1 || left[0].Deletable() {
		t.Errorf("got %v, and the journal holds %+v", err, left)
	}
}
