package client

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/reflect/protoreflect"

	"terraform.local/asplanned/internal/schema"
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
	// Legacy asks Terraform to tolerate some breaches of the contract.
	Legacy bool
}

type values map[protoreflect.Name]cty.Value

// newCall prepares a call with what all requests have in common.
func (p *Provider) newCall(m method, typeName string, t cty.Type, fields values) (rpc, error) {
	call := m.prepare(p.protocol)
	if typeName != "" {
		set(call.request, "type_name", typeName)
	}
	if call.request.field("client_capabilities") != nil {
		set(call.request.edit("client_capabilities"), "write_only_attributes_allowed", true)
	}
	if meta := p.Catalog.meta; meta != nil && call.request.field("provider_meta") != nil {
		if err := call.request.setValue("provider_meta", cty.NullVal(meta.Type), meta.Type); err != nil {
			return call, err
		}
	}
	for name, value := range fields {
		if err := call.request.setValue(name, value, t); err != nil {
			return call, err
		}
	}
	return call, nil
}

func (m message) setValue(name protoreflect.Name, value cty.Value, t cty.Type) error {
	encoded, err := msgpack.Marshal(value, t)
	if err != nil {
		return Refuse(fmt.Sprintf("%s cannot be encoded: %v", name, err))
	}
	set(m.edit(name), "msgpack", encoded)
	return nil
}

func (m message) setIdentity(name protoreflect.Name, identity []byte) {
	if identity != nil {
		set(m.edit(name).edit("identity_data"), "msgpack", identity)
	}
}

// value decodes a value of the reply. One that is absent is null.
func (c rpc) value(name protoreflect.Name, t cty.Type) (value cty.Value, err error) {
	defer func() {
		// cty panics on some values that no schema allows, such as NaN.
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
		if err != nil {
			value, err = cty.NullVal(t), &Malformed{Call: c.name, Err: err}
		}
	}()
	switch holder := c.response.child(name); {
	case holder.has("msgpack"):
		return msgpack.Unmarshal(holder.get("msgpack").Bytes(), t)
	case holder.has("json"):
		return ctyjson.Unmarshal(holder.get("json").Bytes(), t)
	default:
		return cty.NullVal(t), nil
	}
}

func (c rpc) object(t cty.Type, value, private, identity protoreflect.Name) (Object, error) {
	decoded, err := c.value(value, t)
	return Object{Value: decoded, Private: c.response.get(private).Bytes(), Identity: c.response.identity(identity)}, err
}

// Configure validates and sets the provider's configuration.
func (p *Provider) Configure(ctx context.Context, config cty.Value) error {
	for _, m := range []method{validateProvider, configure} {
		call, err := p.newCall(m, "", p.Catalog.Provider.Type, values{"config": config})
		if err != nil {
			return err
		}
		if m == configure {
			set(call.request, "terraform_version", terraformVersion)
		}
		if err := p.call(ctx, call, startLimit); err != nil {
			return err
		}
	}
	return nil
}

// Validate asks whether a configuration is acceptable.
func (p *Provider) Validate(ctx context.Context, r *schema.Resource, config cty.Value) error {
	call, err := p.newCall(validate, r.Name, r.Type, values{"config": config})
	if err != nil {
		return err
	}
	return p.call(ctx, call, 0)
}

// Upgrade opens stored state, which is JSON of some version of the schema.
func (p *Provider) Upgrade(ctx context.Context, r *schema.Resource, version int64, state []byte) (cty.Value, error) {
	call, err := p.newCall(upgrade, r.Name, r.Type, nil)
	if err != nil {
		return cty.NilVal, err
	}
	set(call.request, "version", version)
	set(call.request.edit("raw_state"), "json", state)
	if err := p.call(ctx, call, 0); err != nil {
		return cty.NilVal, err
	}
	return call.value("upgraded_state", r.Type)
}

// Read refreshes an object. A null value means that it is gone.
func (p *Provider) Read(ctx context.Context, r *schema.Resource, current Object) (Object, error) {
	call, err := p.newCall(read, r.Name, r.Type, values{"current_state": current.Value})
	if err != nil {
		return Object{}, err
	}
	set(call.request, "private", current.Private)
	call.request.setIdentity("current_identity", current.Identity)
	if err := p.call(ctx, call, 0); err != nil {
		return Object{}, err
	}
	return call.object(r.Type, "new_state", "private", "new_identity")
}

// Plan asks for the change from prior to a configuration.
func (p *Provider) Plan(ctx context.Context, r *schema.Resource, prior Object, proposed, config cty.Value) (Change, error) {
	call, err := p.newCall(plan, r.Name, r.Type, values{"prior_state": prior.Value, "proposed_new_state": proposed, "config": config})
	if err != nil {
		return Change{}, err
	}
	set(call.request, "prior_private", prior.Private)
	call.request.setIdentity("prior_identity", prior.Identity)
	if err := p.call(ctx, call, 0); err != nil {
		return Change{}, err
	}
	change := Change{Legacy: call.response.get("legacy_type_system").Bool()}
	for _, path := range call.response.children("requires_replace") {
		change.RequiresReplace = append(change.RequiresReplace, path.path())
	}
	change.Object, err = call.object(r.Type, "planned_state", "planned_private", "planned_identity")
	return change, err
}

// Apply carries out a plan, and may take extra time beyond the usual limit.
// Even with an error, the change holds the object that the provider returned, or
// a null value.
func (p *Provider) Apply(ctx context.Context, r *schema.Resource, prior cty.Value, planned Object, config cty.Value, extra time.Duration) (Change, error) {
	call, err := p.newCall(apply, r.Name, r.Type, values{"prior_state": prior, "planned_state": planned.Value, "config": config})
	if err != nil {
		return Change{Object: Object{Value: cty.NullVal(r.Type)}}, err
	}
	set(call.request, "planned_private", planned.Private)
	call.request.setIdentity("planned_identity", planned.Identity)
	call.creates = prior.IsNull()
	err = p.call(ctx, call, extra)
	object, malformed := call.object(r.Type, "new_state", "private", "new_identity")
	return Change{Object: object, Legacy: call.response.get("legacy_type_system").Bool()}, cmp.Or(malformed, err)
}
