package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/plugin"
)

// apply does what `terraform apply` does.
func (p *play) apply(ctx context.Context, config cty.Value) error {
	first, err := p.planPhase(ctx, config)
	if err != nil {
		return err
	}
	p.jumpBeforeApply()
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
	if first.action == contract.Replace && p.lifecycle.CreateBeforeDestroy {
		return p.replaceCreatingFirst(ctx, first, prior)
	}
	if first.action == contract.Replace {
		if err := p.delete(ctx, prior); err != nil {
			return err
		}
		prior = p.noObject()
	}
	second, err := p.finalPlan(ctx, first, prior)
	if err != nil || second.action == contract.NoOp {
		return err
	}
	return p.applyPlan(ctx, second)
}

// applyPlan creates or updates, stores the result and judges it.
func (p *play) applyPlan(ctx context.Context, planned plan) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	creating := planned.action == contract.Create
	if creating {
		p.entry = journal.Entry{Resource: p.resource.Name, Config: p.config.literal.Masked(p.resource.Object).String()}
		if err := p.engine.config.Journal.Record(&p.entry); err != nil {
			return err
		}
	}
	result, err := p.engine.provider.Apply(ctx, p.resource, planned.prior.Value, planned.Object, p.config.final, configuredWait(p.config.final))
	p.valuesSeen = append(p.valuesSeen, result.Value)
	if creating && errors.As(err, new(*client.NotSent)) {
		return cmp.Or(p.store(p.noObject()), err)
	}

	// A create without an answer may have made anything, so its entry stays open.
	rejected := errors.As(err, new(*client.Rejection)) && !errors.As(err, new(*client.TransportError))
	if rejected {
		p.failedAction = planned.action
	}
	if crashed := errors.As(err, new(*plugin.Crash)); creating && (rejected || crashed) && result.Value.IsNull() {
		p.failedCreate = &failedCreate{crashed: crashed, entry: p.entry, planned: planned.Object}
	} else if creating && err == nil {
		p.keepSample(result.Object)
	} else if creating {
		p.entry.Tainted = rejected
	}
	if err != nil && !creating {
		p.entry.LastGood = p.entry.State
	}
	if !result.Value.IsNull() || creating && (err == nil || rejected) {
		if err := p.store(result.Object); err != nil {
			return err
		}
	}
	call := contract.ApplyCall{
		Schema: p.resource.Object, Prior: planned.prior.Value, Config: p.config.final, Planned: planned.Value,
		Result: result.Value, Legacy: result.Legacy, Failed: err != nil,
	}
	p.life.Apply = &timeline.Applied{ApplyCall: call}
	violations := contract.JudgeApply(call)
	if broken := p.record(violations...); broken != nil {
		p.failedAction = ""
		return broken
	}
	if err == nil {
		p.outcome.Applied = result.Value
		err = p.judgeIdentity(contract.ApplyResult, "The result of apply", result.Identity)
	}
	p.judgeStaleValues(call, violations)
	return p.recordMalformed(contract.ApplyResult, err)
}

// judgeStaleValues picks, from what Terraform tolerates in the result of an update, the
// computed values that the plan showed as staying. Whatever refers to one is planned
// with the old value, and so lags by one apply or fails its final plan.
func (p *play) judgeStaleValues(call contract.ApplyCall, violations []contract.Violation) {
	if call.Prior.IsNull() || len(violations) == 0 || !violations[0].Tolerated {
		return
	}
	if stale := diagnose.LikelyUsed(call, diagnose.StaleValues(call, violations[0].Mismatches)); len(stale) > 0 {
		p.add(trace.Violation{Severity: contract.Warning, Violation: contract.Violation{
			Rule: contract.ApplyResult, Kind: trace.StaleForDependents, Mismatches: stale,
			Summary: "The plan keeps a computed value that the update then changes, so whatever refers to it lags by one apply.",
		}})
	}
}

// store makes an object the state, in the journal too. Null removes it.
func (p *play) store(object client.Object) error {
	p.cachedRead = nil
	if object.Value.IsNull() {
		id := p.entry.ID
		p.entry = journal.Entry{}
		if id == 0 {
			return nil
		}
		return p.engine.config.Journal.Forget(id)
	}
	attributes, err := ctyjson.Marshal(cty.UnknownAsNull(object.Value), p.resource.Type)
	if err != nil {
		return client.Reject(fmt.Sprintf("the result cannot be stored: %v", err))
	}
	p.entry.State = &journal.State{SchemaVersion: p.resource.Version, Attributes: attributes, Private: object.Private, Identity: object.Identity}
	return p.engine.config.Journal.Record(&p.entry)
}
