package search

import (
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/target"
)

func TestOnARealTargetAWorkerJoinsOnlyWhileAllOthersAreHeldUp(t *testing.T) {
	var start time.Time
	w := &workers{
		target: &target.Target{Policy: target.Policy{RealTarget: true}},
		busy:   []bool{true, true, false}, started: []time.Time{start, start.Add(heldUpAfter), {}},
	}
	if w.mayStart(2, start.Add(heldUpAfter)) {
		t.Error("it joined a worker that had just begun")
	}
	if !w.mayStart(2, start.Add(2*heldUpAfter)) {
		t.Error("it did not join two that were held up")
	}
	w.busy[0] = false
	if !w.mayStart(0, start.Add(heldUpAfter)) {
		t.Error("the first worker had to wait")
	}
}
