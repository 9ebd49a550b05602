package times

import "time"

// A window is the time between two rotations. It includes its start and not its end.
type window struct {
	start, end time.Time
}

// startsAfterDeadline reports that the window began at or after its deadline, so no rotation
// will ever end it. Only a fixed deadline gives such a window.
func (w window) startsAfterDeadline() bool { return !w.start.Before(w.end) }

// A schedule divides the time from an anchor onwards into windows.
type schedule interface {
	// window returns the window that holds t, or the first if t precedes the anchor.
	window(anchor, t time.Time) window
}

// A period repeats for ever.
type period struct {
	unit  unit
	count int64
}

// window counts every boundary from the anchor, so neither a late apply nor a
// short month shifts the ones that follow.
func (p period) window(anchor, t time.Time) window {
	n := max(0, p.unit.roughlyBetween(anchor, t)/p.count)
	for n > 0 && p.boundary(anchor, n).After(t) {
		n--
	}
	return window{p.boundary(anchor, n), p.boundary(anchor, n+1)}
}

func (p period) boundary(anchor time.Time, n int64) time.Time { return p.unit.add(anchor, n*p.count) }

// A fixedDeadline has one boundary: the window before it ends in a rotation, and
// the one after it never ends.
type fixedDeadline struct {
	at time.Time
}

func (d fixedDeadline) window(anchor, t time.Time) window {
	if t.Before(d.at) || anchor.After(d.at) {
		return window{anchor, d.at}
	}
	return window{d.at, d.at}
}
