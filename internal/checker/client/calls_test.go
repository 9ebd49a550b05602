package client_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	fwpath "github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/testbed/clienttest"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// shop is a framework provider with one type, which has an identity and can be imported.
type shop struct{}

func (shop) Metadata(_ context.Context, _ provider.MetadataRequest, reply *provider.MetadataResponse) {
	reply.TypeName = "shop"
}
func (shop) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (shop) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (shop) DataSources(context.Context) []func() datasource.DataSource                        { return nil }
func (shop) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return item{} }}
}

type item struct{ resource.Resource }

var name, id = fwpath.Root("name"), fwpath.Root("id")

func (item) Metadata(_ context.Context, _ resource.MetadataRequest, reply *resource.MetadataResponse) {
	reply.TypeName = "shop_item"
}

func (item) Schema(_ context.Context, _ resource.SchemaRequest, reply *resource.SchemaResponse) {
	reply.Schema = fwschema.Schema{Attributes: map[string]fwschema.Attribute{
		"name": fwschema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"id":   fwschema.StringAttribute{Computed: true},
	}}
}

func (item) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, reply *resource.IdentitySchemaResponse) {
	reply.IdentitySchema = identityschema.Schema{Version: 1, Attributes: map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true},
	}}
}

// UpgradeIdentity puts the JSON that it was sent into the new identity.
func (item) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	upgrade := func(ctx context.Context, request resource.UpgradeIdentityRequest, reply *resource.UpgradeIdentityResponse) {
		reply.Diagnostics.Append(reply.Identity.Set(ctx, struct {
			Name string `tfsdk:"name"`
		}{string(request.RawIdentity.JSON)})...)
	}
	return map[int64]resource.IdentityUpgrader{0: {IdentityUpgrader: upgrade}}
}

func (item) Create(ctx context.Context, request resource.CreateRequest, reply *resource.CreateResponse) {
	var given string
	reply.Diagnostics.Append(request.Plan.GetAttribute(ctx, name, &given)...)
	reply.Diagnostics.Append(reply.State.SetAttribute(ctx, name, given)...)
	reply.Diagnostics.Append(reply.State.SetAttribute(ctx, id, "id-"+given)...)
	reply.Diagnostics.Append(reply.Identity.SetAttribute(ctx, name, given)...)
	reply.Diagnostics.Append(reply.Private.SetKey(ctx, "note", []byte("1"))...)
}

func (item) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (item) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (item) ImportState(ctx context.Context, request resource.ImportStateRequest, reply *resource.ImportStateResponse) {
	resource.ImportStatePassthroughWithIdentity(ctx, name, name, request, reply)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A field that a protocol lacks panics, so making each call proves all their names.
func TestEveryCallWorksInBothProtocols(t *testing.T) {
	t.Run("5", func(t *testing.T) { makeEveryCall(t, clienttest.Connect5(t, providerserver.NewProtocol5(shop{}))) })
	t.Run("6", func(t *testing.T) { makeEveryCall(t, clienttest.Connect6(t, providerserver.NewProtocol6(shop{}))) })
}

func makeEveryCall(t *testing.T, p *client.Provider) {
	ctx, r := t.Context(), must(p.Catalog.Resource("shop_item"))(t)
	named := func(name string) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(name), "id": cty.NullVal(cty.String)})
	}
	expectIdentity := func(call string, identity []byte, want string) {
		t.Helper()
		if got := values.Text(values.Attribute(protocol.DecodeIdentity(identity), "name")); got != want {
			t.Errorf("the identity from %s is %q, want %q", call, got, want)
		}
	}
	config, null := named("a"), cty.NullVal(r.Type)
	if err := errors.Join(p.Configure(ctx, p.Catalog.Provider.Empty()), p.Validate(ctx, r, config)); err != nil {
		t.Fatal(err)
	}
	if err := p.Validate(ctx, r, r.Empty()); !errors.As(err, new(*client.Rejection)) {
		t.Errorf("a missing argument gives %v", err)
	}

	planned := must(p.Plan(ctx, r, client.Object{Value: null}, config, config))(t)
	created := must(p.Apply(ctx, r, null, planned.Object, config, 0))(t)
	upgraded := must(p.Upgrade(ctx, r, r.Version, must(ctyjson.Marshal(created.Value, r.Type))(t)))(t)
	current := must(p.Read(ctx, r, client.Object{Value: upgraded, Private: created.Private, Identity: created.Identity}))(t)
	if planned.Value.IsWhollyKnown() || values.Text(created.Value.GetAttr("id")) != "id-a" || !current.Value.RawEquals(created.Value) {
		t.Errorf("planned %#v, created %#v, read %#v", planned.Value, created.Value, current.Value)
	}
	change := must(p.Plan(ctx, r, current, named("b"), named("b")))(t)
	if len(change.RequiresReplace) != 1 || !change.RequiresReplace[0].Equals(cty.GetAttrPath("name")) {
		t.Errorf("the replacement is for %#v", change.RequiresReplace)
	}
	if !bytes.Contains(change.Private, []byte("note")) {
		t.Errorf("the private state after a read and a plan is %q", change.Private)
	}
	expectIdentity("Apply", created.Identity, "a")
	expectIdentity("Read", current.Identity, "a")
	expectIdentity("Plan", change.Identity, "a")

	if byID := must(p.Import(ctx, r, "c", nil))(t); !byID.Value.RawEquals(named("c")) {
		t.Errorf("an import by ID gives %#v", byID.Value)
	}
	byIdentity := must(p.Import(ctx, r, "", created.Identity))(t)
	if !byIdentity.Value.RawEquals(config) {
		t.Errorf("an import by identity gives %#v", byIdentity.Value)
	}
	expectIdentity("Import", byIdentity.Identity, "a")
	for typeName, want := range map[string]int64{r.Name: 1, "shop_other": 0} {
		if version, has, err := p.IdentityVersion(ctx, &schema.Resource{Name: typeName}); err != nil || version != want || has != (want > 0) {
			t.Errorf("the identity of %s has version %d (%t, %v)", typeName, version, has, err)
		}
	}
	expectIdentity("UpgradeIdentity", must(p.UpgradeIdentity(ctx, r, 0, created.Identity))(t), `{"name":"a"}`)

	if deleted := must(p.Apply(ctx, r, current.Value, client.Object{Value: null}, null, 0))(t); !deleted.Value.IsNull() {
		t.Errorf("a delete gives %#v", deleted.Value)
	}
	if err := p.Stop(ctx); err != nil {
		t.Errorf("it does not stop: %v", err)
	}
}
