package search

import (
	"testing"
	"time"
)

func TestOnARealTargetAWorkerJoinsOnlyWhileAllOthersAreHeldUp(t *testing.T) {
	now, waiting, other := time.Now(), &job{}, &job{}
	w := &workers{playing: []*job{waiting, other, nil}, width: 2}
	waiting.lastPhase.Store(new(now.Add(-2 * heldUpAfter)))
	if w.hasRoom(now) {
		t.Error("it joined a worker whose provider was still starting")
	}
	other.lastPhase.Store(&now)
	if w.hasRoom(now) {
		t.Error("it joined a worker that had just begun a phase")
	}
	if !w.hasRoom(now.Add(heldUpAfter)) {
		t.Error("it did not join two that were held up")
	}
}
