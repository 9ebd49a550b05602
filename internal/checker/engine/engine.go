// Package engine plays Terraform's part for one scenario at a time, and holds
// each reply against the contract.
package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/schema"
	"terraform.local/asplanned/internal/checker/wire"
)

// An Engine owns one provider process, so a crash always belongs to the scenario
// being played. It starts another when that one has ended.
type Engine struct {
	Launch  wire.Launch
	Catalog *wire.Catalog
	// Config is the provider's configuration.
	Config cty.Value
	// Journal receives every create. Without one, the engine only plans.
	Journal *journal.Journal

	provider *wire.Provider
}

// Connect starts and configures the provider, unless it is running.
func (e *Engine) Connect(ctx context.Context) error {
	if e.provider != nil && e.provider.Running() {
		return nil
	}
	e.Close()
	provider, err := wire.Start(ctx, e.Launch, e.Catalog)
	if err != nil {
		return &ConnectError{err}
	}
	return e.Attach(ctx, provider)
}

// Attach configures a provider that has just been started, and takes it over.
func (e *Engine) Attach(ctx context.Context, provider *wire.Provider) error {
	if err := provider.Configure(ctx, e.Config); err != nil {
		provider.Close()
		return &ConnectError{fmt.Errorf("configuring the provider: %w", err)}
	}
	e.provider = provider
	return nil
}

// A ConnectError means that there is no provider to play on. It does not unwrap,
// so that its cause is never taken for the answer to a scenario.
type ConnectError struct{ Cause error }

func (e *ConnectError) Error() string { return e.Cause.Error() }

// Close ends the provider.
func (e *Engine) Close() {
	if e.provider != nil {
		e.provider.Close()
		e.provider = nil
	}
}

// Play runs a scenario and destroys what it made, even if ctx ends. It begins no
// further step after until, unless that is zero. An error means that no scenario
// can be played any more.
func (e *Engine) Play(ctx context.Context, resource *schema.Resource, s scenario.Scenario, until time.Time) (Outcome, error) {
	p := &play{Engine: e, resource: resource, unhurried: s.Unhurried}
	err := p.settle(ctx, p.steps(ctx, s.Steps, until))
	finished := p.Accepted == len(s.Steps) && !p.failed() && ctx.Err() == nil
	err = errors.Join(err, p.cleanUp(ctx, finished))
	p.Lifecycle = finished && p.updated && !p.failed() && err == nil
	if len(p.Violations) > 0 || p.Rejection != nil {
		for _, value := range p.seen {
			p.Secrets = append(p.Secrets, resource.Shape().Secrets(value)...)
		}
	}
	return p.Outcome, err
}

// Delete destroys an object from a journal. If the provider fails to, the entry
// stays open.
func (e *Engine) Delete(ctx context.Context, resource *schema.Resource, entry journal.Entry) error {
	p := &play{Engine: e, resource: resource, entry: entry}
	return p.cleanUp(ctx, false)
}
