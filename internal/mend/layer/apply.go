package layer

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
)

// apply gives the provider its own plan. A CLI plans each resource again just before it
// applies it, in the same process, so that plan is still in memory.
func (r *resource) apply(ctx context.Context, call protocol.Call) error {
	var request ownApply
	if !succeeds(func() (err error) {
		request, err = r.ownApply(call)
		return err
	}) {
		// A provider that is given a plan which it did not make may write wrong values without any error.
		// With no state in the reply, the CLI keeps the one that it has, with its private state and identity.
		call.Reply.AddError(protocol.Diagnostic{
			Summary: unusableSummary(call),
			Detail: "asplanned could not find the provider's own plan for this object, and has left the object as " +
				"it is. Apply again, with a lower -parallelism if it was raised.",
		})
		return nil
	}
	if request.isIdle {
		call.Reply.Copy(protocol.NewState, request.Request, protocol.PlannedState)
		call.Reply.Copy(protocol.Private, request.Request, protocol.PlannedPrivate)
		call.Reply.Copy(protocol.NewIdentity, request.Request, protocol.PlannedIdentity)
	} else if err := r.next(ctx, request.Call); err != nil {
		return err
	}
	if !request.planned.IsNull() {
		warnOnFailure(call, func() error { return r.mendResult(ctx, call, request) })
	}
	return nil
}

// An ownApply is a call of Apply as the provider is to get it. It shares its reply with the client's call.
type ownApply struct {
	protocol.Call
	prior, planned cty.Value
	// isIdle is set if the provider planned no change, and only a spelling in the state changes.
	isIdle bool
}

func (r *resource) ownApply(call protocol.Call) (ownApply, error) {
	request, err := call.DecodeApply(r.object)
	unchanged := ownApply{Call: call, prior: request.Prior, planned: request.Planned}
	if err != nil || request.Planned.IsNull() {
		return unchanged, err
	}
	o := r.objects.Apply(r.name, timeline.Applied{ApplyCall: request},
		call.Request.Get(protocol.PlannedPrivate).Bytes())
	shown, own := o.Plan, o.Unmended
	switch {
	case shown == nil && r.objects.HasForgotten():
		return unchanged, errors.New("the plan was forgotten")
	case shown == nil || own.Planned.RawEquals(shown.Planned) && own.Prior.RawEquals(shown.Prior) &&
		own.Config.RawEquals(shown.Config):
		return unchanged, nil
	}
	planned := mend.Rebase(own.Planned, shown.Planned, request.Planned)
	edited, err := r.withRequestValues(call, map[protocol.Field]cty.Value{
		protocol.PriorState: own.Prior, protocol.PlannedState: planned,
		protocol.Config: mend.Rebase(own.Config, shown.Config, request.Config),
	})
	edited.Reply = call.Reply
	return ownApply{edited, own.Prior, planned, own.Action() == contract.NoOp}, err
}

func (r *resource) mendResult(ctx context.Context, call protocol.Call, own ownApply) error {
	applied, err := call.DecodeApply(r.object)
	if err != nil {
		return err
	}
	// A provider that fails returns the prior state that it was given, which a mend may have edited.
	if applied.Failed && !applied.Result.IsNull() && !own.prior.RawEquals(applied.Prior) {
		applied.Result = mend.Rebase(applied.Prior, own.prior, applied.Result)
		if err := call.Reply.SetValue(protocol.NewState, applied.Result, r.object.Type); err != nil {
			return err
		}
	}
	read := func(state cty.Value) cty.Value { return r.readAfter(ctx, call, state) }
	result, outcome := r.set.Apply(mend.Applying{ApplyCall: applied, Sent: own.planned, Read: read})
	return r.replaceState(call, result, outcome)
}

// readAfter returns what the provider reads of the object that an apply has left, or null.
func (r *resource) readAfter(ctx context.Context, apply protocol.Call, state cty.Value) cty.Value {
	call, err := protocol.ReadAfter(apply, state, r.object.Type)
	if err != nil || r.next(ctx, call) != nil || !call.Answered() {
		return cty.NullVal(r.object.Type)
	}
	found, _ := call.Reply.Value(protocol.NewState, r.object.Type) // null beside an error
	return found
}
