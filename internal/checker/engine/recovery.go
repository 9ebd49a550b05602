package engine

import (
	"context"
	"errors"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// judgeRecovery does what a user does after a create or an update has failed and left
// an object in the state: a plan with its refresh, and then a destroy.
func (p *play) judgeRecovery(ctx context.Context) error {
	failed := "After a failed " + string(p.failedAction)
	p.begin(trace.Plan)
	if err := p.nextPhase(ctx, false); err != nil {
		return err
	}
	p.cachedRead = nil
	prior, err := p.refresh(ctx)
	if err != nil {
		return p.mustSucceed(contract.Recovery, failed+", the refresh fails", err)
	}
	// A failed create taints its object, and Terraform plans the successor from no state.
	tainted := p.failedAction == contract.Create && !prior.Value.IsNull()
	if tainted {
		prior = p.noObject()
	}
	next, err := p.plan(ctx, prior, p.config.final)
	if err != nil {
		return p.mustSucceed(contract.Recovery, failed+", the same configuration can no longer be planned", err)
	}
	p.event().Action = next.action
	if tainted {
		p.event().Action = contract.Replace
	}
	p.begin(trace.Destroy)
	// The object may live on under its last good state, which stays in the journal for the clean-up.
	lastGood := p.entry
	lastGood.State, lastGood.LastGood = p.entry.LastGood, nil
	if err := p.destroy(ctx); err != nil || p.entry.State != nil || lastGood.State == nil {
		return p.mustSucceed(contract.Recovery, failed+", the destroy fails", err)
	}
	p.entry = lastGood
	return p.engine.config.Journal.Record(&p.entry)
}

// mustSucceed records a provider's error as a violation, since the configuration cannot
// be its cause. It returns any other error as it is.
func (p *play) mustSucceed(rule contract.Rule, what string, err error) error {
	if !isProviderError(err) || errors.As(err, new(*client.TransportError)) {
		return err
	}
	return p.record(contract.Violation{Rule: rule, Kind: contract.CallFailed, Summary: what + ": " + quote(err)})
}
