package bucketlifecycle

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/provider/private"
)

const (
	// propagation is how long a write may take to reach every reader.
	propagation = 5 * time.Minute
	// versionsKept bounds privateState.Replaced.
	versionsKept = 8
)

const privateKey private.Key[privateState] = "asplanned_v1"

// privateState holds what the attributes alone cannot tell.
type privateState struct {
	// WrittenAt is the time of our last write. It is zero for a resource that was
	// adopted or imported and has not been written since.
	WrittenAt time.Time `json:"written_at,omitzero"`
	// Replaced holds the digests of what recent writes replaced.
	Replaced []string `json:"replaced,omitempty"`
	// FailedAt is the time of an update or a delete that failed, but may have taken effect.
	FailedAt time.Time `json:"failed_at,omitzero"`
	// Dropped lists the fields that the store took and did not keep. Plans show their lack, but
	// it is not taken for a stale read, nor for somebody else's change.
	Dropped fieldSet `json:"dropped,omitempty"`
}

func (m privateState) isAdopted() bool { return m.WrittenAt.IsZero() }

// replacing returns the private state of a write, made now, that replaces rules with
// these digests.
func (m privateState) replacing(digests []string, now time.Time) privateState {
	if now.Sub(m.WrittenAt) <= propagation {
		digests = slices.Concat(slices.DeleteFunc(slices.Clone(m.Replaced), func(old string) bool { return slices.Contains(digests, old) }), digests)
	}
	return privateState{WrittenAt: now, Replaced: digests[max(len(digests)-versionsKept, 0):], Dropped: m.Dropped}
}

// stillDropped forgets the fields that the store turns out to hold after all.
func (m privateState) stillDropped(live lifecycle) privateState {
	held := live.settingsByID()
	m.Dropped = m.Dropped.only(func(id, field string) bool {
		if id == noRule {
			return live.minimumSize != variedMinimumSize
		}
		rule, hasRule := held[id]
		_, hasField := rule[field]
		return !hasRule || !hasField && field != wholeRule && !rule.limits(field)
	})
	return m
}

// mayBeStale reports whether an answer could come from a reader that our last
// write has not reached.
func (m privateState) mayBeStale(live lifecycle, now time.Time) bool {
	return now.Sub(m.WrittenAt) <= propagation && m.isOld(live) && !m.failedRecently(now)
}

func (m privateState) failedRecently(now time.Time) bool { return now.Sub(m.FailedAt) <= propagation }

func (m privateState) isOld(live lifecycle) bool {
	return len(live.rules) == 0 || slices.Contains(m.Replaced, live.digest())
}

// A writeOutcome is what one read says about the write before it.
type writeOutcome int

const (
	// unconfirmed answers are old, or somebody else's.
	unconfirmed writeOutcome = iota
	// confirmed answers lack nothing but what the store is known to drop.
	confirmed
	// lossy answers lack fields, so that rules do less than they should.
	lossy
	// unsafe answers lack a limit on what a rule acts on.
	unsafe
)

// classify says what an answer shows that differs by d from what was written. m is the
// private state of that write.
func (m privateState) classify(live answer, d difference) writeOutcome {
	harmless := len(d.widening)+len(d.altered) == 0
	switch {
	case len(live.rules) == 0:
		return unconfirmed
	case harmless && m.isKnownToDrop(d.missing, live):
		return confirmed
	case m.isOld(live.lifecycle) && !live.neverStale:
		return unconfirmed
	case harmless:
		return lossy
	case len(d.widening) > 0:
		return unsafe
	}
	return unconfirmed
}

// isKnownToDrop reports whether the store was already known to drop all these fields.
func (m privateState) isKnownToDrop(missing fieldSet, live answer) bool {
	known := map[string]bool{minimumSizeName: live.minimumSize == ""}
	for _, fields := range m.Dropped {
		for _, field := range fields {
			known[field] = true
		}
	}
	for id, fields := range missing {
		for _, field := range fields {
			if !known[field] || (field == wholeRule && !m.Dropped.has(id, field)) {
				return false
			}
		}
	}
	return true
}
