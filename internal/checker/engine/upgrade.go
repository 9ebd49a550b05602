package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// schemaOf decodes a type's schema once.
func (e *Engine) schemaOf(name string) (*schema.Resource, error) {
	if known := e.schemas[name]; known != nil {
		return known, nil
	}
	resource, err := OldSchema(e.config.Catalog, name)
	e.schemas[name] = resource
	return resource, err
}

// OldSchema returns a type's schema in the version that is upgraded from. The error
// says why the upgrade rule cannot be checked.
func OldSchema(old *protocol.Catalog, name string) (*schema.Resource, error) {
	if !old.Has(name) {
		return nil, errors.New("the old version has no such type")
	}
	resource, err := old.Resource(name)
	if err != nil {
		return nil, fmt.Errorf("in the old version, %w", err)
	}
	return resource, nil
}

// upgradeStep has the old version create the object, and this one plan it. Unless
// that plan is empty, the old version deletes it again, and the step is not accepted.
// The old version's own faults are not reported.
func (p *play) upgradeStep(ctx context.Context, literal scenario.Value) (err error) {
	p.begin(trace.Apply)
	p.event().Old = true
	if p.engine.config.Old == nil || p.engine.config.Journal == nil {
		return errors.New("this scenario starts on an older version of the provider: add --from and --apply")
	}
	oldResource, unusable := p.engine.config.Old.schemaOf(p.resource.Name)
	if oldResource == nil {
		p.skipRule(contract.Upgrade, trace.Skip{Reason: unusable.Error()})
		return nil
	}
	old := &play{engine: p.engine.config.Old, resource: oldResource, suffix: p.suffix}
	defer func() {
		if p.outcome.Accepted == 0 {
			p.entry = journal.Entry{}
			err = errors.Join(p.recordError(ctx, err), old.cleanUp(ctx, false), old.removeOrphan(ctx))
			// The new version's process has not seen that delete, and may remember the object.
			p.engine.disconnect()
		}
		p.outcome.LeftBehind = old.outcome.LeftBehind
		p.outcome.Secrets = append(p.outcome.Secrets, old.secrets()...)
	}()
	if err := old.recordError(ctx, old.applyStep(ctx, literal)); err != nil || len(old.converged) == 0 {
		p.skipRule(contract.Upgrade, trace.Skip{Reason: "the old version applied none of the configurations cleanly"})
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
		if !isProviderError(cause) {
			return cause
		}
		p.outcome.Judged = append(p.outcome.Judged, contract.Upgrade)
		summary := fmt.Sprintf("The state that the old version wrote %s: %s", what, quote(cause))
		return p.record(contract.Violation{Rule: contract.Upgrade, Kind: contract.CallFailed, Summary: summary})
	}
	prior, err := p.openOldState(ctx, old)
	if err != nil {
		return fails("does not open", err)
	}
	next, err := p.plan(ctx, prior, p.config.final)
	if isProviderError(err) {
		// The configuration is at fault if it cannot be planned from nothing either.
		if _, err := p.callPlan(ctx, p.noObject(), p.config.final); err != nil {
			return err
		}
	}
	if err != nil {
		return fails("cannot be planned", err)
	}
	p.event().Action, p.outcome.Judged = next.action, append(p.outcome.Judged, contract.Upgrade)
	if next.action == contract.NoOp {
		p.outcome.Accepted++
		return p.store(prior)
	}
	kinds := map[contract.Action]contract.Kind{contract.Create: contract.ObjectGone, contract.Update: trace.PlansUpdate, contract.Replace: trace.PlansReplace}
	violation := contract.Violation{
		Rule: contract.Upgrade, Kind: kinds[next.action], Mismatches: next.actionCall.Reasons(),
		Summary: fmt.Sprintf("Under the same configuration, the new version wants to %s the object that the old one made.", next.action),
	}
	if next.action == contract.Create {
		violation.Summary = "The new version reports the object that the old one made gone, and wants to create it again."
	}
	severity := contract.Error
	if next.action == contract.Update {
		severity = contract.Warning
	}
	p.add(trace.Violation{Violation: violation, Severity: severity})
	return nil
}

// openOldState opens and refreshes the old version's state.
func (p *play) openOldState(ctx context.Context, old *play) (client.Object, error) {
	state := *old.entry.State
	p.entry, p.otherSchema = old.entry, true
	p.entry.State = &state
	if state.Identity != nil {
		version, had, oldErr := old.engine.provider.IdentityVersion(ctx, old.resource)
		current, has, err := p.engine.provider.IdentityVersion(ctx, p.resource)
		state.Identity = nil
		switch {
		case err != nil || oldErr != nil || !had || !has:
		case version == current:
			// Terraform makes no call then, and the plugin framework would refuse one.
			state.Identity = old.entry.State.Identity
		default:
			state.Identity, err = p.engine.provider.UpgradeIdentity(ctx, p.resource, version, old.entry.State.Identity)
		}
		if err != nil {
			return client.Object{}, err
		}
	}
	return p.refresh(ctx)
}

// dropUnknownAttributes removes from a stored state the attributes that a type lacks, as
// Terraform does when the schema has changed but its version has not.
func dropUnknownAttributes(state []byte, t cty.Type) ([]byte, error) {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	dropFrom(decoded, t)
	return json.Marshal(decoded)
}

func dropFrom(decoded any, t cty.Type) {
	switch decoded := decoded.(type) {
	case []any:
		for _, element := range decoded {
			if t.IsCollectionType() {
				dropFrom(element, t.ElementType())
			}
		}
	case map[string]any:
		for name, element := range decoded {
			switch {
			case t.IsMapType():
				dropFrom(element, t.ElementType())
			case !t.IsObjectType():
			case t.HasAttribute(name):
				dropFrom(element, t.AttributeType(name))
			default:
				delete(decoded, name)
			}
		}
	}
}
