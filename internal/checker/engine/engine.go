// Package engine plays Terraform's part for one scenario at a time, and holds
// each reply against the contract.
package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/protocol"
	"terraform.local/asplanned/internal/schema"
)

// An Engine owns one provider process, so a crash always belongs to the scenario
// being played. It starts another when that one has ended.
type Engine struct {
	Launch  client.Launch
	Catalog *protocol.Catalog
	// Config is the provider's configuration.
	Config cty.Value
	// Journal receives every create. Without one, the engine only plans.
	Journal *journal.Journal
	// Old plays on the version that is upgraded from. It may be nil.
	Old *Engine
	// ImportIDs holds, by type, what makes the import ID from a state.
	ImportIDs map[string]func(state cty.Value) (string, error)
	// PauseBetweenCreates lets the clock tick between two fresh creates.
	PauseBetweenCreates bool

	provider *client.Provider
	// clock is how far the provider's clock is to be ahead.
	clock time.Duration
	// schemas keeps what an engine for an old version has decoded.
	schemas map[string]*schema.Resource
}

// Connect starts and configures the provider, unless it is running.
func (e *Engine) Connect(ctx context.Context) error {
	if e.provider != nil && e.provider.Running() {
		return e.provider.SetClock(e.clock)
	}
	e.disconnect()
	provider, err := client.Start(ctx, e.Launch, e.Catalog)
	if err != nil {
		return &ConnectError{err}
	}
	return e.Attach(ctx, provider)
}

// Attach configures a provider that has just been started, and takes it over.
func (e *Engine) Attach(ctx context.Context, provider *client.Provider) error {
	if err := provider.Configure(ctx, e.Config); err != nil {
		provider.Close()
		return &ConnectError{fmt.Errorf("configuring the provider: %w", err)}
	}
	e.provider = provider
	return provider.SetClock(e.clock)
}

// A ConnectError means that there is no provider to play on. It does not unwrap,
// so that its cause is never taken for the answer to a scenario.
type ConnectError struct{ Cause error }

func (e *ConnectError) Error() string { return e.Cause.Error() }

// Close ends the provider, in both versions.
func (e *Engine) Close() {
	if e.disconnect(); e.Old != nil {
		e.Old.Close()
	}
}

func (e *Engine) disconnect() {
	if e.provider != nil {
		e.provider.Close()
		e.provider = nil
	}
}

// callsPerProcess bounds a run's memory. A provider is built to serve one command,
// and the plugin framework keeps the context of every call until it exits.
const callsPerProcess = 2000

func (e *Engine) retireIfWorn() {
	if e.provider != nil && e.provider.Calls() >= callsPerProcess {
		e.disconnect()
	}
	if e.Old != nil {
		e.Old.retireIfWorn()
	}
}

// Play runs a scenario and destroys what it made, even if ctx ends. It begins no
// further step after until, unless that is zero. An error means that no scenario
// can be played any more.
func (e *Engine) Play(ctx context.Context, resource *schema.Resource, s scenario.Scenario, until time.Time) (trace.Outcome, error) {
	e.retireIfWorn()
	p, err := e.live(ctx, resource, s, until)
	if err == nil && s.History {
		err = guarded(func() error { return p.judgeHistory(ctx, s, until) })
	}
	if p.importKey != nil && len(p.Violations) > 0 {
		p.ImportedBy = p.importKey()
	}
	if len(p.Violations) > 0 || p.Rejection != nil {
		for _, value := range p.seen {
			p.Secrets = append(p.Secrets, resource.Shape().Secrets(value)...)
		}
	}
	return p.Outcome, err
}

// live takes one object through a scenario's steps, and destroys it.
func (e *Engine) live(ctx context.Context, resource *schema.Resource, s scenario.Scenario, until time.Time) (*play, error) {
	p := &play{Engine: e, resource: resource, unhurried: s.RestartEachPhase, began: time.Now()}
	err := p.settle(ctx, guarded(func() error { return p.steps(ctx, s, until) }))
	finished := p.Accepted == len(s.Steps) && !p.failed() && ctx.Err() == nil
	err = errors.Join(err, p.cleanUp(ctx, finished))
	e.clock = 0
	p.ranThrough = finished && !p.failed() && err == nil
	p.Lifecycle = p.ranThrough && p.updated
	return p, err
}

// guarded turns a panic into an error. cty panics on values that it does not
// expect, and the object must still be deleted.
func guarded(work func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("a bug in asplanned, please report it: %v\n%s", reason, debug.Stack())
		}
	}()
	return work()
}

// Delete destroys an object from a journal. If the provider fails to, the entry
// stays open.
func (e *Engine) Delete(ctx context.Context, resource *schema.Resource, entry journal.Entry) error {
	p := &play{Engine: e, resource: resource, entry: entry}
	if err := p.cleanUp(ctx, false); err != nil || !p.LeftBehind || e.Old == nil {
		return err
	}
	// The state may be one that only the old version can open.
	if old := e.Old.schemaOf(resource.Name); old != nil && old.Version == entry.State.SchemaVersion {
		return e.Old.Delete(ctx, old, entry)
	}
	return nil
}
