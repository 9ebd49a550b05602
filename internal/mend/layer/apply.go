package layer

import (
	"bytes"
	"context"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// apply gives the provider its own plan. A CLI plans each resource again just before it
// applies it, in the same process, so that plan is still in memory.
func (r *resource) apply(ctx context.Context, call protocol.Call) error {
	object, err := r.object()
	if err != nil {
		return refuse(call)
	}
	request, err := call.DecodeApply(object)
	if err != nil {
		return refuse(call)
	}
	if request.Planned.IsNull() {
		return r.next(ctx, call)
	}
	sent, found := r.takePlan(request, call.Request.Get("planned_private").Bytes())
	if !found && r.plans.hasDropped() {
		return refuse(call)
	}
	own := call
	if found && sent.isMended() {
		own, err = withRequestValues(call, object, map[protocol.Field]cty.Value{
			"prior_state":   sent.own.Prior,
			"planned_state": mend.Restore(object, sent.own.Planned, sent.shown.Planned, request.Planned),
		})
		if err != nil {
			return refuse(call)
		}
		own.Reply = call.Reply
	}
	if sent.idle {
		call.Reply.Copy("new_state", own.Request, "planned_state")
		call.Reply.Copy("private", own.Request, "planned_private")
		call.Reply.Copy("new_identity", own.Request, "planned_identity")
	} else if err := r.next(ctx, own); err != nil {
		return err
	}
	warnOnFailure(call, func() error { return r.mendResult(ctx, call, object, sent) })
	return nil
}

// refuse fails an apply before anything is changed, since a provider that is given a
// plan which it did not make may write wrong values without any error.
func refuse(call protocol.Call) error {
	call.Reply.Copy("new_state", call.Request, "prior_state")
	call.Reply.AddError(protocol.Diagnostic{
		Summary: unusableSummary(call),
		Detail: "asplanned could not find the provider's own plan for this object, and has left the object as it is. " +
			"Apply again, with a lower -parallelism if it was raised.",
	})
	return nil
}

// takePlan finds the plan that an apply is for. The protocol gives no address. An update
// is known by its prior state, since ignore_changes may have edited its plan, and a create
// by its plan. The configuration may differ, if it calls a function such as timestamp.
// Instances that are alike in all of that may still differ in their private state.
func (r *resource) takePlan(request contract.ApplyCall, private []byte) (sentPlan, bool) {
	same := func(a, b cty.Value) bool {
		return len(contract.CheckCompatible(request.Schema, a, b))+len(contract.CheckCompatible(request.Schema, b, a)) == 0
	}
	samePrior := func(p sentPlan) bool { return p.shown.Prior.RawEquals(request.Prior) }
	samePlan := func(p sentPlan) bool { return samePrior(p) && same(p.shown.Planned, request.Planned) }
	sameConfig := func(p sentPlan) bool { return p.shown.Config.RawEquals(request.Config) }
	samePrivate := func(p sentPlan) bool { return bytes.Equal(p.private, private) }
	return r.plans.take(
		func(p sentPlan) bool { return samePrivate(p) && sameConfig(p) && samePlan(p) },
		func(p sentPlan) bool { return samePrivate(p) && samePlan(p) },
		func(p sentPlan) bool { return sameConfig(p) && samePlan(p) },
		samePlan,
		func(p sentPlan) bool { return samePrior(p) && !request.Prior.IsNull() },
	)
}

func (r *resource) mendResult(ctx context.Context, call protocol.Call, object *schema.Object, sent sentPlan) error {
	applied, err := call.DecodeApply(object)
	if err != nil {
		return err
	}
	// A provider that fails returns the prior state that it was given, from which
	// recompute_when has taken values that the object still has.
	if applied.Failed && sent.isMended() && !applied.Result.IsNull() && !applied.Prior.IsNull() {
		applied.Result = mend.Restore(object, applied.Prior, sent.own.Prior, applied.Result)
		if err := call.Reply.SetValue("new_state", applied.Result, object.Type); err != nil {
			return err
		}
	}
	var outcome, respelt mend.Outcome
	applied.Result, outcome = r.set.Fill(applied, func(state cty.Value) cty.Value { return r.readAfter(ctx, call, object, state) })
	applied.Result, respelt = r.set.Applied(applied)
	outcome.Add(respelt)
	return r.replaceState(ctx, call, object, applied.Result, outcome)
}

// readAfter returns what the provider reads of the object that an apply has left, or null.
func (r *resource) readAfter(ctx context.Context, apply protocol.Call, object *schema.Object, state cty.Value) cty.Value {
	call, err := protocol.ReadAfter(apply, state, object.Type)
	if err != nil || r.next(ctx, call) != nil || !call.Answered() {
		return cty.NullVal(object.Type)
	}
	found, _ := call.Reply.Value("new_state", object.Type) // null beside an error
	return found
}
