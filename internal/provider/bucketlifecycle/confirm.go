package bucketlifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform.local/asplanned/internal/provider/awsconn"
)

const (
	// staleWindow outlasts the time in which S3 mixes old answers with new ones.
	// staleWindowReads take as long, whatever the clock says.
	staleWindow      = 40 * time.Second
	staleWindowReads = 26
	// fewReads rule out a single stray answer.
	fewReads = 3
	// graceTimeout bounds the reads that settle whether a write is unsafe. They go on
	// through a timeout or an interrupt.
	graceTimeout = staleWindow + 30*time.Second
)

var errUnreadable = errors.New("the rules could not be read back, so the store may have dropped their filters")

// A readBack follows the reads after one write.
type readBack struct {
	client client
	wanted lifecycle
	// private is the private state of the write.
	private privateState
	now     func() time.Time

	writtenAt time.Time
	pauses    int
	same      streak

	// What the last read showed.
	live    answer
	found   difference
	outcome writeOutcome
}

// write replaces before with wanted, and returns once a read shows that. m is the
// private state of this write. changed is true if the server may hold the new
// rules, whatever the error.
func (c client) write(ctx context.Context, wanted lifecycle, before answer, m privateState, now func() time.Time) (dropped fieldSet, changed bool, err error) {
	err = c.put(ctx, wanted.toAPI(), wanted.minimumSize)
	if err != nil && !awsconn.MayHaveArrived(err) {
		return nil, false, err
	}
	r := &readBack{client: c, wanted: wanted, private: m, now: now, writtenAt: now()}
	wasAnswered := err == nil
	if wasAnswered {
		err = r.confirm(ctx)
	} else {
		err = errors.Join(r.lookForUnsafe(ctx, before), err)
	}
	if err != nil && !errors.Is(err, errUnreadable) && r.mayBeUnsafe(before) {
		// Rules that may delete the wrong objects cannot stay, nor may a correct write be undone.
		switch readErr := r.outlastStaleReads(ctx); {
		case readErr != nil:
			err = readErr
		case r.mayBeUnsafe(before):
			r.outcome, err = unsafe, nil
		case r.outcome != unconfirmed:
			err = nil
		}
	}
	switch {
	case errors.Is(err, errUnreadable):
		changed, err = c.undo(ctx, before, err)
		return nil, changed, err
	case err == nil && r.outcome == unsafe:
		changed, err = c.undo(ctx, before, fmt.Errorf("the store dropped %s, so the rules would act on objects "+
			"that you meant to spare. Use only what this store supports", r.found.widening))
		return nil, changed, err
	case err == nil, errors.Is(err, context.DeadlineExceeded) && r.outcome == lossy && r.same.length >= fewReads:
		return r.found.missing, true, nil
	case !wasAnswered:
		return nil, true, err
	}
	return nil, true, fmt.Errorf("the rules were written, but %s: %w\n\nTo see what the bucket has now, run:\n  %s",
		r.describe(), err, c.command("get-bucket-lifecycle-configuration"))
}

// read fails only with errUnreadable, once reads have failed for persistTimeout.
func (r *readBack) read(ctx context.Context) error {
	var live answer
	if err := persist(ctx, func(ctx context.Context) (err error) {
		live, err = r.client.read(ctx)
		return err
	}); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	r.live, r.found = live, compare(r.wanted, live.lifecycle)
	r.outcome = r.private.classify(live, r.found)
	r.same.add(live)
	return nil
}

func (r *readBack) pause(ctx context.Context) error {
	r.pauses++
	return awsconn.Pause(ctx, r.pauses)
}

func (r *readBack) isWindowOver() bool {
	return r.pauses >= staleWindowReads || r.now().Sub(r.writtenAt) >= staleWindow
}

// mayBeUnsafe reports whether the last answer could be this write less a limit. One
// that differs in more than dropped fields is not of this write.
func (r *readBack) mayBeUnsafe(before answer) bool {
	return len(r.found.widening) > 0 && len(r.found.altered) == 0 && r.live.digest() != before.digest()
}

// confirm reads until an answer shows the write, whole or with fields dropped. What
// looks dropped may be earlier rules that we never saw, so it must be repeated. If
// the write would be undone for it, it must also outlast staleWindow.
func (r *readBack) confirm(ctx context.Context) error {
	for {
		if err := r.read(ctx); err != nil {
			return err
		}
		switch needsOnlyRepeats := r.outcome == lossy || r.isWindowOver(); {
		case r.outcome == unconfirmed:
		case r.outcome == confirmed, r.live.neverStale, needsOnlyRepeats && r.same.length >= sureReads:
			return nil
		case needsOnlyRepeats && r.same.length > 2*fewReads:
			continue
		}
		if err := r.pause(ctx); err != nil {
			return err
		}
	}
}

// lookForUnsafe reads after a write that got no reply, and so may never show.
func (r *readBack) lookForUnsafe(ctx context.Context, before answer) error {
	for range sureReads {
		if err := r.read(ctx); err != nil || r.outcome == confirmed || r.mayBeUnsafe(before) {
			return err
		}
	}
	return nil
}

// outlastStaleReads goes on reading after confirm was cut short, until an answer shows
// the whole write or can no longer be stale.
func (r *readBack) outlastStaleReads(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), graceTimeout)
	defer cancel()
	for {
		if err := r.read(ctx); err != nil {
			return err
		}
		if r.outcome == confirmed || (r.isWindowOver() && r.same.length >= sureReads) {
			return nil
		}
		if r.isWindowOver() && r.same.length > 1 {
			continue
		}
		if r.pause(ctx) != nil {
			return fmt.Errorf("%w: %w", errUnreadable, errUnsettled)
		}
	}
}

func (r *readBack) describe() string {
	switch {
	case len(r.live.rules) == 0:
		return "reads still find none; allow more time in the timeouts block"
	case r.private.isOld(r.live.lifecycle) && len(r.found.altered) == 0:
		return fmt.Sprintf("reads still show the earlier rules; allow more time in the timeouts block, or remove what the store may not support (%s)",
			r.found.absent())
	case r.private.isOld(r.live.lifecycle):
		return "reads still show the earlier rules; allow more time in the timeouts block"
	case len(r.found.altered) == 0:
		return "reads lack " + r.found.absent().String()
	}
	return fmt.Sprintf("reads differ in %s; check that nothing else manages this bucket's rules", r.found.altered)
}
