package layer

import (
	"slices"
	"sync"
)

// A queue holds, in memory only, what one call leaves for the call that follows it.
// A CLI makes that call at once or never, so the oldest entries can be dropped.
type queue[T any] struct {
	mu      sync.Mutex
	entries []T
	dropped bool
}

// queueLength is far above the number of resources that a CLI works on at once.
const queueLength = 512

func (q *queue[T]) add(entry T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.entries) == queueLength {
		q.entries, q.dropped = slices.Delete(q.entries, 0, 1), true
	}
	q.entries = append(q.entries, entry)
}

// take removes the newest entry that passes the first test which any entry passes.
func (q *queue[T]) take(tests ...func(T) bool) (entry T, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, test := range tests {
		for i, entry := range slices.Backward(q.entries) {
			if test(entry) {
				q.entries = slices.Delete(q.entries, i, i+1)
				return entry, true
			}
		}
	}
	return entry, false
}

func (q *queue[T]) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.entries) == 0
}

func (q *queue[T]) hasDropped() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.dropped
}
