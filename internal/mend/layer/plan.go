package layer

import (
	"bytes"
	"context"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A sentPlan is a plan that the client has got, and that it may now apply.
type sentPlan struct {
	// shown is the call as the client saw it, and own as the provider is to see it.
	shown, own contract.PlanCall
	// private is the private state that was planned with it.
	private []byte
	// idle is set if the provider planned no change, and only a spelling in the state changes.
	idle bool
}

func (p sentPlan) isMended() bool {
	return p.own.Schema != nil && (!p.own.Planned.RawEquals(p.shown.Planned) || !p.own.Prior.RawEquals(p.shown.Prior))
}

// plan always asks the provider first as the client did, so that each mend can be held
// against the plan that there would have been without it.
func (r *resource) plan(ctx context.Context, call protocol.Call) error {
	refreshed := r.followsRead(ctx, call)
	return r.afterwards(ctx, call, func(ctx context.Context, call protocol.Call) error { return r.mendPlan(ctx, call, refreshed) })
}

func (r *resource) noteRead(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.isProbe(ctx) {
		r.refreshed++
	}
}

// followsRead is true for a plan of an object after its refresh, and so never for the
// final plan of an apply. The protocol does not tell the two apart.
func (r *resource) followsRead(ctx context.Context, call protocol.Call) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isCreate := bytes.Equal(call.Request.MessagePack("prior_state"), []byte{msgpcode.Nil})
	if r.isProbe(ctx) || isCreate || r.refreshed == 0 {
		return r.isProbe(ctx)
	}
	r.refreshed--
	return true
}

func (r *resource) mendPlan(ctx context.Context, call protocol.Call, refreshed bool) error {
	unchanged := sameBytes(call, "prior_state", "planned_state")
	if unchanged && !r.set.PlansUnknown() || !call.Answered() {
		return nil
	}
	object, err := r.object()
	if err != nil {
		return err
	}
	if unchanged && !mayHoldUnknown(call.Request.MessagePack("config")) {
		return nil
	}
	first, err := call.DecodePlan(object)
	if err != nil || first.Config.IsNull() || first.Planned.IsNull() {
		return err
	}
	p := planning{resource: r, call: call, shown: first, own: first}
	if r.set.Respells() && !first.Prior.IsNull() {
		p.ignoreSpelling(ctx, refreshed)
	}
	sent := sentPlan{shown: p.shown, idle: p.own.Action() == contract.NoOp}
	var recomputed, edited mend.Outcome
	sent.own, recomputed = r.set.Recompute(p.own)
	sent.shown.Planned = sent.own.Planned
	sent.shown.Planned, edited = r.set.Plan(sent.shown)
	p.outcome.Add(recomputed)
	p.outcome.Add(edited)

	if len(p.outcome.Acted) > 0 {
		p.call.Reply.SetPaths("requires_replace", sent.shown.RequiresReplace)
		if err := p.call.Reply.SetValue("planned_state", sent.shown.Planned, object.Type); err != nil {
			return err
		}
		if err := call.Reply.Overwrite(p.call.Reply); err != nil {
			return err
		}
	}
	if action := sent.shown.Action(); !r.isProbe(ctx) && (action == contract.Create || action == contract.Update) {
		sent.private = bytes.Clone(call.Reply.Get("planned_private").Bytes())
		r.plans.add(sent)
	}
	r.report(ctx, p.outcome)
	return nil
}

// mayHoldUnknown is false only for MessagePack without an extension, which is how an
// unknown travels. It spares decoding the configuration of most plans.
func mayHoldUnknown(encoded []byte) bool {
	for _, b := range encoded {
		if b >= msgpcode.Ext8 && b <= msgpcode.Ext32 || b >= msgpcode.FixExt1 && b <= msgpcode.FixExt16 {
			return true
		}
	}
	return false
}

// A planning holds the least destructive plan that the provider has made so far for one call.
type planning struct {
	*resource
	// call is the one that the provider answered with it.
	call       protocol.Call
	shown, own contract.PlanCall
	outcome    mend.Outcome
}

// ignoreSpelling asks the provider again, without the differences in spelling between the
// prior state and the configuration. A refresh without mends, or an import, leaves those.
func (p *planning) ignoreSpelling(ctx context.Context, refreshed bool) {
	if p.shown.Action() == contract.NoOp {
		return
	}
	config, outcome := p.set.ConfigAsPrior(p.own, false)
	if whole, outcome := p.set.ConfigAsPrior(p.own, true); refreshed && !whole.RawEquals(config) {
		if call, own, ok := p.askAgain(ctx, p.own.Prior, whole); ok && own.Action() == contract.NoOp {
			p.prefer(call, own, own.RequiresReplace, outcome)
		}
	}
	if len(outcome.Acted) > 0 && p.shown.Action() != contract.NoOp {
		if call, own, ok := p.askAgain(ctx, p.own.Prior, config); ok {
			p.prefer(call, own, own.RequiresReplace, outcome)
		}
	}
	// The legacy SDK may also be spared an update, as for its default of false where the state has null.
	action := p.shown.Action()
	if action == contract.NoOp || action == contract.Update && !p.shown.Legacy {
		return
	}
	if prior, outcome := p.set.PriorAsPlanned(p.own); len(outcome.Acted) > 0 {
		if call, own, ok := p.askAgain(ctx, prior, p.own.Config); ok && own.Action() != action && own.Action() != contract.Replace {
			// Against the real prior state, a path that is merely listed would count as changed.
			p.prefer(call, own, nil, outcome)
		}
	}
}

// askAgain reports false if there is no answer. The plan so far then stands.
func (p *planning) askAgain(ctx context.Context, prior, config cty.Value) (protocol.Call, contract.PlanCall, bool) {
	object := p.own.Schema
	call, err := withRequestValues(p.call, object, map[protocol.Field]cty.Value{
		"prior_state": prior, "config": config, "proposed_new_state": contract.Propose(object, prior, config),
	})
	if err != nil || p.next(ctx, call) != nil || !call.Answered() {
		return call, contract.PlanCall{}, false
	}
	own, err := call.DecodePlan(object)
	return call, own, err == nil && !own.Planned.IsNull()
}

// prefer takes another plan of the provider, unless it is the same or worse.
func (p *planning) prefer(call protocol.Call, own contract.PlanCall, requiresReplace []cty.Path, outcome mend.Outcome) {
	shown := p.shown
	shown.Planned, shown.RequiresReplace = own.Planned, requiresReplace
	if shown.Planned.RawEquals(p.shown.Planned) && shown.Action() == p.shown.Action() {
		return
	}
	if reason := mend.Worse(p.shown, shown); reason != "" {
		p.outcome.Add(outcome.StoodAside(reason))
		return
	}
	p.call, p.shown, p.own = call, shown, own
	p.outcome.Add(outcome)
}
