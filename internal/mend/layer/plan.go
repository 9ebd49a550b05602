package layer

import (
	"bytes"
	"context"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
)

// plan always asks the provider first as the client did, so that each mend can be held
// against the plan that there would have been without it.
func (r *resource) plan(ctx context.Context, call protocol.Call) error {
	return r.afterwards(ctx, call, func() error {
		if sameBytes(call, protocol.PriorState, protocol.PlannedState) &&
			!mayHoldUnknown(call.Request.MessagePack(protocol.Config)) {
			// No mend has anything to do or to say here.
			prior, err := call.Request.Value(protocol.PriorState, r.object.Type)
			r.objects.TakeRefresh(r.name, r.object, prior)
			return err
		}
		return r.mendPlan(ctx, call)
	})
}

// mayHoldUnknown is false only for MessagePack without an extension, which is how an
// unknown travels. It spares decoding the configuration of most plans.
func mayHoldUnknown(encoded []byte) bool {
	return slices.ContainsFunc(encoded, msgpcode.IsExt)
}

func (r *resource) mendPlan(ctx context.Context, call protocol.Call) error {
	first, err := call.DecodePlan(r.object)
	if err != nil {
		return err
	}
	replies := map[*contract.PlanCall]protocol.Message{nil: call.Reply}
	plan := r.set.Plan(mend.Planning{
		PlanCall: first,
		Refresh:  r.objects.TakeRefresh(r.name, r.object, first.Prior),
		Ask: func(prior, config cty.Value) *contract.PlanCall {
			answer, reply := r.askAgain(ctx, call, prior, config)
			if answer != nil {
				replies[answer] = reply
			}
			return answer
		},
	})
	if plan.Stop != nil {
		if !r.Destroys {
			call.Reply.AddError(protocol.Diagnostic{Summary: plan.Stop.Summary, Detail: plan.Stop.Detail})
		}
		return nil
	}
	if len(plan.Acted) > 0 {
		reply := replies[plan.Answer]
		if err := reply.SetValue(protocol.PlannedState, plan.Shown.Planned, r.object.Type); err != nil {
			return err
		}
		reply.SetPaths(protocol.RequiresReplace, plan.Shown.RequiresReplace)
		protocol.Set(reply, protocol.LegacyTypeSystem, plan.Shown.Legacy)
		if err := call.Reply.Overwrite(reply); err != nil {
			return err
		}
	}
	if action := plan.Shown.Action(); action == contract.Create || action == contract.Update {
		r.objects.MendedPlan(r.name, plan.Shown, &plan.Own,
			bytes.Clone(call.Reply.Get(protocol.PlannedPrivate).Bytes()))
	}
	r.report(plan.Outcome)
	return nil
}

// askAgain returns nil if there is no answer.
func (r *resource) askAgain(
	ctx context.Context, first protocol.Call, prior, config cty.Value,
) (*contract.PlanCall, protocol.Message) {
	call, err := r.withRequestValues(first, map[protocol.Field]cty.Value{
		protocol.PriorState: prior, protocol.Config: config,
		protocol.ProposedNewState: contract.Propose(r.object, prior, config),
	})
	if err != nil || r.next(ctx, call) != nil || !call.Answered() {
		return nil, call.Reply
	}
	answer, err := call.DecodePlan(r.object)
	if err != nil || values.Opaque(answer.Planned) {
		return nil, call.Reply
	}
	return &answer, call.Reply
}
