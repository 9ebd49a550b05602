package client

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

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
