// Package timetravel starts a program whose wall clock can be moved.
//
// Go programs ignore libfaketime, since they read the clock through the vDSO, a
// page of kernel code in each process. So the child is traced just until it has
// been loaded, and its private copy of clock_gettime is replaced by one that adds
// an offset. It then runs untraced. The monotonic clock is left alone, so sleeps
// and timeouts last as long as ever.
//
// A program that the child starts in turn, as a wrapper script does, has the real
// clock again.
package timetravel

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"
)

// ErrUnsupported is what Supported and Start return on other platforms.
var ErrUnsupported = errors.New("time travel is unsupported here: it needs Linux on amd64")

// A Clock is the wall clock of one child.
type Clock struct {
	memory   *os.File
	offsetAt int64
}

// Set puts the clock a whole number of seconds ahead of the real one, or behind it.
func (c *Clock) Set(offset time.Duration) error {
	seconds := binary.NativeEndian.AppendUint64(nil, uint64(offset/time.Second))
	if _, err := c.memory.WriteAt(seconds, c.offsetAt); err != nil {
		return fmt.Errorf("moving the provider's clock: %w", err)
	}
	return nil
}

// Close releases the child's memory. The clock stays where it was set.
func (c *Clock) Close() error { return c.memory.Close() }
