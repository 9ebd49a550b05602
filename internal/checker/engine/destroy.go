package engine

import (
	"bytes"
	"context"
	"slices"
	"time"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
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
	ctx, cancel := p.engine.cleanUpContext(parent)
	defer cancel()

	if check {
		p.begin(trace.Destroy)
		if err := p.recordError(ctx, p.destroy(ctx)); err != nil || p.entry.State == nil {
			return err
		}
	}
	return p.deleteDirectly(ctx)
}

// cleanUpContext outlasts an interrupt by one call's time, however long an object is configured to take.
func (e *Engine) cleanUpContext(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(e.config.CleanUpTime, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// deleteDirectly sends the delete for the stored state. After a failed update it does so for
// the last good state too, since the two may name different objects.
func (p *play) deleteDirectly(ctx context.Context) error {
	entry := p.entry
	states := []*journal.State{entry.State}
	if entry.LastGood != nil && !bytes.Equal(entry.LastGood.Attributes, entry.State.Attributes) {
		states = append(states, entry.LastGood)
	}
	var remaining []*journal.State
	for _, state := range states {
		deleted, reason, err := p.tryDelete(ctx, state)
		if err != nil {
			return err
		}
		if !deleted {
			remaining, entry.DeleteError = append(remaining, state), reason
		}
	}
	// Two states with one id stand for one object, which either delete has removed.
	if len(remaining) == 0 || len(remaining) < len(states) && p.storedID(entry.State) != "" && p.storedID(entry.State) == p.storedID(entry.LastGood) {
		return p.engine.config.Journal.Forget(entry.ID)
	}
	if p.isPhantom(ctx, entry) {
		p.engine.config.Seen.addUnverified(entry)
		return p.engine.config.Journal.Forget(entry.ID)
	}
	if len(remaining) == 1 {
		entry.State, entry.LastGood = remaining[0], nil
	}
	p.outcome.LeftBehind = true
	return p.engine.config.Journal.Record(&entry)
}

func (p *play) storedID(state *journal.State) string {
	value, err := ctyjson.Unmarshal(state.Attributes, p.resource.Type)
	if err != nil {
		return ""
	}
	return idOf(value)
}

// tryDelete leaves the journal alone. If the provider fails, reason says how, without secrets.
func (p *play) tryDelete(ctx context.Context, state *journal.State) (deleted bool, reason string, err error) {
	// This uses the real time, since a server may refuse a clock that is far ahead.
	if err := p.engine.Connect(ctx); err != nil {
		return false, "", err
	}
	direct := &play{engine: p.engine, resource: p.resource, entry: journal.Entry{State: state}}
	direct.begin(trace.Destroy)
	failure := direct.deleteStored(ctx)
	if err := direct.recordError(ctx, failure); err != nil || failure == nil {
		return failure == nil, "", err
	}
	if direct.outcome.Crashed() && !p.outcome.Crashed() {
		p.begin(trace.Destroy)
		p.event().Failed = true
		p.add(direct.outcome.Violations[0])
	}
	if redact := p.engine.config.Redact; redact != nil {
		reason = printable.Abridge(redact(failure.Error(), slices.Concat(p.secrets(), direct.secrets())), 300)
	}
	return false, reason, nil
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
	if err := p.delete(ctx, current); err != nil {
		return err
	}
	return p.noteIfItStays(ctx, current)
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
	p.valuesSeen = append(p.valuesSeen, stored.Value)
	if err = p.applyDelete(ctx, stored); err == nil || !p.engine.provider.Running() {
		return err
	}
	// Some providers refuse to delete what is gone already.
	if current, readErr := p.refresh(ctx); readErr == nil && current.Value.IsNull() {
		return p.store(current)
	}
	return err
}
