// Package engine does what Terraform does with a provider, for one scenario at a
// time, and checks each reply against the contract.
package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Provider is one running and configured provider. Its calls are those of
// *client.Provider, and fail in the same ways.
type Provider interface {
	Validate(ctx context.Context, r *schema.Resource, config cty.Value) error
	Upgrade(ctx context.Context, r *schema.Resource, version int64, state []byte) (cty.Value, error)
	Read(ctx context.Context, r *schema.Resource, current client.Object) (client.Object, error)
	Plan(ctx context.Context, r *schema.Resource, prior client.Object, proposed, config cty.Value) (client.Change, error)
	Apply(ctx context.Context, r *schema.Resource, prior cty.Value, planned client.Object, config cty.Value, extra time.Duration) (client.Change, error)
	Import(ctx context.Context, r *schema.Resource, id string, identity []byte) (client.Object, error)
	IdentityVersion(ctx context.Context, r *schema.Resource) (version int64, has bool, err error)
	UpgradeIdentity(ctx context.Context, r *schema.Resource, version int64, identity []byte) ([]byte, error)

	SetClock(ahead time.Duration) error
	Running() bool
	Calls() int
	Close()
}

// Config is what an engine needs. It does not change afterwards.
type Config struct {
	// Start starts and configures a provider.
	Start   func(context.Context) (Provider, error)
	Catalog *protocol.Catalog
	// Journal receives every create. Without one, the engine only plans.
	Journal *journal.Journal
	// Old is the engine for the version that is upgraded from. It may be nil.
	Old *Engine
	// CleanUpTime is how long a delete may go on after an interrupt.
	CleanUpTime time.Duration
	// Reset, unless it is nil, is called before each scenario.
	Reset func(context.Context) error
	// Seen is nil unless the target is real. A create that fails without an object is then taken at its word.
	Seen *Seen
	// Redact removes the run's secrets, and some further ones, from a text for the journal.
	Redact func(text string, secrets []string) string
}

// An Engine owns one provider process, so a crash always belongs to the scenario
// being played. It starts another when that one has ended. It serves one goroutine
// at a time.
type Engine struct {
	config   Config
	provider Provider
	// schemas caches what an engine for an old version has decoded.
	schemas map[string]*schema.Resource
	// onPhase is that of the request that is being played.
	onPhase func()
}

// New returns an engine, which starts its provider when it first needs it.
func New(config Config) *Engine {
	return &Engine{config: config, schemas: map[string]*schema.Resource{}}
}

// Old returns the engine for the version that is upgraded from, or nil.
func (e *Engine) Old() *Engine { return e.config.Old }

// Connect starts the provider, unless it is running.
func (e *Engine) Connect(ctx context.Context) error { return e.connect(ctx, 0) }

// connect also puts the provider's clock ahead of the real one.
func (e *Engine) connect(ctx context.Context, clock time.Duration) error {
	if e.provider == nil || !e.provider.Running() {
		e.disconnect()
		provider, err := e.config.Start(ctx)
		if err != nil {
			return &ConnectError{err}
		}
		e.provider = provider
	}
	if e.onPhase != nil {
		e.onPhase()
	}
	return e.provider.SetClock(clock)
}

// A ConnectError means that the provider could not be started or configured. It does
// not unwrap, so that its cause is never mistaken for the outcome of a scenario.
type ConnectError struct{ Cause error }

func (e *ConnectError) Error() string { return e.Cause.Error() }

// Close ends the provider, in both versions.
func (e *Engine) Close() {
	e.disconnect()
	if e.config.Old != nil {
		e.config.Old.Close()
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

func (e *Engine) restartAfterManyCalls() {
	if e.provider != nil && e.provider.Calls() >= callsPerProcess {
		e.disconnect()
	}
	if e.config.Old != nil {
		e.config.Old.restartAfterManyCalls()
	}
}

// A Request is a scenario, and how to play it.
type Request struct {
	Resource *schema.Resource
	Scenario scenario.Scenario
	// ImportID makes the import ID from a state. If it is nil, the import uses the
	// object's identity or its id.
	ImportID func(state cty.Value) (string, error)
	// Deadline is the time after which no further call begins, but for those that clean up. Zero is none.
	Deadline time.Time
	// PauseBetweenCreates lets a second pass between the two fresh creates of the
	// history rule, so that a timestamp in seconds differs between them.
	PauseBetweenCreates bool
	// OnPhase, unless it is nil, is called before each plan, apply and destroy, once the provider is running.
	OnPhase func()

	// suffix is that of the fresh names, once Scenario has them.
	suffix scenario.Suffix
}

// Play runs a scenario and destroys what it made, even if ctx ends. An error means
// that no scenario can be played any more.
func (e *Engine) Play(ctx context.Context, request Request) (trace.Outcome, error) {
	ctx, stop := client.WithCallDeadline(ctx, request.Deadline)
	defer stop()
	e.onPhase = request.OnPhase
	e.restartAfterManyCalls()
	if e.config.Reset != nil {
		if err := e.config.Reset(ctx); err != nil {
			return trace.Outcome{}, err
		}
	}
	request.Scenario, request.suffix = request.Scenario.UnderFreshNames()
	p, err := e.createAndDestroy(ctx, request)
	if err == nil && request.Scenario.History {
		err = recovering(func() error { return p.judgeHistory(ctx, request) })
	}
	if p.importKey != nil && len(p.outcome.Violations) > 0 {
		p.outcome.ImportedBy = p.importKey()
	}
	if len(p.outcome.Violations) > 0 || p.outcome.Rejection != nil {
		p.outcome.Secrets = append(p.outcome.Secrets, p.secrets()...)
	}
	restorePlainNames(&p.outcome, request.suffix)
	return p.outcome, err
}

// createAndDestroy takes one object through a scenario's steps, and destroys it.
func (e *Engine) createAndDestroy(ctx context.Context, request Request) (*play, error) {
	s := request.Scenario
	p := &play{
		engine: e, resource: request.Resource, importID: request.ImportID, suffix: request.suffix,
		restartEachPhase: s.RestartEachPhase, lifecycle: s.Lifecycle, began: time.Now(),
	}
	err := p.recordError(ctx, recovering(func() error { return p.steps(ctx, s, request.Deadline) }))
	if err == nil && p.failedAction != "" && p.entry.State != nil && !s.CreateBeforeDestroy && ctx.Err() == nil {
		err = p.recordError(ctx, recovering(func() error { return p.judgeRecovery(ctx) }))
	}
	finished := p.outcome.Accepted == len(s.Steps) && !p.failed() && ctx.Err() == nil
	err = errors.Join(err, p.cleanUp(ctx, finished))
	if p.deposed.State != nil {
		p.entry = p.deposed
		err = errors.Join(err, p.cleanUp(ctx, false))
	}
	err = errors.Join(err, recovering(func() error { return p.removeOrphan(ctx) }))
	p.completed = finished && !p.failed() && err == nil
	p.outcome.Lifecycle = p.completed && p.updated
	return p, err
}

// recovering turns a panic into an error. cty panics on values that it does not
// expect, and the object must still be deleted.
func recovering(work func() error) (err error) {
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
	p := &play{engine: e, resource: resource, entry: entry}
	if err := p.cleanUp(ctx, false); err != nil || !p.outcome.LeftBehind || e.config.Old == nil {
		return err
	}
	// The state may be one that only the old version can open.
	if old, err := e.config.Old.schemaOf(resource.Name); err == nil && old.Version == entry.State.SchemaVersion {
		return e.config.Old.Delete(ctx, old, entry)
	}
	return nil
}

// CreatePrerequisite creates an object for others to use, and returns its state. It stays in
// the journal as a prerequisite, as does whatever a failed create has made. The
// error may quote the provider, and secrets lists the sensitive values that it could hold.
func (e *Engine) CreatePrerequisite(ctx context.Context, resource *schema.Resource, config scenario.Value) (state cty.Value, secrets []string, err error) {
	p := &play{engine: e, resource: resource}
	p.begin(trace.Apply)
	if err = p.decode(config); err == nil {
		err = p.recordError(ctx, p.apply(ctx, p.config.final))
	}
	if p.entry.State != nil {
		p.entry.Prerequisite = true
		err = errors.Join(err, e.config.Journal.Record(&p.entry))
	}
	switch {
	case err != nil:
	case p.outcome.Rejection != nil:
		err = errors.New(p.outcome.Rejection.Diagnostics[0].String())
	case p.outcome.HasError():
		err = errors.New(p.outcome.Violations[len(p.outcome.Violations)-1].Summary)
	case p.failed():
		err = context.Cause(ctx)
	default:
		state, err = ctyjson.Unmarshal(p.entry.State.Attributes, resource.Type)
	}
	return state, p.secrets(), err
}
