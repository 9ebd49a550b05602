package awsconn

import (
	"context"
	"sync"
	"time"
)

// backoff is 50 ms after the first attempt, and doubles up to limit.
func backoff(attempt int, limit time.Duration) time.Duration {
	return min(25*time.Millisecond<<min(attempt, 20), limit)
}

// Pause waits before asking again, for longer the more attempts were made: 50 ms
// after the first, 2 s at most. It fails as soon as ctx ends.
func Pause(ctx context.Context, attempts int) error {
	timer := time.NewTimer(backoff(attempts, 2*time.Second))
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timer.C:
		return nil
	}
}

// A Turnstile admits one caller at a time for each key. Unlike a mutex, it lets
// a waiting caller give up.
type Turnstile struct {
	gates sync.Map // key → chan struct{}
}

// Enter waits for the caller's turn, which lasts until it calls leave.
func (t *Turnstile) Enter(ctx context.Context, key string) (leave func(), err error) {
	stored, _ := t.gates.LoadOrStore(key, make(chan struct{}, 1))
	gate := stored.(chan struct{})
	select {
	case gate <- struct{}{}:
		return func() { <-gate }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
