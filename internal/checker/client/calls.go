package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// terraformVersion is the first with every capability that the checker claims.
const terraformVersion = "1.12.0"

// An Object is a resource's value with the opaque data that travels beside it.
type Object struct {
	Value   cty.Value
	Private []byte
	// Identity is in MessagePack, and nil if the provider gave none.
	Identity []byte
}

// A Change is the reply to a plan or an apply.
type Change struct {
	Object
	RequiresReplace []cty.Path
	// Legacy asks Terraform to tolerate some violations of the contract.
	Legacy bool
}

type values map[protocol.Field]cty.Value

// A call is a protocol call as the checker makes it.
type call struct {
	protocol.Call
	// creates is set if an object may be lost when the call is cut short.
	creates bool
}

// newCall prepares a call with what all requests have in common.
func (p *Provider) newCall(method protocol.Method, typeName string, t cty.Type, fields values) (call, error) {
	c := p.emptyCall(method)
	if typeName != "" {
		protocol.Set(c.Request, "type_name", typeName)
	}
	if c.Request.Defines("client_capabilities") {
		protocol.Set(c.Request.Edit("client_capabilities"), "write_only_attributes_allowed", true)
	}
	if meta := p.Catalog.Meta; meta != nil && c.Request.Defines("provider_meta") {
		if err := c.Request.SetValue("provider_meta", cty.NullVal(meta.Type), meta.Type); err != nil {
			return c, Reject(err.Error())
		}
	}
	for name, value := range fields {
		if err := c.Request.SetValue(name, value, t); err != nil {
			return c, Reject(err.Error())
		}
	}
	return c, nil
}

func (p *Provider) emptyCall(method protocol.Method) call {
	return call{Call: protocol.NewCall(method, p.protocol)}
}

// value decodes a value of the reply. One that is absent is null.
func (c call) value(name protocol.Field, t cty.Type) (cty.Value, error) {
	value, err := c.Reply.Value(name, t)
	if err != nil {
		return value, &Malformed{Call: string(c.Method), Err: err}
	}
	return value, nil
}

func (c call) object(t cty.Type, value, private, identity protocol.Field) (Object, error) {
	decoded, err := c.value(value, t)
	return Object{Value: decoded, Private: c.Reply.Get(private).Bytes(), Identity: c.Reply.Identity(identity)}, err
}

// Configure sets the provider's configuration. Only the first process validates it, since the legacy SDK then
// also validates all of its own schemas, which is most of a large provider's start.
func (p *Provider) Configure(ctx context.Context, config cty.Value) error {
	methods := []protocol.Method{protocol.ValidateProvider, protocol.Configure}
	if p.restarted {
		methods = methods[1:]
	}
	for _, m := range methods {
		call, err := p.newCall(m, "", p.Catalog.Provider.Type, values{"config": config})
		if err != nil {
			return err
		}
		if m == protocol.Configure {
			protocol.Set(call.Request, "terraform_version", terraformVersion)
		}
		if err := p.call(ctx, call, startLimit); err != nil {
			return err
		}
	}
	return nil
}

// Validate asks whether a configuration is acceptable.
func (p *Provider) Validate(ctx context.Context, r *schema.Resource, config cty.Value) error {
	call, err := p.newCall(protocol.Validate, r.Name, r.Type, values{"config": config})
	if err != nil {
		return err
	}
	return p.call(ctx, call, 0)
}

// Upgrade opens stored state, which is JSON of some version of the schema.
func (p *Provider) Upgrade(ctx context.Context, r *schema.Resource, version int64, state []byte) (cty.Value, error) {
	call, err := p.newCall(protocol.UpgradeState, r.Name, r.Type, nil)
	if err != nil {
		return cty.NilVal, err
	}
	protocol.Set(call.Request, "version", version)
	protocol.Set(call.Request.Edit("raw_state"), "json", state)
	if err := p.call(ctx, call, 0); err != nil {
		return cty.NilVal, err
	}
	return call.value("upgraded_state", r.Type)
}

// Read refreshes an object. A null value means that it is gone.
func (p *Provider) Read(ctx context.Context, r *schema.Resource, current Object) (Object, error) {
	call, err := p.newCall(protocol.Read, r.Name, r.Type, values{"current_state": current.Value})
	if err != nil {
		return Object{}, err
	}
	protocol.Set(call.Request, "private", current.Private)
	call.Request.SetIdentity("current_identity", current.Identity)
	if err := p.call(ctx, call, 0); err != nil {
		return Object{}, err
	}
	return call.object(r.Type, "new_state", "private", "new_identity")
}

// Plan asks for the change from prior to a configuration.
func (p *Provider) Plan(ctx context.Context, r *schema.Resource, prior Object, proposed, config cty.Value) (Change, error) {
	call, err := p.newCall(protocol.Plan, r.Name, r.Type, values{"prior_state": prior.Value, "proposed_new_state": proposed, "config": config})
	if err != nil {
		return Change{}, err
	}
	protocol.Set(call.Request, "prior_private", prior.Private)
	call.Request.SetIdentity("prior_identity", prior.Identity)
	if err := p.call(ctx, call, 0); err != nil {
		return Change{}, err
	}
	change := Change{Legacy: call.Reply.Get("legacy_type_system").Bool(), RequiresReplace: call.Reply.Paths("requires_replace")}
	change.Object, err = call.object(r.Type, "planned_state", "planned_private", "planned_identity")
	return change, err
}

// Apply carries out a plan, and may take extra time beyond the usual limit.
// Even with an error, the change holds the object that the provider returned, or
// a null value.
func (p *Provider) Apply(ctx context.Context, r *schema.Resource, prior cty.Value, planned Object, config cty.Value, extra time.Duration) (Change, error) {
	call, err := p.newCall(protocol.Apply, r.Name, r.Type, values{"prior_state": prior, "planned_state": planned.Value, "config": config})
	if err != nil {
		return Change{Object: Object{Value: cty.NullVal(r.Type)}}, err
	}
	protocol.Set(call.Request, "planned_private", planned.Private)
	call.Request.SetIdentity("planned_identity", planned.Identity)
	call.creates = prior.IsNull()
	err = p.call(ctx, call, extra)
	object, malformed := call.object(r.Type, "new_state", "private", "new_identity")
	return Change{Object: object, Legacy: call.Reply.Get("legacy_type_system").Bool()}, cmp.Or(malformed, err)
}

// Import asks for the stub of an object, by its identity or, if that is nil, by
// an ID. The stub is null if the provider returned none of this type.
func (p *Provider) Import(ctx context.Context, r *schema.Resource, id string, identity []byte) (Object, error) {
	none := Object{Value: cty.NullVal(r.Type)}
	call, err := p.newCall(protocol.Import, r.Name, r.Type, nil)
	if err != nil {
		return none, err
	}
	protocol.Set(call.Request, "id", id)
	call.Request.SetIdentity("identity", identity)
	if err := p.call(ctx, call, 0); err != nil {
		return none, err
	}
	for _, imported := range call.Reply.Children("imported_resources") {
		if imported.Get("type_name").String() == r.Name {
			call.Reply = imported
			return call.object(r.Type, "state", "private", "identity")
		}
	}
	return none, nil
}

// IdentityVersion returns the version of a type's identity, if it has one.
func (p *Provider) IdentityVersion(ctx context.Context, r *schema.Resource) (version int64, has bool, err error) {
	call := p.emptyCall(protocol.GetIdentitySchemas)
	err = p.call(ctx, call, 0)
	if _, rejected := errors.AsType[*Rejection](err); rejected {
		return 0, false, nil // the provider predates identities
	}
	found, has := call.Reply.Entry("identity_schemas", r.Name)
	if err != nil || !has {
		return 0, false, err
	}
	return found.Get("version").Int(), true, nil
}

// UpgradeIdentity opens an identity of some version of its schema.
func (p *Provider) UpgradeIdentity(ctx context.Context, r *schema.Resource, version int64, identity []byte) ([]byte, error) {
	call, err := p.newCall(protocol.UpgradeIdentity, r.Name, r.Type, nil)
	if err != nil {
		return nil, err
	}
	stored, err := ctyjson.SimpleJSONValue{Value: protocol.DecodeIdentity(identity)}.MarshalJSON()
	if err != nil {
		return nil, &Malformed{Call: string(call.Method), Err: err}
	}
	protocol.Set(call.Request, "version", version)
	protocol.Set(call.Request.Edit("raw_identity"), "json", stored)
	err = p.call(ctx, call, 0)
	return call.Reply.Identity("upgraded_identity"), err
}
