// Package layer puts mends between a client and a provider.
package layer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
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
	// IsProbe reports whether a call is the diagnosis's own, which is never applied or reported. It may be nil.
	IsProbe func(context.Context) bool
}

// New returns a handler that mends the calls about the mends' types, and passes all
// calls on to next.
func New(options Options, next protocol.Handler) protocol.Handler {
	byType := map[string][]mend.Mend{}
	for _, m := range options.Mends {
		byType[m.Type] = append(byType[m.Type], m)
	}
	resources := map[string]*resource{}
	for name, mends := range byType {
		resources[name] = &resource{Options: options, name: name, set: mend.NewSet(mends), next: next}
	}
	return func(ctx context.Context, call protocol.Call) error {
		r := resources[call.ResourceType()]
		switch {
		case r == nil:
			return next(ctx, call)
		case call.Method == protocol.Plan:
			return r.plan(ctx, call)
		case call.Method == protocol.Apply:
			return r.apply(ctx, call)
		case call.Method == protocol.Read && r.set.Respells():
			r.noteRead(ctx)
			return r.afterwards(ctx, call, r.mendRead)
		case call.Method == protocol.Import && r.set.Respells():
			return r.afterwards(ctx, call, r.noteImport)
		default:
			return next(ctx, call)
		}
	}
}

// A resource is the layer for one resource type.
type resource struct {
	Options
	name string
	set  *mend.Set
	next protocol.Handler

	plans   queue[sentPlan]
	imports queue[cty.Value]

	mu sync.Mutex
	// refreshed counts the objects that have been read, and not yet planned.
	refreshed int
}

func (r *resource) object() (*schema.Object, error) {
	found, err := r.Schema(r.name)
	if err != nil {
		return nil, err
	}
	return found.Object, nil
}

func (r *resource) isProbe(ctx context.Context) bool { return r.IsProbe != nil && r.IsProbe(ctx) }

func (r *resource) report(ctx context.Context, outcome mend.Outcome) {
	if r.Report != nil && !r.isProbe(ctx) && len(outcome.Acted)+len(outcome.Aside) > 0 {
		r.Report(outcome)
	}
}

// afterwards passes a call on, and then lets mendReply change the reply. If that fails,
// the provider's reply stands, because it may hold an object that was just created.
func (r *resource) afterwards(ctx context.Context, call protocol.Call, mendReply protocol.Handler) error {
	if err := r.next(ctx, call); err != nil {
		return err
	}
	warnOnFailure(call, func() error { return mendReply(ctx, call) })
	return nil
}

// warnOnFailure turns an error or a panic into a warning. It leaves out the reason, which may quote a value.
func warnOnFailure(call protocol.Call, mendReply func() error) {
	err := errors.New("it panicked")
	defer func() {
		_ = recover() // cty panics on some values that no schema allows
		if err != nil {
			call.Reply.AddWarning(protocol.Diagnostic{
				Summary: unusableSummary(call),
				Detail:  "asplanned could not read this reply of the provider, and has passed it on unchanged.",
			})
		}
	}()
	err = mendReply()
}

func unusableSummary(call protocol.Call) string {
	return fmt.Sprintf("asplanned: the mends of %s could not be used", call.ResourceType())
}

// sameBytes reports whether a reply repeats a value of the request, which spares decoding either.
func sameBytes(call protocol.Call, requested, replied protocol.Field) bool {
	sent := call.Request.MessagePack(requested)
	return len(sent) > 0 && bytes.Equal(sent, call.Reply.MessagePack(replied))
}

// noteImport keeps the stubs of an import until they are read. The user did not write
// their nulls, so that read is not mended.
func (r *resource) noteImport(_ context.Context, call protocol.Call) error {
	object, err := r.object()
	if err != nil {
		return err
	}
	for _, imported := range call.Reply.Children("imported_resources") {
		if imported.Get("type_name").String() != r.name {
			continue
		}
		stub, err := imported.Value("state", object.Type)
		if err != nil {
			return err
		}
		r.imports.add(contract.NormaliseBlocks(object, stub))
	}
	return nil
}

func (r *resource) mendRead(ctx context.Context, call protocol.Call) error {
	if r.imports.isEmpty() && sameBytes(call, "current_state", "new_state") || !call.Answered() {
		return nil
	}
	object, err := r.object()
	if err != nil {
		return err
	}
	read, err := call.DecodeRead(object)
	if err != nil {
		return err
	}
	if _, imported := r.imports.take(func(stub cty.Value) bool { return stub.RawEquals(contract.NormaliseBlocks(object, read.Prior)) }); imported {
		return nil
	}
	result, outcome := r.set.Read(read)
	return r.replaceState(ctx, call, object, result, outcome)
}

func (r *resource) replaceState(ctx context.Context, call protocol.Call, object *schema.Object, state cty.Value, outcome mend.Outcome) error {
	if len(outcome.Acted) > 0 {
		if err := call.Reply.SetValue("new_state", state, object.Type); err != nil {
			return err
		}
	}
	r.report(ctx, outcome)
	return nil
}

// withRequestValues returns a new call with a copy of a call's request, in which some values are replaced.
func withRequestValues(call protocol.Call, object *schema.Object, values map[protocol.Field]cty.Value) (protocol.Call, error) {
	copied := protocol.NewCall(call.Method, call.Version)
	if err := copied.Request.Overwrite(call.Request); err != nil {
		return copied, err
	}
	for field, value := range values {
		if err := copied.Request.SetValue(field, value, object.Type); err != nil {
			return copied, err
		}
	}
	return copied, nil
}
