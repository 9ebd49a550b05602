package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// apply does what `terraform apply` does.
func (p *play) apply(ctx context.Context, config cty.Value) error {
	first, err := p.planPhase(ctx, config)
	if err != nil {
		return err
	}
	p.awaitApply()
	if first.prior.Value.IsNull() {
		// Terraform just forgets an object that Read calls gone. Read may be wrong.
		if err := p.cleanUp(ctx, false); err != nil {
			return err
		}
		p.entry = journal.Entry{}
	}
	if err := p.store(first.prior); err != nil || first.action == contract.NoOp {
		return err
	}
	if err := p.nextPhase(ctx, true); err != nil {
		return err
	}
	prior, err := p.load(ctx)
	if err != nil {
		return err
	}
	if first.action == contract.Replace {
		if err := p.delete(ctx, prior); err != nil {
			return err
		}
		prior = p.nothing()
	}
	second, err := p.finalPlan(ctx, first, prior)
	if err != nil || second.action == contract.NoOp {
		return err
	}
	return p.carryOut(ctx, second)
}

// carryOut creates or updates, stores the result and judges it.
func (p *play) carryOut(ctx context.Context, planned plan) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	creating := planned.action == contract.Create
	if creating {
		p.entry = journal.Entry{Resource: p.resource.Name, Config: p.config.literal.Masked(p.resource.Object).String()}
		if err := p.Journal.Record(&p.entry); err != nil {
			return err
		}
	}
	result, err := p.provider.Apply(ctx, p.resource, planned.prior.Value, planned.Object, p.config.final, configuredWait(p.config.final))
	p.seen = append(p.seen, result.Value)

	// A create without an answer may have made anything, so its entry stays open.
	_, refused := errors.AsType[*client.Rejection](err)
	if !result.Value.IsNull() || creating && (err == nil || refused) {
		if err := p.store(result.Object); err != nil {
			return err
		}
	}
	call := contract.ApplyCall{
		Schema: p.resource.Object, Prior: planned.prior.Value, Config: p.config.final, Planned: planned.Value,
		Result: result.Value, Legacy: result.Legacy, Failed: err != nil,
	}
	if broken := p.record(contract.JudgeApply(call)...); broken != nil {
		return broken
	}
	return p.malformedAs(contract.ApplyResult, err)
}

// store makes an object the state, in the journal too. Null removes it.
func (p *play) store(object client.Object) error {
	p.refreshed = nil
	if object.Value.IsNull() {
		id := p.entry.ID
		if p.entry = (journal.Entry{}); id == 0 {
			return nil
		}
		return p.Journal.Forget(id)
	}
	attributes, err := ctyjson.Marshal(cty.UnknownAsNull(object.Value), p.resource.Type)
	if err != nil {
		return client.Reject(fmt.Sprintf("the result cannot be stored: %v", err))
	}
	p.entry.State = &journal.State{SchemaVersion: p.resource.Version, Attributes: attributes, Private: object.Private, Identity: object.Identity}
	return p.Journal.Record(&p.entry)
}

// delete plans the end of an object, if the provider wants that, and applies it.
func (p *play) delete(ctx context.Context, prior client.Object) error {
	null := p.nothing().Value
	if p.Catalog.PlansDestroy {
		change, err := p.provider.Plan(ctx, p.resource, prior, null, null)
		if err != nil {
			return p.malformedAs(contract.PlanValid, err)
		}
		if err := p.record(contract.JudgePlan(p.planCall(prior, null, change))...); err != nil {
			return err
		}
		prior.Private = change.Private
	}
	return p.applyDelete(ctx, prior)
}

func (p *play) applyDelete(ctx context.Context, prior client.Object) error {
	planned := client.Object{Value: p.nothing().Value, Private: prior.Private, Identity: prior.Identity}
	result, err := p.provider.Apply(ctx, p.resource, prior.Value, planned, planned.Value, configuredWait(prior.Value))
	if err != nil {
		return p.malformedAs(contract.ApplyResult, err)
	}
	call := contract.ApplyCall{Schema: p.resource.Object, Prior: prior.Value, Config: planned.Value, Planned: planned.Value, Result: result.Value}
	if err := p.record(contract.JudgeApply(call)...); err != nil {
		return err
	}
	return p.store(result.Object)
}

// cleanUp removes the object. After a play that went well it does what
// `terraform destroy` does, and judges it. Otherwise, or if that fails, it sends
// the bare delete, so that a fault in another call cannot strand the object.
func (p *play) cleanUp(parent context.Context, judged bool) error {
	if p.entry.State == nil {
		return nil
	}
	// An interrupt leaves the clean-up one call's time, however long the object is
	// configured to take.
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	defer cancel()
	defer context.AfterFunc(parent, func() { time.AfterFunc(p.Launch.Limit, cancel) })()

	if judged {
		p.begin(trace.Destroy)
		if err := p.settle(ctx, p.destroy(ctx)); err != nil || p.entry.State == nil {
			return err
		}
	}
	// A clock that is far ahead may be what the server refuses.
	defer func(clock time.Duration) { p.clock = clock }(p.clock)
	p.clock = 0
	if err := p.Connect(ctx); err != nil {
		return err
	}
	bare := &play{Engine: p.Engine, resource: p.resource, entry: p.entry}
	bare.begin(trace.Destroy)
	err := bare.settle(ctx, bare.deleteStored(ctx))
	p.LeftBehind = p.LeftBehind || bare.entry.State != nil
	return err
}

func (p *play) destroy(ctx context.Context) error {
	if err := p.nextPhase(ctx, false); err != nil {
		return err
	}
	current, err := p.refresh(ctx)
	if err != nil {
		return err
	}
	if current.Value.IsNull() {
		// A faulty Read may have lost sight of an object that exists, so the entry
		// is left to the bare delete.
		p.event().Action = contract.NoOp
		return nil
	}
	p.event().Action = contract.Delete
	return p.delete(ctx, current)
}

func (p *play) deleteStored(ctx context.Context) error {
	state := p.entry.State
	value, err := ctyjson.Unmarshal(state.Attributes, p.resource.Type)
	stored := client.Object{Value: value, Private: state.Private, Identity: state.Identity}
	if err != nil || state.SchemaVersion != p.resource.Version {
		p.foreign = true
		if stored, err = p.load(ctx); err != nil {
			return err
		}
	}
	if err = p.applyDelete(ctx, stored); err == nil || !p.provider.Running() {
		return err
	}
	// Some providers refuse to delete what is gone already.
	if current, readErr := p.refresh(ctx); readErr == nil && current.Value.IsNull() {
		return p.store(current)
	}
	return err
}
