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

func (m *cache[T]) get(ctx context.Context, key string, load func(context.Context) (T, error)) (T, error) {
	m.mu.Lock()
	f, ok := m.fetches[key]
	if !ok {
		f = &fetch[T]{done: make(chan struct{})}
		if m.fetches == nil {
			m.fetches = map[string]*fetch[T]{}
		}
		m.fetches[key] = f
		// The first caller's deadline must not fail the others.
		go func() {
			defer close(f.done)
			if f.value, f.err = load(context.WithoutCancel(ctx)); f.err != nil {
				m.forget(key)
			}
		}()
	}
	m.mu.Unlock()
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

func (m *cache[T]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.fetches, key)
}
