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
	// restoreTimeout bounds the undoing of an unsafe write, which goes on through
	// an interrupt.
	restoreTimeout = 30 * time.Second
)

// A readBack is what the last read after a write showed.
type readBack struct {
	live    answer
	found   difference
	outcome writeOutcome
	// repeats counts how many reads in a row have shown it.
	repeats int
}

// write replaces before with wanted, and returns once a read shows that. m is the
// private state of this write. changed is true if the server may hold the new
// rules, whatever the error.
func (c client) write(ctx context.Context, wanted lifecycle, before answer, m privateState, now func() time.Time) (dropped fieldSet, changed bool, err error) {
	if err := c.put(ctx, wanted.toAPI(), wanted.minimumSize); err != nil {
		return nil, awsconn.MayHaveArrived(err), err
	}
	last, err := c.confirm(ctx, wanted, m, now)
	// If the reads were cut short, rules that may delete the wrong objects cannot stay.
	// But an answer that differs in more than dropped fields is not of this write.
	mayBeUnsafe := err != nil && len(last.found.widening) > 0 && len(last.found.altered) == 0 && last.live.digest() != before.digest()
	switch {
	case mayBeUnsafe, err == nil && last.outcome == unsafe:
		changed, err = c.undo(ctx, before, last.found.widening)
		return nil, changed, err
	case err == nil, errors.Is(err, context.DeadlineExceeded) && last.outcome == lossy && last.repeats >= fewReads:
		return last.found.missing, true, nil
	case last.repeats > 0 && ctx.Err() != nil:
		return nil, true, fmt.Errorf("the rules were written, but %s: %w", last.describe(m), err)
	}
	return nil, true, fmt.Errorf("the rules were written, but could not be read back: %w", err)
}

// confirm reads until an answer shows the write, whole or with fields dropped. What
// looks dropped may be earlier rules that we never saw, so it must be repeated. If
// the write would be undone for it, it must also outlast staleWindow.
func (c client) confirm(ctx context.Context, wanted lifecycle, m privateState, now func() time.Time) (last readBack, err error) {
	var same streak
	writtenAt := now()
	for pauses := 0; ; {
		live, err := c.read(ctx)
		if err != nil {
			return last, err
		}
		found := compare(wanted, live.lifecycle)
		last = readBack{live: live, found: found, outcome: m.classify(live, found), repeats: same.add(live)}
		windowOver := pauses >= staleWindowReads || now().Sub(writtenAt) >= staleWindow
		switch {
		case last.outcome == unconfirmed:
		case last.outcome == confirmed, live.neverStale:
			return last, nil
		case last.repeats >= sureReads && (last.outcome == lossy || windowOver):
			return last, nil
		case last.repeats > 2*fewReads && (last.outcome == lossy || windowOver):
			continue // only the count is still to be reached
		}
		pauses++
		if err := awsconn.Pause(ctx, pauses); err != nil {
			return last, err
		}
	}
}

func (r readBack) describe(m privateState) string {
	switch {
	case len(r.live.rules) == 0:
		return "reads still find none; allow more time in the timeouts block"
	case m.isOld(r.live.lifecycle) && len(r.found.altered) == 0:
		return fmt.Sprintf("reads still show the earlier rules; allow more time in the timeouts block, or remove what the store may not support (%s)",
			r.found.absent())
	case m.isOld(r.live.lifecycle):
		return "reads still show the earlier rules; allow more time in the timeouts block"
	case len(r.found.altered) == 0:
		return "reads lack " + r.found.absent().String()
	}
	return fmt.Sprintf("reads differ in %s; check that nothing else manages this bucket's rules", r.found.altered)
}

func (c client) undo(ctx context.Context, before answer, widening fieldSet) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	cause := fmt.Sprintf("the store dropped %s, so the rules would act on objects that you meant to spare", widening)
	if err := c.restore(ctx, before); err != nil {
		return true, fmt.Errorf("%s. THOSE RULES ARE LIVE, since putting back the earlier ones failed; remove them now: %w", cause, err)
	}
	return false, fmt.Errorf("%s. The bucket's earlier rules were put back. Use only what this store supports", cause)
}

// confirmDeletion reports whether a read shows the rules gone.
func (c client) confirmDeletion(ctx context.Context) bool {
	for reads := 1; ; reads++ {
		live, err := c.read(ctx)
		if err == nil && len(live.rules) == 0 {
			return true
		}
		if err != nil || reads > staleWindowReads || awsconn.Pause(ctx, reads) != nil {
			return false
		}
	}
}
