package client

import (
	"context"
	"time"
)

type deadlineKey struct{}

// WithCallDeadline returns a context that ends when a call is about to begin after the
// deadline. Unlike with context.WithDeadline, a call that is under way runs to its end, so
// no create loses its answer. A zero deadline is none.
func WithCallDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	return context.WithValue(ctx, deadlineKey{}, func() {
		if !deadline.IsZero() && time.Now().After(deadline) {
			cancel()
		}
	}), cancel
}

func enforceCallDeadline(ctx context.Context) {
	if enforce, ok := ctx.Value(deadlineKey{}).(func()); ok {
		enforce()
	}
}
