package diagnose

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
)

// errNoResult is an answer of the provider from which nothing can be judged.
var errNoResult = errors.New("the provider gave no result")

// planNext makes the calls of the plan that follows an apply. It returns nil if
// that plan is empty.
func planNext(ctx context.Context, send protocol.Handler, a applied, ignored ignoredAttributes) (*fault, error) {
	ask := func(call protocol.Call, prepared error) error {
		if prepared != nil {
			return errNoResult
		}
		if call.Request.Defines("client_capabilities") {
			call.Request.Copy("client_capabilities", a.configure, "client_capabilities")
		}
		if err := send(ctx, call); err != nil {
			return err
		}
		if !call.Answered() {
			return errNoResult
		}
		return nil
	}
	object := a.resource.Object

	upgrade, err := upgradeAfter(a)
	if err := ask(upgrade, err); err != nil {
		return nil, err
	}
	stored, err := upgrade.Reply.Value("upgraded_state", object.Type)
	if err != nil {
		return nil, errNoResult
	}

	read, err := protocol.ReadAfter(a.call, cty.UnknownAsNull(stored), object.Type)
	if err := ask(read, err); err != nil {
		return nil, err
	}
	refreshed, err := read.DecodeRead(object)
	if err != nil {
		return nil, errNoResult
	}
	refreshed.Result = cty.UnknownAsNull(contract.NormaliseBlocks(object, refreshed.Result))

	plan, err := planAfter(a, read, refreshed.Result, ignored.apply(object, refreshed.Result, a.decoded.Config))
	if err := ask(plan, err); err != nil {
		return nil, err
	}
	next, err := plan.DecodePlan(object)
	if err != nil {
		return nil, errNoResult
	}
	if next.Legacy {
		// The CLI undoes what the legacy SDK has planned at ignored attributes.
		next.Planned = ignored.apply(object, next.Prior, next.Planned)
	}
	if violations := contract.JudgeConverge(next); len(violations) > 0 {
		return &fault{a.resource, violations[0], calls{Apply: &a.decoded, Read: &refreshed, NextPlan: &next}}, nil
	}
	return nil, nil
}

// upgradeAfter opens an apply's result as the CLI opens stored state.
func upgradeAfter(a applied) (protocol.Call, error) {
	call := protocol.NewCall(protocol.UpgradeState, a.call.Version)
	stored, err := ctyjson.Marshal(a.decoded.Result, a.resource.Type)
	protocol.Set(call.Request, "type_name", a.resource.Name)
	protocol.Set(call.Request, "version", a.resource.Version)
	protocol.Set(call.Request.Edit("raw_state"), "json", stored)
	return call, err
}

func planAfter(a applied, read protocol.Call, prior, config cty.Value) (protocol.Call, error) {
	call, t := protocol.NewCall(protocol.Plan, a.call.Version), a.resource.Type
	protocol.Set(call.Request, "type_name", a.resource.Name)
	call.Request.Copy("provider_meta", a.call.Request, "provider_meta")
	if !prior.IsNull() {
		call.Request.Copy("prior_private", read.Reply, "private")
		call.Request.Copy("prior_identity", read.Reply, "new_identity")
	}
	return call, errors.Join(
		call.Request.SetValue("prior_state", prior, t),
		call.Request.SetValue("config", config, t),
		call.Request.SetValue("proposed_new_state", contract.Propose(a.resource.Object, prior, config), t),
	)
}
