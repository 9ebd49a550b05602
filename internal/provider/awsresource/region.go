// Package awsresource holds what the AWS resources do alike: their region,
// their identity and their import IDs.
package awsresource

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsconn"
)

// RegionAttribute returns the schema of a resource's `region`.
func RegionAttribute() schema.Attribute {
	return schema.StringAttribute{
		Optional: true, Computed: true,
		MarkdownDescription: "The region, by default the provider's. Changing it replaces the resource.",
		Validators:          []validator.String{stringvalidator.LengthAtLeast(1)},
	}
}

// A Placement holds what decides a resource's planned region.
type Placement struct {
	Configured, Prior types.String
	// Home is where the object is, or "" if the state does not tell.
	Home string
	// Exists is false if the plan creates the object, or replaces it anyway.
	Exists bool
}

// PlanRegion returns the planned region, and adds to resp what follows from it,
// and from the account.
func PlanRegion(ctx context.Context, connection *awsconn.Connection, p Placement, resp *resource.ModifyPlanResponse) types.String {
	region := p.plan(ctx, connection, resp)
	if !region.IsUnknown() && !resp.Diagnostics.HasError() {
		if err := connection.CheckAccount(ctx, region.ValueString()); err != nil {
			resp.Diagnostics.AddError(cannotConnect, awsconn.Explain(err))
		}
	}
	return region
}

// plan never lets an object follow the provider to another region. That is far
// more often a wrong AWS_REGION than a move, and the replacement would delete
// the object before it failed to create one.
func (p Placement) plan(ctx context.Context, connection *awsconn.Connection, resp *resource.ModifyPlanResponse) types.String {
	at := path.Root("region")
	if !p.Configured.IsNull() {
		if !p.Configured.IsUnknown() {
			if err := connection.CheckRegion(p.Configured.ValueString()); err != nil {
				resp.Diagnostics.AddAttributeError(at, "Invalid region", err.Error())
			}
		}
		if p.Exists && (p.Configured.IsUnknown() || (p.Home != "" && p.Home != p.Configured.ValueString())) {
			resp.RequiresReplace.Append(at)
		}
		return p.Configured
	}
	region, err := connection.DefaultRegion(ctx)
	if err == nil {
		err = connection.CheckRegion(region)
	}
	switch {
	case errors.Is(err, awsconn.ErrUnknown):
	case err != nil:
		resp.Diagnostics.AddAttributeError(at, "Cannot tell the region", awsconn.Explain(err))
	case !p.Exists:
		return types.StringValue(region)
	case p.Home != "" && p.Home != region:
		resp.Diagnostics.AddAttributeError(at, "The provider is set to another region", fmt.Sprintf(
			"This resource is in %[1]s, but the provider's region is %[2]s. Correct the provider's region, "+
				"or set region = %[1]q on the resource to keep it where it is, or region = %[2]q to replace it there.", p.Home, region))
	}
	if p.Exists {
		return p.Prior
	}
	return types.StringUnknown()
}

// OpenToRefresh is Connection.Open for a Read. While the provider's block is
// unknown it only warns, and the state is kept.
func OpenToRefresh(ctx context.Context, connection *awsconn.Connection, region string, diags *diag.Diagnostics) (session awsconn.Session, ok bool) {
	session, err := connection.Open(ctx, region)
	switch {
	case errors.Is(err, awsconn.ErrUnknown):
		diags.AddWarning("Not refreshed",
			"The provider's aws block depends on values that are not known until apply, so this plan compares with the saved state and shows no drift.")
	case err != nil:
		diags.AddError(cannotConnect, awsconn.Explain(err))
	}
	return session, err == nil
}

// Open is Connection.Open with its error as a diagnostic.
func Open(ctx context.Context, connection *awsconn.Connection, region string, diags *diag.Diagnostics) (session awsconn.Session, ok bool) {
	session, err := connection.Open(ctx, region)
	if err != nil {
		diags.AddError(cannotConnect, awsconn.Explain(err))
	}
	return session, err == nil
}

const cannotConnect = "Cannot connect to AWS"
