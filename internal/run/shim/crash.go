package shim

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// watchForCrash makes a call, and records a process that ends during it. The error
// stays as it is, so the CLI prints what it would have.
func (c *child) watchForCrash(ctx context.Context, method protocol.Method, resourceType string, call func(*plugin.Process) error) error {
	process, err := c.process()
	if err != nil {
		return err
	}
	wasRunning := !process.ExitsWithin(0)
	err = call(process)
	code := status.Code(err)
	connectionLost := code == codes.Unavailable || code == codes.Canceled || code == codes.Internal
	// Waiting also lets the panic's text reach the CLI before the error does.
	if !wasRunning || !connectionLost || ctx.Err() != nil || !process.ExitsWithin(2*time.Second) {
		return err
	}
	c.of.recorder.add(record.Call{Method: method, ResourceType: resourceType, Crashed: true})
	return err
}
