package route

import (
	"context"

	"terraform.local/asplanned/internal/protocol"
)

// A Provider is a running provider.
type Provider struct {
	// Protocol is 5 or 6. Send takes only calls in that protocol.
	Protocol int
	Send     protocol.Handler
}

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
