package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/contract"
)

// A plan is a planned object with the action and the state that it starts from.
type plan struct {
	client.Object
	action contract.Action
	prior  client.Object
	// deciding is the call that gave the action, and shaping the one that gave the
	// values. They differ for a replacement, which is planned again from no state.
	deciding, shaping contract.PlanCall
}

func (p *play) nothing() client.Object { return client.Object{Value: cty.NullVal(p.resource.Type)} }

// planPhase does what `terraform plan` does. It stores nothing.
func (p *play) planPhase(ctx context.Context, config cty.Value) (plan, error) {
	if err := p.nextPhase(ctx, false); err != nil {
		return plan{}, err
	}
	prior, err := p.refresh(ctx)
	if err != nil {
		return plan{}, err
	}
	planned, err := p.plan(ctx, prior, config)
	p.event().Action = planned.action
	return planned, err
}

// load opens the stored state, which always passes through the provider. As with
// validation, the same question is not repeated.
func (p *play) load(ctx context.Context) (client.Object, error) {
	state := p.entry.State
	if state == nil {
		return p.nothing(), nil
	}
	if p.unhurried || !bytes.Equal(state.Attributes, p.upgraded.from) {
		value, err := p.open(ctx, state)
		if err != nil {
			return client.Object{}, err
		}
		p.upgraded.from, p.upgraded.to = state.Attributes, cty.UnknownAsNull(value)
	}
	return client.Object{Value: p.upgraded.to, Private: state.Private, Identity: state.Identity}, nil
}

func (p *play) open(ctx context.Context, state *journal.State) (_ cty.Value, err error) {
	attributes := state.Attributes
	if state.SchemaVersion > p.resource.Version {
		return cty.NilVal, client.Reject(fmt.Sprintf("the state has schema version %d, and the provider knows only %d", state.SchemaVersion, p.resource.Version))
	}
	if p.foreign && state.SchemaVersion == p.resource.Version {
		if attributes, err = dropUnknownAttributes(attributes, p.resource.Type); err != nil {
			return cty.NilVal, client.Reject(fmt.Sprintf("the state is no JSON: %v", err))
		}
	}
	return p.provider.Upgrade(ctx, p.resource, state.SchemaVersion, attributes)
}

// slowRead is the time from which on a Read is not repeated while nothing has
// happened to the object, as between one step's last plan and the next one's first.
const slowRead = time.Second

func (p *play) refresh(ctx context.Context) (client.Object, error) {
	if p.refreshed != nil {
		return *p.refreshed, nil
	}
	stored, err := p.load(ctx)
	if err != nil || stored.Value.IsNull() {
		return stored, err
	}
	began := time.Now()
	current, err := p.read(ctx, stored)
	if err == nil && !p.unhurried && time.Since(began) > slowRead {
		p.refreshed = &current
	}
	return current, err
}

func (p *play) read(ctx context.Context, stored client.Object) (client.Object, error) {
	current, err := p.provider.Read(ctx, p.resource, stored)
	if err != nil || current.Value.IsNull() {
		return p.nothing(), err
	}
	if len(contract.CheckWriteOnly(p.resource.Object, current.Value)) > 0 {
		return p.nothing(), client.Reject("the refresh returned a value for a write-only attribute")
	}
	current.Value = cty.UnknownAsNull(contract.NormaliseBlocks(p.resource.Object, current.Value))
	p.seen = append(p.seen, current.Value)
	return current, nil
}

// validate asks once for each configuration. Terraform repeats the question, but
// nothing else goes into the answer.
func (p *play) validate(ctx context.Context, config cty.Value) error {
	if !p.unhurried && slices.ContainsFunc(p.valid, config.RawEquals) {
		return nil
	}
	err := p.provider.Validate(ctx, p.resource, config)
	if p.invalid = err != nil; err == nil {
		p.valid = append(p.valid, config)
	}
	return err
}

// plan validates, plans, judges the plan and chooses the action.
func (p *play) plan(ctx context.Context, prior client.Object, config cty.Value) (plan, error) {
	p.whileUnknown = !config.IsWhollyKnown()
	if err := p.validate(ctx, config); err != nil {
		return plan{}, err
	}
	change, err := p.ask(ctx, prior, config)
	if err != nil {
		return plan{}, err
	}
	deciding := p.planCall(prior, config, change)
	if err := p.record(contract.JudgePlan(deciding)...); err != nil {
		return plan{}, err
	}
	action, shaping := deciding.Action(), deciding
	if action == contract.Replace {
		fresh := p.nothing()
		fresh.Private = change.Private
		if change, err = p.ask(ctx, fresh, config); err != nil {
			return plan{}, err
		}
		shaping = p.planCall(fresh, config, change)
	}
	p.whileUnknown = false
	return plan{Object: change.Object, action: action, prior: prior, deciding: deciding, shaping: shaping}, nil
}

func (p *play) planCall(prior client.Object, config cty.Value, reply client.Change) contract.PlanCall {
	return contract.PlanCall{
		Schema: p.resource.Object, Prior: prior.Value, Config: config,
		Planned: reply.Value, RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy,
	}
}

func (p *play) ask(ctx context.Context, prior client.Object, config cty.Value) (client.Change, error) {
	change, err := p.provider.Plan(ctx, p.resource, prior, contract.Propose(p.resource.Object, prior.Value, config), config)
	if err != nil {
		return change, p.malformedAs(contract.PlanValid, err)
	}
	p.Planned, p.legacy = true, change.Legacy
	p.seen = append(p.seen, change.Value)
	return change, nil
}

// finalPlan plans again with everything known, and holds that against the first
// plan. The new half of a replacement is planned as a create.
func (p *play) finalPlan(ctx context.Context, first plan, prior client.Object) (plan, error) {
	second, err := p.plan(ctx, prior, p.config.final)
	if err != nil {
		return plan{}, err
	}
	return second, p.record(contract.JudgeFinalPlan(first.shaping, second.deciding)...)
}
