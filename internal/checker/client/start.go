// Package client is the checker's side of a conversation with a provider: typed
// calls, one at a time, each with a time limit after which the provider is ended.
//
// A call fails with a *Rejection, a *Malformed, a *Hang or a *plugin.Crash, or with
// the cause of its context.
package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A Launch says how to start a provider.
type Launch struct {
	Binary string
	// Dir is the working directory, and Env the whole environment.
	Dir string
	Env []string
	// SocketDir needs a short path.
	SocketDir string
	// StartWithClock starts the command so that its clock can be set. It may be nil.
	StartWithClock func(*exec.Cmd) (Clock, error)
	// Limit is how long one call may take.
	Limit time.Duration
}

// A Process is what runs a provider. *plugin.Process is one.
type Process interface {
	ExitsWithin(time.Duration) bool
	Crash(call string) *plugin.Crash
	Kill()
	Close()
}

// A Connection leads to a running provider.
type Connection struct {
	Conn grpc.ClientConnInterface
	// Protocol is 5 or 6.
	Protocol int
	Process  Process
}

// A Provider is one running provider process, for one caller at a time.
type Provider struct {
	Catalog *protocol.Catalog

	conn     grpc.ClientConnInterface
	protocol int
	process  Process
	limit    time.Duration
	calls    int
	// restarted is set if an earlier process of the same binary has given the catalog.
	restarted bool
	clock     Clock
	offset    time.Duration
}

// startLimit is the time for each of the handshake, the schema and the configuration.
const startLimit = 20 * time.Second

// Start starts a provider and loads its schema. known may be the catalog from an
// earlier process of the same binary, which saves that work.
func Start(ctx context.Context, launch Launch, known *protocol.Catalog) (*Provider, error) {
	how := plugin.Launch{
		Binary:    launch.Binary,
		Dir:       launch.Dir,
		Env:       slices.Concat(tuning(launch.Binary), launch.Env, logsOff),
		SocketDir: launch.SocketDir,
		// Elsewhere the socket is in a private folder. Windows listens on TCP.
		MutualTLS:  runtime.GOOS == "windows",
		Isolated:   true,
		StartLimit: startLimit,
	}
	var clock Clock
	if launch.StartWithClock != nil {
		how.Starter = func(cmd *exec.Cmd) (wait func() error, err error) {
			clock, err = launch.StartWithClock(cmd)
			return cmd.Wait, err
		}
	}
	started, err := plugin.Start(ctx, how)
	if err != nil {
		closeClock(clock)
		return nil, err
	}
	p, err := New(ctx, Connection{Conn: started.Conn, Protocol: started.Protocol, Process: started}, launch.Limit, known)
	if err != nil {
		closeClock(clock)
		return nil, err
	}
	p.clock = clock
	return p, nil
}

// New is Start for a provider that is running already. It takes the process over.
func New(ctx context.Context, to Connection, limit time.Duration, known *protocol.Catalog) (*Provider, error) {
	p := &Provider{Catalog: known, conn: to.Conn, protocol: to.Protocol, process: to.Process, limit: limit,
		restarted: known != nil}
	if err := p.loadSchema(ctx); err != nil {
		p.Close()
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	return p, nil
}

// logsOff keeps the SDKs from writing a trace of every call, which nobody reads
// and which costs as much as the call does.
var logsOff = []string{
	"TF_LOG=", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off",
	"TF_LOG_SDK_HELPER_SCHEMA=off", "TF_LOG_SDK_MUX=off", "TF_LOG_PROVIDER=off",
}

// tuning returns the environment that makes a Go provider fastest at one call at a
// time. It trades memory for less garbage collection, so a large provider gets none.
func tuning(binary string) []string {
	if !IsLarge(binary) {
		return []string{"GOMAXPROCS=1", "GOGC=400", "GOMEMLIMIT=512MiB"}
	}
	return nil
}

// IsLarge reports whether a provider is likely to take seconds over its schema.
func IsLarge(binary string) bool {
	info, err := os.Stat(binary)
	return err != nil || info.Size() >= 100<<20
}

// Running reports whether the process is still there.
func (p *Provider) Running() bool { return !p.process.ExitsWithin(0) }

// Wire returns the connection, and the version of the protocol.
func (p *Provider) Wire() (grpc.ClientConnInterface, int) { return p.conn, p.protocol }

// Calls counts the calls that this process has been given.
func (p *Provider) Calls() int { return p.calls }

// Close ends the process and all that it started.
func (p *Provider) Close() {
	p.process.Kill()
	p.process.Close()
	closeClock(p.clock)
}

func closeClock(clock Clock) {
	if clock != nil {
		_ = clock.Close() // nothing is buffered
	}
}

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
