package bucketlifecycle

import (
	"context"
	"fmt"
	"time"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// restoreTimeout bounds the undoing of an unsafe write, which goes on through
// an interrupt.
const restoreTimeout = 30 * time.Second

// A streak counts how many answers in a row have meant the same.
type streak struct {
	digest string
	length int
}

// add returns the length of the streak that ends with live.
func (s *streak) add(live answer) int {
	if digest := live.digest(); digest != s.digest {
		*s = streak{digest: digest}
	}
	s.length++
	return s.length
}

// observe reads the lifecycle that a state describes. One answer that agrees
// with the state is enough; any other must be repeated.
func (c client) observe(ctx context.Context, state tfvalue.Value, m privateState, now time.Time) (answer, error) {
	imported := len(state.Get("rule").Items()) == 0
	var same streak
	return c.readUntil(ctx, func(live answer, reads int) bool {
		if len(live.rules) > 0 {
			if _, drifted := refreshed(state, live.lifecycle, m); imported || !drifted {
				return true
			}
		}
		repeated := same.add(live) >= fewReads
		return reads >= 2*manyReads || (repeated && (reads >= manyReads || live.neverStale || !m.mayBeStale(live.lifecycle, now)))
	})
}

// survey reads a bucket that is about to get its first rules from us, and
// reports whether it has others. Both that and their absence can be stale.
func (c client) survey(ctx context.Context, wanted lifecycle) (live answer, occupied bool, err error) {
	empty := 0
	live, err = c.readUntil(ctx, func(live answer, reads int) bool {
		if occupied = len(live.rules) > 0; !occupied {
			empty++
			return empty == 2
		}
		empty = 0
		occupied = !compare(lifecycle{rules: wanted.rules}, live.lifecycle).isNone()
		// For about three seconds, since a replacement has only just deleted them.
		return !occupied || live.neverStale || reads > 2*fewReads
	})
	return live, occupied, err
}

// write replaces before with wanted, and returns once a read shows that.
// changed is true if the server may hold the new rules, whatever the error.
func (c client) write(ctx context.Context, wanted lifecycle, before answer, m privateState) (dropped fieldSet, changed bool, err error) {
	if err := c.put(ctx, wanted.toAPI(), wanted.minimumSize); err != nil {
		return nil, awsconn.MayHaveArrived(err), err
	}
	var (
		found   difference
		outcome writeOutcome
		same    streak
	)
	live, err := c.readUntil(ctx, func(live answer, _ int) bool {
		found = compare(wanted, live.lifecycle)
		if outcome = m.classify(live, found); outcome == confirmed {
			return true
		}
		return same.add(live) >= fewReads && outcome != unconfirmed
	})
	switch {
	case outcome == unsafe, err != nil && len(found.widening) > 0 && live.digest() != before.digest():
		// Even if the reads were cut short, or may show a still older write: a doubt
		// is reason enough.
		changed, err = c.undo(ctx, before, found.widening)
		return nil, changed, err
	case err != nil && same.length > 0 && ctx.Err() != nil:
		return nil, true, fmt.Errorf("the rules were written, but %s: %w", lastSeen(live, found, m), err)
	case err != nil:
		return nil, true, fmt.Errorf("the rules were written, but could not be read back: %w", err)
	}
	return found.missing, true, nil
}

func lastSeen(live answer, d difference, m privateState) string {
	switch {
	case len(live.rules) == 0:
		return "reads still find none; allow more time in the timeouts block"
	case m.isOld(live.lifecycle) && len(d.altered) == 0:
		return fmt.Sprintf("reads still show the earlier rules; allow more time in the timeouts block, or remove what the store may not support (%s)", d.absent())
	case m.isOld(live.lifecycle):
		return "reads still show the earlier rules; allow more time in the timeouts block"
	case len(d.altered) == 0:
		return "reads lack " + d.absent().String()
	}
	return fmt.Sprintf("reads differ in %s; check that nothing else manages this bucket's rules", d.altered)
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

// remove deletes the rules, and reports whether a read showed them gone.
func (c client) remove(ctx context.Context) (confirmed bool, err error) {
	if err := c.delete(ctx); err != nil {
		return false, err
	}
	live, err := c.readUntil(ctx, func(live answer, reads int) bool { return len(live.rules) == 0 || reads >= 3*manyReads })
	return err == nil && len(live.rules) == 0, nil
}
