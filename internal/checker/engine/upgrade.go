package engine

import (
	"context"
	"errors"
	"fmt"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/schema"
)

// schemaOf returns nil for a type that this version lacks.
func (e *Engine) schemaOf(name string) *schema.Resource {
	if e.schemas == nil {
		e.schemas = map[string]*schema.Resource{}
	}
	if _, known := e.schemas[name]; !known {
		e.schemas[name], _ = e.Catalog.Resource(name) // one that is invalid is as good as absent
	}
	return e.schemas[name]
}

// upgradeStep has the old version create the object, and this one plan it. Unless
// that plan is empty, the old version deletes it again, and the step is not accepted.
// The old version's own faults are no findings.
func (p *play) upgradeStep(ctx context.Context, literal scenario.Value) (err error) {
	p.begin(trace.Apply)
	p.event().Old = true
	if p.Old == nil || p.Journal == nil {
		return errors.New("this scenario starts on an older version of the provider: add --from and --apply")
	}
	old := &play{Engine: p.Old, resource: p.Old.schemaOf(p.resource.Name)}
	if old.resource == nil {
		p.leave(contract.Upgrade, "the old version has no such type")
		return nil
	}
	defer func() {
		if p.Accepted == 0 {
			p.entry = journal.Entry{}
			err = errors.Join(p.settle(ctx, err), old.cleanUp(ctx, false))
		}
		p.LeftBehind = old.LeftBehind
		for _, value := range old.seen {
			p.Secrets = append(p.Secrets, old.resource.Shape().Secrets(value)...)
		}
	}()
	if err := old.settle(ctx, old.applyStep(ctx, literal)); err != nil || len(old.settled) == 0 {
		p.leave(contract.Upgrade, "the old version applied none of the configurations cleanly")
		return err
	}
	p.event().Action = contract.Create

	p.begin(trace.Plan)
	if err := p.decode(literal); err != nil {
		return client.Reject(err.Error())
	}
	if err := p.nextPhase(ctx, false); err != nil {
		return err
	}
	if err := p.validate(ctx, p.config.final); err != nil {
		return err
	}
	return p.judgeUpgrade(ctx, old)
}

func (p *play) judgeUpgrade(ctx context.Context, old *play) error {
	fails := func(what string, cause error) error {
		if !isAnswer(cause) {
			return cause
		}
		p.Judged = append(p.Judged, contract.Upgrade)
		return p.record(contract.Violation{Rule: contract.Upgrade, Kind: contract.CallFailed, Summary: fmt.Sprintf("The state that the old version wrote %s: %s", what, quote(cause))})
	}
	prior, err := p.takeOver(ctx, old)
	if err != nil {
		return fails("does not open", err)
	}
	next, err := p.plan(ctx, prior, p.config.final)
	if isAnswer(err) {
		// The configuration is to blame if it cannot be planned from nothing either.
		if _, err := p.ask(ctx, p.nothing(), p.config.final); err != nil {
			return err
		}
	}
	if err != nil {
		return fails("cannot be planned", err)
	}
	p.event().Action, p.Judged = next.action, append(p.Judged, contract.Upgrade)
	severity, broken := rateUpgrade(next.action)
	if !broken {
		p.Accepted++
		return p.store(prior)
	}
	kinds := map[contract.Action]contract.Kind{contract.Create: contract.ObjectGone, contract.Update: trace.PlansUpdate, contract.Replace: trace.PlansReplace}
	violation := contract.Violation{
		Rule: contract.Upgrade, Kind: kinds[next.action], Mismatches: next.deciding.Reasons(),
		Summary: fmt.Sprintf("Under the same configuration, the new version wants to %s the object that the old one made.", next.action),
	}
	if next.action == contract.Create {
		violation.Summary = "The new version reports the object that the old one made gone, and wants to create it again."
	}
	p.add(trace.Violation{Violation: violation, Severity: severity})
	return nil
}

// takeOver opens and refreshes the old version's state.
func (p *play) takeOver(ctx context.Context, old *play) (client.Object, error) {
	state := *old.entry.State
	p.entry, p.foreign = old.entry, true
	p.entry.State = &state
	if state.Identity != nil {
		version, had, oldErr := old.provider.IdentityVersion(ctx, old.resource)
		_, has, err := p.provider.IdentityVersion(ctx, p.resource)
		if state.Identity = nil; err == nil && oldErr == nil && had && has {
			state.Identity, err = p.provider.UpgradeIdentity(ctx, p.resource, version, old.entry.State.Identity)
		}
		if err != nil {
			return client.Object{}, err
		}
	}
	return p.refresh(ctx)
}
