package client

import (
	"errors"
	"time"
)

// A Clock is the wall clock of a provider's process.
type Clock interface {
	Set(ahead time.Duration) error
	Close() error
}

// SetClock puts the provider's clock ahead of the real one.
func (p *Provider) SetClock(offset time.Duration) error {
	switch {
	case offset == p.offset:
		return nil
	case p.clock == nil:
		return errors.New("the provider's clock can jump only with --time-travel")
	}
	p.offset = offset
	// If the process has just ended, the next call tells why.
	if err := p.clock.Set(offset); err != nil && !p.process.ExitsWithin(time.Second) {
		return err
	}
	return nil
}
