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
	// actionCall is the call that gave the action, and valuesCall the one that gave the
	// values. They differ for a replacement, which is planned again from no state.
	actionCall, valuesCall contract.PlanCall
}

func (p *play) noObject() client.Object { return client.Object{Value: cty.NullVal(p.resource.Type)} }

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

// load has the provider upgrade the stored state, as Terraform does before each use.
// The call is not repeated for the same state.
func (p *play) load(ctx context.Context) (client.Object, error) {
	state := p.entry.State
	if state == nil {
		return p.noObject(), nil
	}
	if p.restartEachPhase || !bytes.Equal(state.Attributes, p.upgraded.from) {
		value, err := p.upgradeState(ctx, state)
		if err != nil {
			return client.Object{}, err
		}
		p.upgraded.from, p.upgraded.to = state.Attributes, cty.UnknownAsNull(value)
	}
	return client.Object{Value: p.upgraded.to, Private: state.Private, Identity: state.Identity}, nil
}

func (p *play) upgradeState(ctx context.Context, state *journal.State) (_ cty.Value, err error) {
	attributes := state.Attributes
	if state.SchemaVersion > p.resource.Version {
		return cty.NilVal, client.Reject(fmt.Sprintf("the state has schema version %d, and the provider knows only %d", state.SchemaVersion, p.resource.Version))
	}
	if p.otherSchema && state.SchemaVersion == p.resource.Version {
		if attributes, err = dropUnknownAttributes(attributes, p.resource.Type); err != nil {
			return cty.NilVal, client.Reject(fmt.Sprintf("the state is not valid JSON: %v", err))
		}
	}
	return p.engine.provider.Upgrade(ctx, p.resource, state.SchemaVersion, attributes)
}

// slowRead is the time from which on a Read is not repeated while nothing has
// happened to the object, as between one step's last plan and the next one's first.
const slowRead = time.Second

func (p *play) refresh(ctx context.Context) (client.Object, error) {
	if p.cachedRead != nil {
		return *p.cachedRead, nil
	}
	stored, err := p.load(ctx)
	if err != nil || stored.Value.IsNull() {
		return stored, err
	}
	began := time.Now()
	current, err := p.read(ctx, stored)
	if err == nil {
		err = p.judgeIdentity(contract.Converge, "The refresh", current.Identity)
	}
	if err == nil && !p.restartEachPhase && time.Since(began) > slowRead {
		p.cachedRead = &current
	}
	return current, err
}

func (p *play) read(ctx context.Context, stored client.Object) (client.Object, error) {
	current, err := p.engine.provider.Read(ctx, p.resource, stored)
	if err != nil || current.Value.IsNull() {
		return p.noObject(), err
	}
	if len(contract.CheckWriteOnly(p.resource.Object, current.Value)) > 0 {
		return p.noObject(), client.Reject("the refresh returned a value for a write-only attribute")
	}
	current.Value = cty.UnknownAsNull(contract.NormaliseBlocks(p.resource.Object, current.Value))
	p.valuesSeen = append(p.valuesSeen, current.Value)
	p.life.Read = &contract.ReadCall{Schema: p.resource.Object, Prior: stored.Value, Result: current.Value}
	return current, nil
}

// validate makes one call for each configuration. Terraform repeats it, but the
// answer depends on nothing else.
func (p *play) validate(ctx context.Context, config cty.Value) error {
	if !p.restartEachPhase && slices.ContainsFunc(p.validated, config.RawEquals) {
		return nil
	}
	err := p.engine.provider.Validate(ctx, p.resource, config)
	p.failedValidation = err != nil
	if err == nil {
		p.validated = append(p.validated, config)
	}
	return err
}

// plan validates, plans, judges the plan and chooses the action.
func (p *play) plan(ctx context.Context, prior client.Object, config cty.Value) (plan, error) {
	p.whileUnknown = !config.IsWhollyKnown()
	if err := p.validate(ctx, config); err != nil {
		return plan{}, err
	}
	kept := p.ignoreChanges(prior.Value, config)
	change, err := p.callPlan(ctx, prior, kept)
	if err != nil {
		return plan{}, err
	}
	actionCall := p.planCall(prior, kept, change)
	p.life.Plan, p.life.FinalPlan = &actionCall, nil
	if err := p.record(contract.JudgePlan(actionCall)...); err != nil {
		return plan{}, err
	}
	if change.Legacy {
		change.Value = p.ignoreChanges(prior.Value, change.Value)
		actionCall.Planned = change.Value
	}
	action, valuesCall := actionCall.Action(), actionCall
	if action == contract.Update || action == contract.NoOp {
		if err := p.judgeIdentity(contract.PlanValid, "The plan for an existing object", change.Identity); err != nil {
			return plan{}, err
		}
	}
	if action == contract.Replace {
		fresh := p.noObject()
		fresh.Private, fresh.Identity = change.Private, change.Identity
		if change, err = p.callPlan(ctx, fresh, config); err != nil {
			return plan{}, err
		}
		valuesCall = p.planCall(fresh, config, change)
	}
	p.whileUnknown = false
	return plan{Object: change.Object, action: action, prior: prior, actionCall: actionCall, valuesCall: valuesCall}, nil
}

func (p *play) planCall(prior client.Object, config cty.Value, reply client.Change) contract.PlanCall {
	return contract.PlanCall{
		Schema: p.resource.Object, Prior: prior.Value, Config: config,
		Planned: reply.Value, RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy,
	}
}

func (p *play) callPlan(ctx context.Context, prior client.Object, config cty.Value) (client.Change, error) {
	change, err := p.engine.provider.Plan(ctx, p.resource, prior, contract.Propose(p.resource.Object, prior.Value, config), config)
	if err != nil {
		return change, p.recordMalformed(contract.PlanValid, err)
	}
	p.outcome.Planned, p.outcome.Legacy = true, change.Legacy
	p.valuesSeen = append(p.valuesSeen, change.Value)
	return change, nil
}

// finalPlan plans again with everything known, and checks that against the first
// plan. The new half of a replacement is planned as a create.
func (p *play) finalPlan(ctx context.Context, first plan, prior client.Object) (plan, error) {
	second, err := p.plan(ctx, prior, p.config.final)
	if err != nil {
		return plan{}, err
	}
	p.life.Plan, p.life.FinalPlan = &first.valuesCall, &second.actionCall
	return second, p.record(contract.JudgeFinalPlan(first.valuesCall, second.actionCall)...)
}
