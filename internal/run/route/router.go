package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A router stands before one instance of an official provider. A CLI starts one
// for each provider configuration, so each alias has a router and a connection of its own.
type router struct {
	blocks []settings.Route
	locked Locked
	// bridges has an entry for each routed type.
	bridges map[string]func() (*bridge, error)
	// ours starts our provider, and running is set once it has.
	ours    func() (*ourProvider, error)
	running atomic.Pointer[ourProvider]
	// connection is nil until the CLI configures the provider.
	connection atomic.Pointer[connection]
}

type ourProvider struct {
	Provider
	catalog *protocol.Catalog
}

// Handler returns a handler that sends the calls about routed types to our provider,
// and all others to the locked one. It calls startOurs for the first routed call.
func Handler(blocks []settings.Route, locked Locked, startOurs func() (Provider, error)) protocol.Handler {
	r := &router{blocks: blocks, locked: locked, bridges: map[string]func() (*bridge, error){}}
	r.ours = sync.OnceValues(func() (*ourProvider, error) { return r.start(startOurs) })
	for _, name := range family.Types() {
		if Routed(blocks, locked.Address, name) {
			r.bridges[name] = sync.OnceValues(func() (*bridge, error) { return r.newBridge(name) })
		}
	}
	if len(r.bridges) == 0 {
		return locked.Send
	}
	return r.handle
}

func (r *router) start(startOurs func() (Provider, error)) (*ourProvider, error) {
	provider, err := startOurs()
	if err != nil {
		return nil, fmt.Errorf("that provider did not start: %w", err)
	}
	catalog, err := provider.catalog(context.Background())
	if err != nil {
		return nil, fmt.Errorf("that provider's schema cannot be read: %w", err)
	}
	ours := &ourProvider{provider, catalog}
	r.running.Store(ours)
	return ours, nil
}

func (r *router) handle(ctx context.Context, call protocol.Call) error {
	switch {
	case call.Method == protocol.Stop:
		return r.stop(ctx, call)
	case call.Method == protocol.Configure:
		r.connection.Store(r.newConnection(call.Request))
	case r.bridges[call.ResourceType()] != nil && !staysOfficial(call):
		return r.route(ctx, call)
	case r.isUnwantedDestroyPlan(call):
		planDestroy(call)
		return nil
	}
	return r.locked.Send(ctx, call)
}

// staysOfficial reports the calls about a routed type that only the locked provider
// can answer. None of them reaches a server.
func staysOfficial(call protocol.Call) bool {
	switch call.Method {
	case protocol.UpgradeIdentity, protocol.GenerateConfig:
		// Both results must suit the locked schema, whatever ours is.
		return true
	case protocol.MoveState:
		// Only the locked provider knows its other types.
		return call.Request.Get(protocol.SourceTypeName).String() != call.ResourceType()
	default:
		return false
	}
}

func (r *router) route(ctx context.Context, call protocol.Call) error {
	bridge, err := r.bridges[call.ResourceType()]()
	var warnings []protocol.Diagnostic
	if err == nil {
		warnings, err = r.connect(call.Method)
	}
	if err != nil {
		refuse(call, err)
		return nil
	}
	if err := bridge.send(ctx, call); err != nil {
		return err
	}
	for _, warning := range warnings {
		call.Reply.AddWarning(warning)
	}
	return nil
}

// connect sees to it that our provider is configured for a call. It returns the
// warnings that this call is to show.
func (r *router) connect(method protocol.Method) ([]protocol.Diagnostic, error) {
	connection := r.connection.Load()
	if connection == nil {
		if method == protocol.Validate || method == protocol.UpgradeState || method == protocol.MoveState {
			return nil, nil
		}
		// Ours would connect to whatever the environment names.
		return nil, errors.New("the CLI has not configured the provider")
	}
	warnings, err := connection.configure()
	// Of the calls that may come first, a plan is the one whose warnings every CLI shows.
	if method != protocol.Plan || connection.warned.Swap(true) {
		return nil, err
	}
	return warnings, err
}

// refuse answers a call that our provider never sees.
func refuse(call protocol.Call, reason error) {
	call.Reply.AddError(protocol.Diagnostic{
		Summary: "asplanned: cannot route " + call.ResourceType(),
		Detail:  "A route block hands this type to asplanned's provider, but " + strings.TrimSuffix(reason.Error(), ".") + ".",
	})
}

// stop interrupts both providers at once.
func (r *router) stop(ctx context.Context, call protocol.Call) error {
	ours := r.running.Load()
	if ours == nil {
		return r.locked.Send(ctx, call)
	}
	ourCall := protocol.NewCall(protocol.Stop, ours.Protocol)
	stopped := make(chan error)
	go func() { stopped <- ours.Send(ctx, ourCall) }()
	lockedErr := r.locked.Send(ctx, call)
	ourErr := <-stopped
	if !call.Reply.Has("Error") {
		call.Reply.Copy("Error", ourCall.Reply, "Error")
	}
	return cmp.Or(lockedErr, ourErr)
}
