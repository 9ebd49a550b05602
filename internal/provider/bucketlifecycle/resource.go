// Package bucketlifecycle is the resource aws_s3_bucket_lifecycle_configuration.
//
// It works on Terraform's values directly: a bucket can have a thousand rules,
// each a dozen blocks deep and wide, and any part of them may be unknown.
package bucketlifecycle

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

const typeName = "aws_s3_bucket_lifecycle_configuration"

type configuration struct {
	connection *awsconn.Connection
	now        func() time.Time
	registry   *awsresource.Registry
	// deletions maps a bucket to a privateState. See lastDeletion.
	deletions *sync.Map
}

var _ interface {
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
	resource.ResourceWithUpgradeState
} = configuration{}

// New returns the resource's constructor.
func New(connection *awsconn.Connection, registry *awsresource.Registry, now func() time.Time) func() resource.Resource {
	c := configuration{connection: connection, now: now, registry: registry, deletions: new(sync.Map)}
	return func() resource.Resource { return c }
}

func (configuration) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = typeName, true
}

func (configuration) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = resourceSchema(ctx)
}

func (configuration) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = awsresource.IdentitySchema(awsresource.Names{"bucket": "The bucket's name."})
}

func names(resource tfvalue.Value) awsresource.Names {
	return awsresource.Names{"bucket": resource.Get("bucket").Text()}
}

func title(resource tfvalue.Value) string {
	return fmt.Sprintf("the lifecycle rules of bucket %q", resource.Get("bucket").Text())
}

func objectOf(resource tfvalue.Value) awsresource.Object {
	return awsresource.Object{Key: resource.Get("bucket").Text(), Title: title(resource), Service: awsconn.S3Service, Region: resource.Get("region").Text()}
}

func (c configuration) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	c.registry.Validating()
	resp.Diagnostics = validate(tfvalue.Of(req.Config.Raw))
}

func (c configuration) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config, prior := tfvalue.Of(req.Config.Raw), tfvalue.Of(req.State.Raw)
	if req.Plan.Raw.IsNull() {
		c.registry.Plan(ctx, objectOf(prior), req, resp)
		return
	}
	if prior.IsSet() && !config.Get("bucket").Equal(prior.Get("bucket").Value) {
		resp.RequiresReplace.Append(path.Root("bucket"))
	}
	region := awsresource.PlanRegion(ctx, c.connection, awsresource.Placement{
		Configured: asString(config.Get("region")), Prior: asString(prior.Get("region")),
		Home: prior.Get("region").Text(), Exists: prior.IsSet() && len(resp.RequiresReplace) == 0,
	}, resp)
	m := privateKey.Load(ctx, req.Private)
	planned := with(plan(config, prior, m), fields{"region": fromString(region)})
	resp.Plan.Raw = planned.Value
	// Terraform plans a replacement again, as a create. It is checked then.
	if len(resp.RequiresReplace) == 0 && (!prior.IsSet() || !planned.Equal(prior.Value)) {
		resp.Diagnostics = append(resp.Diagnostics, check(planned)...)
	}
	if prior.IsSet() {
		resp.Diagnostics.Append(warnOfKnownDrops(planned, prior, m)...)
		c.registry.Plan(ctx, objectOf(prior), req, resp)
		return
	}
	c.registry.Plan(ctx, objectOf(planned), req, resp)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(c.previewCreate(ctx, planned)...)
	}
}

func asString(v tfvalue.Value) types.String {
	switch {
	case !v.IsKnown():
		return types.StringUnknown()
	case !v.IsSet():
		return types.StringNull()
	}
	return types.StringValue(v.Text())
}

func fromString(s types.String) tftypes.Value {
	if s.IsUnknown() {
		return unknown(tftypes.String)
	}
	return tftypes.NewValue(tftypes.String, s.ValueStringPointer())
}

func (c configuration) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := tfvalue.Of(req.State.Raw)
	session, ok := awsresource.OpenToRefresh(ctx, c.connection, state.Get("region").Text(), &resp.Diagnostics)
	awsresource.Identify(ctx, resp.Identity, session, names(state))
	if !ok {
		return
	}
	m := privateKey.Load(ctx, req.Private)
	live, err := newClient(session, state).refresh(ctx, state, m, c.now())
	if home := awsconn.BucketRegion(err); home != "" && home != session.Region && state.Get("region").Text() == "" {
		// The state is older than `region`, and a refresh cannot see the configured one.
		if session, ok = awsresource.Open(ctx, c.connection, home, &resp.Diagnostics); !ok {
			return
		}
		awsresource.Identify(ctx, resp.Identity, session, names(state))
		live, err = newClient(session, state).refresh(ctx, state, m, c.now())
	}
	switch {
	case err != nil:
		resp.Diagnostics.AddError("Cannot read "+title(state), awsconn.Explain(err))
	case len(live.rules) == 0:
		c.registry.ForgetPlans(ctx, objectOf(state))
		resp.State.RemoveResource(ctx)
	default:
		c.registry.Refreshed(ctx, objectOf(state), resp)
		if len(m.Dropped) > 0 {
			m = m.stillDropped(live.lifecycle)
			resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
		}
		state = asHeld(state, live.lifecycle, m)
		resp.State.Raw = with(state, fields{"region": text(session.Region)}).Value
	}
}

func (c configuration) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	imported, ok := awsresource.BeginImport(ctx, c.connection, req, &resp.Diagnostics)
	if !ok {
		return
	}
	bucket, owner, ok := parseResourceID(cmp.Or(imported.ID, imported.Identity.Get("bucket").Text()))
	if !ok {
		resp.Diagnostics.AddError("Invalid import ID",
			fmt.Sprintf("%q does not name a bucket. Write BUCKET or BUCKET,ACCOUNT_ID, and add @REGION for another region.", cmp.Or(req.ID, bucket)))
		return
	}
	state := tfvalue.Of(shapeOf(tfvalue.Of(resp.State.Raw)).build(fields{
		"id": text(resourceID(bucket, owner)), "bucket": text(bucket), ownerName: text(owner),
		"region": text(imported.Session.Region), minimumSizeName: text(minimumSizeOf(bucket)),
	}))
	resp.State.Raw = state.Value
	awsresource.Identify(ctx, resp.Identity, imported.Session, names(state))
	resp.Diagnostics.Append(c.registry.Imported(ctx, objectOf(state), resp.Private)...)
}

func (configuration) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			state, err := upgradeFromVersion0(req.RawState.JSON, resp.State.Schema.Type().TerraformType(ctx))
			if err != nil {
				resp.Diagnostics.AddError("Cannot read the saved state", "It is not what version 4 or 5 of the official provider writes: "+err.Error())
				return
			}
			resp.State.Raw = state
		},
	}}
}
