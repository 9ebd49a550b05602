package target

import (
	"slices"
	"sync"

	"terraform.local/asplanned/internal/checker/journal"
)

// An entryList is safe for concurrent use.
type entryList struct {
	mu      sync.Mutex
	entries []journal.Entry
}

func (l *entryList) add(entry journal.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry)
}

// UnverifiedCreates lists the creates on a real target that answered with an error and no
// object, and for whose object there was no way to look.
func (t *Target) UnverifiedCreates() []journal.Entry {
	t.unverified.mu.Lock()
	defer t.unverified.mu.Unlock()
	return slices.Clone(t.unverified.entries)
}
