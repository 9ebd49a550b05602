// Package schedule is the resource aws_autoscaling_schedule.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
)

const typeName = "aws_autoscaling_schedule"

type schedule struct {
	connection *awsconn.Connection
	now        func() time.Time
	registry   *awsresource.Registry
	// groups lets one write at a time into each group.
	groups *awsconn.Turnstile
}

var _ interface {
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
} = schedule{}

// New returns the resource's constructor.
func New(connection *awsconn.Connection, registry *awsresource.Registry, now func() time.Time) func() resource.Resource {
	groups := new(awsconn.Turnstile)
	return func() resource.Resource {
		return schedule{connection: connection, now: now, registry: registry, groups: groups}
	}
}

func (schedule) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = typeName, true
}

func (schedule) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = resourceSchema()
}

func (schedule) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = awsresource.IdentitySchema(awsresource.Names{
		"autoscaling_group_name": "The group's name.",
		"scheduled_action_name":  "The action's name.",
	})
}

func (s schedule) ValidateConfig(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
	s.registry.Validating()
}

func (s schedule) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	c := change{now: s.now()}
	exists := !req.State.Raw.IsNull()
	if exists {
		resp.Diagnostics.Append(req.State.Get(ctx, &c.prior)...)
	}
	if req.Plan.Raw.IsNull() {
		s.registry.Plan(ctx, c.prior.object(), req, resp)
		return
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &c.config)...)
	if exists && (c.config.Group != c.prior.Group || c.config.Name != c.prior.Name) {
		resp.RequiresReplace.Append(path.Root("autoscaling_group_name"), path.Root("scheduled_action_name"))
	}
	if resp.Diagnostics.HasError() {
		return
	}
	region := awsresource.PlanRegion(ctx, s.connection, awsresource.Placement{
		Configured: c.config.Region, Prior: c.prior.Region, Home: c.prior.home(), Exists: exists && len(resp.RequiresReplace) == 0,
	}, resp)
	if exists && len(resp.RequiresReplace) == 0 {
		c.private = privateKey.Load(ctx, req.Private)
		c.planned = planUpdate(c.config, c.prior, c.private)
	} else {
		c.planned = planCreate(c.config)
	}
	c.planned.Region = region
	// Terraform plans a replacement again, as a create. It is checked then.
	if c.planned != c.prior && len(resp.RequiresReplace) == 0 {
		resp.Diagnostics.Append(c.check()...)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, c.planned)...)
	if exists {
		s.registry.Plan(ctx, c.prior.object(), req, resp)
	} else {
		s.registry.Plan(ctx, c.planned.object(), req, resp)
	}
}

// home returns the region that the action is in. States from before version 6
// of the official provider have it only in the ARN.
func (m *model) home() string {
	parsed, _ := arn.Parse(m.ARN.ValueString()) // empty without an ARN
	return cmp.Or(m.Region.ValueString(), parsed.Region)
}

// checkAccount refuses an account that is not the action's; "" is not known. A
// read in another account would look like a deletion, or find an unrelated action.
func (m *model) checkAccount(account string) error {
	if own := accountOf(m.ARN.ValueString()); own != "" && account != "" && own != account {
		return fmt.Errorf("the action is in account %s, but the credentials belong to %s: use those of the right account", own, account)
	}
	return nil
}

func accountOf(actionARN string) string {
	parsed, _ := arn.Parse(actionARN) // empty without an ARN
	return parsed.AccountID
}

func (m *model) title() string {
	return fmt.Sprintf("the scheduled action %s of group %s", m.Name, m.Group)
}

func (m *model) object() awsresource.Object {
	object := awsresource.Object{Title: m.title(), Service: awsconn.AutoScalingService, Region: m.home()}
	if parts := []string{m.home(), m.Group.ValueString(), m.Name.ValueString()}; !slices.Contains(parts, "") {
		object.Key = fmt.Sprintf("%q", parts)
	}
	return object
}

func (s schedule) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state model
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	session, ok := awsresource.OpenToRefresh(ctx, s.connection, state.home(), &resp.Diagnostics)
	awsresource.Identify(ctx, resp.Identity, session, state.names())
	if !ok {
		return
	}
	m := privateKey.Load(ctx, req.Private)
	live, err := newClient(session, &state).find(ctx)
	gone := errors.Is(err, errNotFound)
	if gone || err == nil {
		err = state.checkAccount(cmp.Or(accountOf(live.arn), session.Account))
	}
	switch now := s.now(); {
	case err != nil:
		resp.Diagnostics.AddError("Cannot read "+state.title(), awsconn.Explain(err))
		return
	case !gone:
		state, m = refreshed(state, m, live, now)
	case state.action().hasNoRunsLeft(now):
		m.Finished = true
	default:
		s.registry.ForgetPlans(ctx, state.object())
		resp.State.RemoveResource(ctx)
		return
	}
	state.Region = types.StringValue(session.Region)
	s.registry.Refreshed(ctx, state.object(), resp)
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
	resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
}

func (s schedule) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	imported, ok := awsresource.BeginImport(ctx, s.connection, req, &resp.Diagnostics)
	if !ok {
		return
	}
	group, name, _ := strings.Cut(imported.ID, "/")
	group = cmp.Or(group, imported.Identity.Get("autoscaling_group_name").Text())
	name = cmp.Or(name, imported.Identity.Get("scheduled_action_name").Text())
	if group == "" || name == "" {
		resp.Diagnostics.AddError("Invalid import ID", fmt.Sprintf("%q does not name a group and an action. Write GROUP/ACTION or GROUP/ACTION@REGION.", req.ID))
		return
	}
	state := model{ID: types.StringValue(name), Name: types.StringValue(name), Group: types.StringValue(group), Region: types.StringValue(imported.Session.Region)}
	awsresource.Identify(ctx, resp.Identity, imported.Session, state.names())
	resp.Diagnostics.Append(s.registry.Imported(ctx, state.object(), resp.Private)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
}
