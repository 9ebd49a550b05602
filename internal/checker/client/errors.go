package client

import (
	"fmt"
	"time"

	"terraform.local/asplanned/internal/wire/protocol"
)

// A Rejection is an ordinary error from a provider that is still running.
type Rejection struct{ Diagnostics []protocol.Diagnostic }

// Reject returns a rejection with one message.
func Reject(summary string) *Rejection { return &Rejection{[]protocol.Diagnostic{{Summary: summary}}} }

func (r *Rejection) Error() string { return r.Diagnostics[0].String() }

// A TransportError is a call whose answer did not arrive, although the provider is still
// running. The call may have had its effect. In all else it counts as a rejection.
type TransportError struct{ Reason string }

func (e *TransportError) Error() string { return e.Reason }

func (e *TransportError) Unwrap() error { return Reject(e.Reason) }

// NotSent is the error of a call whose context had ended before it began. It has had no effect.
type NotSent struct{ Cause error }

func (e *NotSent) Error() string { return e.Cause.Error() }

func (e *NotSent) Unwrap() error { return e.Cause }

// A Malformed reply holds a value that does not fit the schema.
type Malformed struct {
	Call string
	Err  error
}

func (m *Malformed) Error() string {
	return fmt.Sprintf("the reply to %s does not fit the schema: %v", m.Call, m.Err)
}

// A Hang is a call that outlasted its limit. The provider has been ended.
type Hang struct {
	Call  string
	Limit time.Duration
}

func (h *Hang) Error() string {
	return fmt.Sprintf("the provider did not answer %s within %s", h.Call, h.Limit)
}
