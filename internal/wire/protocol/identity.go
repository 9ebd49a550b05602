package protocol

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// An IdentitySchema describes the identity of one resource type.
type IdentitySchema struct {
	Version int64
	Type    cty.Type
}

// IdentitySchema decodes one type's entry in a reply to GetIdentitySchemas. It
// returns nil for a type that has no identity.
func (m Message) IdentitySchema(resourceType string) (*IdentitySchema, error) {
	entry, ok := m.Entry("identity_schemas", resourceType)
	if !ok {
		return nil, nil
	}
	types := map[string]cty.Type{}
	for _, attribute := range entry.Children("identity_attributes") {
		t, err := ctyjson.UnmarshalType(attribute.Get("type").Bytes())
		if err != nil {
			return nil, fmt.Errorf("the identity schema of %s is invalid: %w", resourceType, err)
		}
		types[attribute.Get("name").String()] = t
	}
	return &IdentitySchema{Version: entry.Get("version").Int(), Type: cty.Object(types)}, nil
}
