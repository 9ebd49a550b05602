package route

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/wire/protocol"
)

// A Provider is a running provider.
type Provider struct {
	// Protocol is 5 or 6. Send takes only calls in that protocol.
	Protocol int
	Send     protocol.Handler
}

// Locked is the official provider, as the lock file selects it.
type Locked struct {
	Provider
	Address string
	// Version is empty if it is not known, as under the user's own dev_overrides.
	Version string
	Catalog func() (*protocol.Catalog, error)
}

func (l Locked) String() string { return providerName(l.Address, l.Version) }

func (p Provider) catalog(ctx context.Context) (*protocol.Catalog, error) {
	call := protocol.NewCall(protocol.GetSchema, p.Protocol)
	if err := p.Send(ctx, call); err != nil {
		return nil, err
	}
	encoded, err := call.Reply.Marshal()
	if err != nil {
		return nil, err
	}
	return protocol.DecodeCatalog(encoded, p.Protocol)
}

// identity returns nil for a type that has none.
func (p Provider) identity(ctx context.Context, resourceType string) (*protocol.IdentitySchema, error) {
	call := protocol.NewCall(protocol.GetIdentitySchemas, p.Protocol)
	// A provider that is older than identities lacks the call, and leaves the reply empty.
	if err := p.Send(ctx, call); err != nil && status.Code(err) != codes.Unimplemented {
		return nil, err
	}
	return call.Reply.IdentitySchema(resourceType)
}
