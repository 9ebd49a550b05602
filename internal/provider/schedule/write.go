package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
)

func (s schedule) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config, planned model
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.HasError() {
		return
	}
	session, ok := awsresource.Open(ctx, s.connection, planned.home(), &resp.Diagnostics)
	if !ok {
		return
	}
	planned.Region = types.StringValue(session.Region)
	m := privateState{}.afterApply(&config, &planned, s.now())
	var existing *action
	s.registry.Create(ctx, planned.object(), resp, awsresource.Creation{
		IsVacant: func() (bool, error) {
			live, err := newClient(session, &planned).find(ctx)
			// An action that is past is only waiting to be removed.
			if errors.Is(err, errNotFound) || (err == nil && live.isPast(s.now())) {
				existing = nil
				return true, nil
			}
			existing = &live
			return false, err
		},
		Write: func() bool {
			if existing != nil {
				if names := differences(request(&planned, &model{}, m, s.now()), *existing, *existing, s.now()); len(names) > 0 {
					resp.Diagnostics.Append(refuseExisting(&config, names))
					return false
				}
			}
			live, written, err := s.write(ctx, session, &planned, &model{}, m)
			switch {
			case !written:
				resp.Diagnostics.AddError("Cannot create "+planned.title(), awsconn.Explain(err))
				return false
			case err != nil:
				resp.Diagnostics.AddError("Cannot confirm the creation of "+planned.title(), awsconn.Explain(err))
			case existing != nil:
				resp.Diagnostics.Append(awsresource.TakeoverWarning(planned.object()))
			}
			awsresource.Identify(ctx, resp.Identity, session, planned.names())
			resp.Diagnostics.Append(resp.State.Set(ctx, applied(planned, live))...)
			resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
			return true
		},
	})
}

func refuseExisting(config *model, differing []string) diag.Diagnostic {
	advice := awsresource.ImportAdvice(typeName, config.Group.ValueString()+"/"+config.Name.ValueString(), config.Region)
	return diag.NewErrorDiagnostic("The scheduled action already exists", fmt.Sprintf(
		"Creating %s would overwrite the one that is there, which differs in %s. %s", config.title(), strings.Join(differing, ", "), advice))
}

func (s schedule) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, planned, prior model
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.HasError() {
		return
	}
	s.registry.ForgetPlans(ctx, prior.object())
	session, ok := awsresource.Open(ctx, s.connection, cmp.Or(planned.home(), prior.home()), &resp.Diagnostics)
	if !ok {
		return
	}
	if err := prior.checkAccount(session.Account); err != nil {
		resp.Diagnostics.AddError("Cannot update "+planned.title(), awsconn.Explain(err))
		return
	}
	now, live := s.now(), prior.action()
	before := privateKey.Load(ctx, req.Private)
	m := before.afterApply(&config, &planned, now)
	if wanted := planned.action(); wanted.isPast(now) || (before.Finished && wanted.hasNoRunsLeft(now)) {
		m.Finished = true
		resp.Diagnostics.AddWarning("Only the state was updated",
			"No run is left of "+planned.title()+", so nothing was sent to Auto Scaling. Move its times into the future to run it again.")
	} else {
		var err error
		if live, _, err = s.write(ctx, session, &planned, &prior, m); err != nil {
			resp.Diagnostics.AddError("Cannot update "+planned.title(), awsconn.Explain(err))
			return
		}
	}
	awsresource.Identify(ctx, resp.Identity, session, planned.names())
	resp.Diagnostics.Append(resp.State.Set(ctx, applied(planned, live))...)
	resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
}

// write sends a plan and reads it back. written is true if the server may have
// taken the request, even though the rest failed.
func (s schedule) write(ctx context.Context, session awsconn.Session, planned, prior *model, m privateState) (live action, written bool, err error) {
	c := newClient(session, planned)
	leave, err := s.groups.Enter(ctx, session.Region+"/"+c.group)
	if err != nil {
		return action{}, false, err
	}
	// Built only now: the start may have passed during the wait.
	sent := request(planned, prior, m, s.now())
	err = c.put(ctx, sent)
	leave()
	if err != nil {
		return action{}, awsconn.MayHaveArrived(err), err
	}
	live, err = c.confirm(ctx, sent, prior.action(), s.now)
	return live, true, err
}

// applied fills in what the plan left unknown. The rest stays as planned even
// if the server has moved on since; the next refresh catches up.
func applied(planned model, live action) model {
	if planned.ARN.IsUnknown() {
		planned.ARN = types.StringValue(live.arn)
	}
	if planned.Start.IsUnknown() {
		planned.Start = formatTime(live.start, planned.Start)
	}
	return planned
}

func (s schedule) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state model
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	session, ok := awsresource.Open(ctx, s.connection, state.home(), &resp.Diagnostics)
	if !ok {
		return
	}
	state.Region = types.StringValue(session.Region)
	s.registry.Delete(ctx, state.object(), req, resp, func() error { return s.remove(ctx, session, &state) })
}

func (s schedule) remove(ctx context.Context, session awsconn.Session, state *model) error {
	if err := state.checkAccount(session.Account); err != nil {
		return err
	}
	c := newClient(session, state)
	leave, err := s.groups.Enter(ctx, session.Region+"/"+c.group)
	if err != nil {
		return err
	}
	defer leave()
	return c.delete(ctx, state.ARN.ValueString())
}
