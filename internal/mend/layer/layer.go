// Package layer puts mends between a client and a provider.
//
// The provider always gets a call first as the client made it, except for an apply, which must hold the
// provider's own plan. So whoever watches the calls to the provider sees its unmended answer first.
package layer

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// Options is what a layer needs to know.
type Options struct {
	Mends []mend.Mend
	// Schema returns a resource type's schema. It is called when a mend first needs it.
	Schema func(resourceType string) (*schema.Resource, error)
	// Report is told what the mends did with a call. It may be nil.
	Report func(mend.Outcome)
	// Excludes reports whether a type is to be left alone, whichever mends name it. It may be nil.
	Excludes func(resourceType string) bool
	// Destroys is set for a destroy. The ordinary plan that the CLI makes first is never applied, so no mend stops it.
	Destroys bool
}

// New returns a handler that mends the calls about the mends' types, and passes all
// calls on to next.
func New(options Options, next protocol.Handler) protocol.Handler {
	l := &layer{Options: options, next: next, byType: map[string]func() (*resource, error){}}
	return l.handle
}

type layer struct {
	Options
	next protocol.Handler

	mu sync.Mutex
	// byType finds the layer for each type that has been met, which is nil if no mend names it.
	byType map[string]func() (*resource, error)
}

// A resource is the layer for one resource type.
type resource struct {
	*layer
	name   string
	object *schema.Object
	set    *mend.Set

	// objects ties a plan to the refresh before it, and an apply to its plan. In each,
	// Unmended is the plan that the provider is to be given. stubs holds the imports that wait for their read.
	objects, stubs timeline.Tracker
}

// mostWaiting is far above the number of resources that a CLI works on at once.
const mostWaiting = 512

var steps = map[protocol.Method]func(*resource, context.Context, protocol.Call) error{
	protocol.Import: (*resource).importStubs, protocol.Read: (*resource).read,
	protocol.Plan: (*resource).plan, protocol.Apply: (*resource).apply,
}

func (l *layer) handle(ctx context.Context, call protocol.Call) error {
	step := steps[call.Method]
	if step == nil {
		return l.next(ctx, call)
	}
	r, err := l.resource(call.ResourceType())
	switch {
	case err != nil:
		call.Reply.AddError(protocol.Diagnostic{Summary: unusableSummary(call), Detail: err.Error()})
		return nil //nolint:nilerr // the reply holds it
	case r == nil:
		return l.next(ctx, call)
	default:
		return step(r, ctx, call)
	}
}

func (l *layer) resource(name string) (*resource, error) {
	l.mu.Lock()
	find, met := l.byType[name]
	if !met {
		find = sync.OnceValues(func() (*resource, error) { return l.newResource(name) })
		l.byType[name] = find
	}
	l.mu.Unlock()
	return find()
}

func (l *layer) newResource(name string) (*resource, error) {
	mends := slices.DeleteFunc(slices.Clone(l.Mends), func(m mend.Mend) bool { return !m.Names(name) })
	if len(mends) == 0 || l.Excludes != nil && l.Excludes(name) {
		return nil, nil
	}
	found, err := l.Schema(name)
	if err != nil {
		return nil, err
	}
	mends = slices.DeleteFunc(mends, func(m mend.Mend) bool { return m.IsPattern() && m.Check(found.Object) != nil })
	if len(mends) == 0 {
		return nil, nil
	}
	r := &resource{layer: l, name: name, object: found.Object, set: mend.NewSet(mends)}
	r.objects.Limit, r.stubs.Limit = mostWaiting, mostWaiting
	return r, nil
}

func (l *layer) report(outcome mend.Outcome) {
	if l.Report != nil && len(outcome.Acted)+len(outcome.Aside) > 0 {
		l.Report(outcome)
	}
}

// afterwards passes a call on, and then lets mendReply change the reply.
func (l *layer) afterwards(ctx context.Context, call protocol.Call, mendReply func() error) error {
	if err := l.next(ctx, call); err != nil {
		return err
	}
	if call.Answered() {
		warnOnFailure(call, mendReply)
	}
	return nil
}

// warnOnFailure lets the provider's reply stand if it cannot be mended, because it may hold an
// object that was just created. It leaves out the reason, which may quote a value.
func warnOnFailure(call protocol.Call, mendReply func() error) {
	if !succeeds(mendReply) {
		call.Reply.AddWarning(protocol.Diagnostic{
			Summary: unusableSummary(call),
			Detail:  "asplanned could not read this reply of the provider, and has passed it on unchanged.",
		})
	}
}

// succeeds reports whether work ends without an error or a panic. cty panics on some values that no schema allows.
func succeeds(work func() error) (ok bool) {
	defer func() { _ = recover() }() // ok stays false
	return work() == nil
}

func unusableSummary(call protocol.Call) string {
	return fmt.Sprintf("asplanned: the mends of %s could not be used", call.ResourceType())
}

// sameBytes reports whether a reply repeats a value of the request, which spares decoding both.
func sameBytes(call protocol.Call, requested, replied protocol.Field) bool {
	sent := call.Request.MessagePack(requested)
	return len(sent) > 0 && bytes.Equal(sent, call.Reply.MessagePack(replied))
}

func (r *resource) replaceState(call protocol.Call, state cty.Value, outcome mend.Outcome) error {
	if len(outcome.Acted) > 0 {
		if err := call.Reply.SetValue(protocol.NewState, state, r.object.Type); err != nil {
			return err
		}
	}
	r.report(outcome)
	return nil
}

// withRequestValues returns a new call with a copy of a call's request, in which some values are replaced.
func (r *resource) withRequestValues(call protocol.Call, replaced map[protocol.Field]cty.Value) (protocol.Call, error) {
	copied := protocol.NewCall(call.Method, call.Version)
	if err := copied.Request.Overwrite(call.Request); err != nil {
		return copied, err
	}
	for field, value := range replaced {
		if err := copied.Request.SetValue(field, value, r.object.Type); err != nil {
			return copied, err
		}
	}
	return copied, nil
}
