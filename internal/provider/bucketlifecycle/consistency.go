package bucketlifecycle

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// For about 30 s after anybody's write, S3 answers each read at random with the
// new rules or with earlier ones. No answer says which it is.
const (
	// sureReads is how many equal answers in a row are believed. If half of all reads
	// are stale, that is wrong once in a million times.
	sureReads = 20
	// lagPauses, 9 s in all, is the further wait for an answer that equals what we have
	// just replaced. See awsconn.Pause for the gaps.
	lagPauses = 9
	// maxChanges, about two minutes of pauses, ends the wait for answers that agree.
	maxChanges = 60
)

var errUnsettled = errors.New("the server's answers keep changing: check that nothing else writes this bucket's rules, and try again")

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

// An expectation says which answers need no explanation.
type expectation struct {
	// matches reports whether the bucket holds what the caller takes it to.
	matches func(lifecycle) bool
	// history knows what our own recent writes replaced.
	history privateState
	now     time.Time
	// minReads is how many reads must show nothing else before a match is believed.
	minReads int
}

// A snapshot is what the bucket holds, as far as reads can tell.
type snapshot struct {
	answer
	// seen holds the digest of each answer on the way. Any may come again.
	seen []string
}

// readSettled returns a match if all other answers are explained by our own writes.
// Otherwise it waits until the answers agree.
func (c client) readSettled(ctx context.Context, e expectation) (snapshot, error) {
	var (
		seen               []string
		same               streak
		match              *answer
		isOld, unexplained bool
		changes            int
	)
	for reads := 1; ; reads++ {
		live, err := c.read(ctx)
		if err != nil {
			return snapshot{}, err
		}
		repeats := same.add(live)
		if repeats == 1 {
			seen = append(slices.DeleteFunc(seen, func(digest string) bool { return digest == same.digest }), same.digest)
			isOld = false
			switch {
			case e.matches(live.lifecycle):
				match = &live
			case e.history.mayBeStale(live.lifecycle, e.now):
				isOld = true
			default:
				unexplained = true
			}
		}
		switch {
		case live.neverStale, repeats >= sureReads && !isOld, repeats >= sureReads+lagPauses:
			return snapshot{live, seen}, nil
		case match != nil && !unexplained && reads >= e.minReads:
			return snapshot{*match, seen}, nil
		case repeats >= sureReads:
			err = awsconn.Pause(ctx, repeats-sureReads+1)
		case changes == maxChanges:
			err = errUnsettled
		case repeats == 1 && reads > 1 && (unexplained || reads > sureReads):
			changes++
			err = awsconn.Pause(ctx, changes)
		}
		if err != nil {
			return snapshot{}, err
		}
	}
}

// expectState expects the rules of a state, or any rules if it was just imported.
// It asks for sureReads, since a write would delete a rule that stale reads hide.
func expectState(state tfvalue.Value, m privateState, now time.Time) expectation {
	imported := len(state.Get("rule").Items()) == 0
	return expectation{history: m, now: now, minReads: sureReads, matches: func(live lifecycle) bool {
		_, drifted := refreshed(state, live, m)
		return len(live.rules) > 0 && (imported || !drifted)
	}}
}

// refresh reads the rules of a state. One answer that agrees with it is enough,
// unless a failed write may have left the state behind the server.
func (c client) refresh(ctx context.Context, state tfvalue.Value, m privateState, now time.Time) (snapshot, error) {
	e := expectState(state, m, now)
	if !m.failedRecently(now) {
		e.minReads = 1
	}
	return c.readSettled(ctx, e)
}
