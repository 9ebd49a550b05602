package engine

import (
	"context"
	"time"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// delete plans the destroy of an object, if the provider asks for that, and applies it.
func (p *play) delete(ctx context.Context, prior client.Object) error {
	null := p.noObject().Value
	if p.engine.config.Catalog.PlansDestroy {
		change, err := p.engine.provider.Plan(ctx, p.resource, prior, null, null)
		if err != nil {
			return p.recordMalformed(contract.PlanValid, err)
		}
		if err := p.record(contract.JudgePlan(p.planCall(prior, null, change))...); err != nil {
			return err
		}
		prior.Private = change.Private
	}
	return p.applyDelete(ctx, prior)
}

func (p *play) applyDelete(ctx context.Context, prior client.Object) error {
	planned := client.Object{Value: p.noObject().Value, Private: prior.Private, Identity: prior.Identity}
	result, err := p.engine.provider.Apply(ctx, p.resource, prior.Value, planned, planned.Value, configuredWait(prior.Value))
	if err != nil {
		return p.recordMalformed(contract.ApplyResult, err)
	}
	call := contract.ApplyCall{Schema: p.resource.Object, Prior: prior.Value, Config: planned.Value, Planned: planned.Value, Result: result.Value}
	if err := p.record(contract.JudgeApply(call)...); err != nil {
		return err
	}
	return p.store(result.Object)
}

// cleanUp removes the object. With check set, it does what `terraform destroy` does,
// and checks each reply. Otherwise, or if that fails, it sends only the delete, so
// that a fault in a refresh or a plan cannot leave the object behind.
func (p *play) cleanUp(parent context.Context, check bool) error {
	if p.entry.State == nil {
		return nil
	}
	// An interrupt leaves the clean-up one call's time, however long the object is
	// configured to take.
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	defer cancel()
	defer context.AfterFunc(parent, func() { time.AfterFunc(p.engine.config.CleanUpTime, cancel) })()

	if check {
		p.begin(trace.Destroy)
		if err := p.recordError(ctx, p.destroy(ctx)); err != nil || p.entry.State == nil {
			return err
		}
	}
	// This uses the real time, since a server may refuse a clock that is far ahead.
	if err := p.engine.Connect(ctx); err != nil {
		return err
	}
	direct := &play{engine: p.engine, resource: p.resource, entry: p.entry}
	direct.begin(trace.Destroy)
	err := direct.recordError(ctx, direct.deleteStored(ctx))
	p.outcome.LeftBehind = p.outcome.LeftBehind || direct.entry.State != nil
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
		// A faulty Read may report an existing object gone, so the entry stays,
		// and cleanUp sends the delete anyway.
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
		p.otherSchema = true
		if stored, err = p.load(ctx); err != nil {
			return err
		}
	}
	if err = p.applyDelete(ctx, stored); err == nil || !p.engine.provider.Running() {
		return err
	}
	// Some providers refuse to delete what is gone already.
	if current, readErr := p.refresh(ctx); readErr == nil && current.Value.IsNull() {
		return p.store(current)
	}
	return err
}
