package manifest

import (
	"context"
	"sync"
	"time"

	"terraform.local/asplanned/internal/provider/kube"
)

// handoverGrace is how long a create that finds its object waits for a delete of
// that object to begin.
const handoverGrace = 5 * time.Second

// handovers is what this run does to each object. When a resource gets another
// address without a moved block, Terraform destroys one instance and creates
// another, in any order, and tells the provider nothing of their sharing an object.
type handovers struct {
	mu       sync.Mutex
	byObject map[kube.Ref]*handover
}

type handover struct {
	handoverFacts
	deleteBegun, deleteEnded chan struct{}
}

type handoverFacts struct {
	inState, createPlanned, destroyPlanned bool
	deleting, createFailed                 bool
}

// reset forgets an earlier run, which a provider that is attached for debugging outlives.
func (h *handovers) reset() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byObject = nil
}

// note changes what is known of an object, and returns a copy.
func (h *handovers) note(ref kube.Ref, change func(*handover)) handover {
	ref.APIVersion = ref.Group() // every version is the same object
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byObject == nil {
		h.byObject = map[kube.Ref]*handover{}
	}
	if h.byObject[ref] == nil {
		h.byObject[ref] = &handover{deleteBegun: make(chan struct{}), deleteEnded: make(chan struct{})}
	}
	change(h.byObject[ref])
	return *h.byObject[ref]
}

func (h *handovers) noteInState(ref kube.Ref) { h.note(ref, func(o *handover) { o.inState = true }) }

func (h *handovers) notePlannedCreate(ref kube.Ref) handoverFacts {
	return h.note(ref, func(o *handover) { o.createPlanned = true }).handoverFacts
}

func (h *handovers) notePlannedDestroy(ref kube.Ref) handoverFacts {
	return h.note(ref, func(o *handover) { o.destroyPlanned = true }).handoverFacts
}

// beginDelete returns the function that ends the delete. It reports false if a
// create of the object has given up on it, so that the object would stay gone.
func (h *handovers) beginDelete(ref kube.Ref) (end func(), ok bool) {
	end = func() {}
	object := h.note(ref, func(o *handover) {
		if !o.createFailed && !o.deleting {
			o.deleting = true
			close(o.deleteBegun)
			end = func() { close(o.deleteEnded) }
		}
	})
	return end, !object.createFailed
}

// awaitDelete reports whether a delete of the object in this run has ended. It
// cannot wait long for one to begin: that may need the slot which this create holds.
func (h *handovers) awaitDelete(ctx context.Context, ref kube.Ref) bool {
	select {
	case <-h.note(ref, func(*handover) {}).deleteBegun:
	case <-time.After(handoverGrace):
	case <-ctx.Done():
	}
	object := h.note(ref, func(o *handover) { o.createFailed = !o.deleting })
	if object.createFailed {
		return false
	}
	select {
	case <-object.deleteEnded:
		return true
	case <-ctx.Done():
		return false
	}
}
