package kube

import (
	"context"
	"sync"
)

// A cache fetches the value of each key once, however many callers ask at the
// same time. A failure is shared by those who waited for it, and then forgotten.
type cache[T any] struct {
	mu      sync.Mutex
	fetches map[string]*fetch[T]
}

type fetch[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func (c *cache[T]) get(ctx context.Context, key string, load func(context.Context) (T, error)) (T, error) {
	c.mu.Lock()
	f, ok := c.fetches[key]
	if !ok {
		f = &fetch[T]{done: make(chan struct{})}
		if c.fetches == nil {
			c.fetches = map[string]*fetch[T]{}
		}
		c.fetches[key] = f
		// The first caller's deadline must not fail the others.
		go func() {
			defer close(f.done)
			if f.value, f.err = load(context.WithoutCancel(ctx)); f.err != nil {
				c.forget(key)
			}
		}()
	}
	c.mu.Unlock()
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

func (c *cache[T]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.fetches, key)
}
