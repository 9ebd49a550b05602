package shim

import (
	"slices"
	"testing"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
)

func TestAMendThatStandsAsideIsRecordedWithItsReason(t *testing.T) {
	dir := t.TempDir()
	s := &shim{log: record.NewLog(dir)}
	s.recordOutcome(mend.Outcome{Aside: []mend.Aside{{Mend: &mend.Mend{Type: "a", Path: "x", Where: "f:1"}, Reason: mend.WouldReplace}}})
	want := []record.Entry{{StoodAside: "f:1"}, {Notice: `f:1: mend "a" "x" stood aside, because it would have turned an update into a replacement`}}
	if got, err := record.Read(dir); err != nil || !slices.Equal(got, want) {
		t.Errorf("recorded %+v, with the error %v", got, err)
	}
}
