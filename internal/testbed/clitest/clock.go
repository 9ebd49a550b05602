package clitest

import (
	"sync"
	"time"
)

// A Clock stands still until a test moves it.
type Clock struct {
	mu  sync.Mutex
	now time.Time
}

// NewClock returns a clock that shows an RFC 3339 timestamp. It panics on a
// malformed one, since the argument is a constant of the test.
func NewClock(timestamp string) *Clock {
	now, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		panic(err)
	}
	return &Clock{now: now}
}

// Now returns the time that the clock shows.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Advance moves the clock.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}
