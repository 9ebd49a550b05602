package client

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/reflect/protoreflect"

	"terraform.local/asplanned/internal/schema"
)

// Import asks for the stub of an object, by its identity or, if that is nil, by
// an ID. The stub is null if the provider returned none of this type.
func (p *Provider) Import(ctx context.Context, r *schema.Resource, id string, identity []byte) (Object, error) {
	none := Object{Value: cty.NullVal(r.Type)}
	call, err := p.newCall(importState, r.Name, r.Type, nil)
	if err != nil {
		return none, err
	}
	set(call.request, "id", id)
	call.request.setIdentity("identity", identity)
	if err := p.call(ctx, call, 0); err != nil {
		return none, err
	}
	for _, imported := range call.response.children("imported_resources") {
		if imported.get("type_name").String() == r.Name {
			return rpc{name: call.name, response: imported}.object(r.Type, "state", "private", "identity")
		}
	}
	return none, nil
}

// IdentityVersion returns the version of a type's identity, if it has one.
func (p *Provider) IdentityVersion(ctx context.Context, r *schema.Resource) (version int64, has bool, err error) {
	call := getIdentities.prepare(p.protocol)
	err = p.call(ctx, call, 0)
	if _, refused := errors.AsType[*Refusal](err); refused {
		return 0, false, nil // it is older than identities
	}
	found := call.response.get("identity_schemas").Map().Get(protoreflect.ValueOf(r.Name).MapKey())
	if err != nil || !found.IsValid() {
		return 0, false, err
	}
	return message{found.Message()}.get("version").Int(), true, nil
}

// UpgradeIdentity opens an identity of some version of its schema.
func (p *Provider) UpgradeIdentity(ctx context.Context, r *schema.Resource, version int64, identity []byte) ([]byte, error) {
	call, err := p.newCall(upgradeIdentity, r.Name, r.Type, nil)
	if err != nil {
		return nil, err
	}
	stored, err := ctyjson.SimpleJSONValue{Value: DecodeIdentity(identity)}.MarshalJSON()
	if err != nil {
		return nil, &Malformed{Call: call.name, Err: err}
	}
	set(call.request, "version", version)
	set(call.request.edit("raw_identity"), "json", stored)
	err = p.call(ctx, call, 0)
	return call.response.identity("upgraded_identity"), err
}

// DecodeIdentity returns an identity as an object, which is empty if there is none.
func DecodeIdentity(identity []byte) cty.Value {
	if t, err := msgpack.ImpliedType(identity); err == nil && t.IsObjectType() {
		if value, err := msgpack.Unmarshal(identity, t); err == nil {
			return cty.UnknownAsNull(value)
		}
	}
	return cty.EmptyObjectVal
}

func (m message) identity(name protoreflect.Name) []byte {
	if data := m.child(name).child("identity_data"); data.has("msgpack") {
		return data.get("msgpack").Bytes()
	}
	return nil
}
