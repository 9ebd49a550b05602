package shim

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// watchForCrash makes a call, and records a process that ends during it. The error
// stays as it is, so the CLI prints what it would have. No reply is left to carry
// a warning, so the end of the run explains it.
func (c *child) watchForCrash(ctx context.Context, method protocol.Method, resourceType string, call func(*plugin.Process) error) error {
	process := c.process.Load()
	wasRunning := !process.ExitsWithin(0)
	err := call(process)
	code := status.Code(err)
	connectionLost := code == codes.Unavailable || code == codes.Canceled || code == codes.Internal
	// Waiting also lets the panic's text reach the CLI before the error does.
	if !wasRunning || !connectionLost || ctx.Err() != nil || !process.ExitsWithin(2*time.Second) {
		return err
	}
	config := c.of.config
	c.of.log.Add(record.Entry{Diagnosis: &record.Diagnosis{
		Provider: config.serving(resourceType), CLI: record.CLI{Name: config.CLI}, Resource: resourceType,
		Rule: contract.Crash, Cause: record.ProcessEnded, Calls: []record.Call{{Method: method}},
	}})
	if isProbe(ctx) {
		c.restart(ctx, process)
	}
	return err
}

// restart replaces a process that has crashed on a call which the CLI did not make,
// so that the command goes on as it would have without us. If that fails, the CLI's
// next call finds the provider gone.
func (c *child) restart(ctx context.Context, crashed *plugin.Process) {
	process, err := c.of.startProcess(ctx, c.binary)
	if err != nil {
		return
	}
	if _, err := invoke(ctx, process, protocol.GetSchema, nil); err != nil {
		return
	}
	if request := c.configuration.Load(); request != nil {
		if _, err := invoke(ctx, process, protocol.Configure, *request); err != nil {
			return
		}
	}
	c.process.CompareAndSwap(crashed, process)
}
