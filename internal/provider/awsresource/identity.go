package awsresource

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// Names are the attributes that identify an object within a region.
type Names map[string]string

// IdentitySchema returns the official identity of a resource. It takes the
// description of each of its Names.
func IdentitySchema(descriptions Names) identityschema.Schema {
	attributes := map[string]identityschema.Attribute{
		"account_id": identityschema.StringAttribute{OptionalForImport: true, Description: "The account, which must be that of the credentials."},
		"region":     identityschema.StringAttribute{OptionalForImport: true, Description: "The region, by default the provider's."},
	}
	for name, description := range descriptions {
		attributes[name] = identityschema.StringAttribute{RequiredForImport: true, Description: description}
	}
	return identityschema.Schema{Attributes: attributes}
}

// Identify fills in an identity. What the session does not know stays as it was,
// or is "", as in the official provider. A later call may fill that in, so the
// resource must declare its identity mutable.
func Identify(ctx context.Context, identity *tfsdk.ResourceIdentity, session awsconn.Session, names Names) {
	stored := tfvalue.Of(identity.Raw)
	fields := map[string]tftypes.Value{
		"account_id": tftypes.NewValue(tftypes.String, cmp.Or(session.Account, stored.Get("account_id").Text())),
		"region":     tftypes.NewValue(tftypes.String, cmp.Or(session.Region, stored.Get("region").Text())),
	}
	for name, value := range names {
		fields[name] = tftypes.NewValue(tftypes.String, value)
	}
	identity.Raw = tftypes.NewValue(identity.Schema.Type().TerraformType(ctx), fields)
}

// An Import says what to import.
type Import struct {
	// ID is the import ID without its region, or "" for an import by Identity.
	ID       string
	Identity tfvalue.Value
	Session  awsconn.Session
}

// BeginImport opens a session in the region that an ID's `@region` suffix or an
// identity names.
func BeginImport(ctx context.Context, connection *awsconn.Connection, req resource.ImportStateRequest, diags *diag.Diagnostics) (imported Import, ok bool) {
	id, region := splitRegion(req.ID)
	imported.ID = id
	if req.ID == "" && req.Identity != nil {
		imported.Identity = tfvalue.Of(req.Identity.Raw)
		region = imported.Identity.Get("region").Text()
	}
	if imported.Session, ok = Open(ctx, connection, region, diags); !ok {
		return imported, false
	}
	if named, actual := imported.Identity.Get("account_id").Text(), imported.Session.Account; named != "" && actual != "" && named != actual {
		diags.AddError("Cannot import from another account", fmt.Sprintf(
			"The identity names account %s, but the credentials belong to %s. Use a provider configuration for that account.", named, actual))
		return imported, false
	}
	return imported, true
}

// splitRegion splits off a suffix only if it looks like a region, since a name may
// contain an @.
func splitRegion(id string) (rest, region string) {
	if match := regexp.MustCompile(`(?s)^(.*)@([a-z]+(?:-[a-z]+)+-\d+)$`).FindStringSubmatch(id); match != nil {
		return match[1], match[2]
	}
	return id, ""
}
