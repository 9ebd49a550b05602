package client

import (
	"context"
	"time"

	"terraform.local/asplanned/internal/wire/protocol"
)

// Stop makes the call that the client otherwise sends only to interrupt a create.
func (p *Provider) Stop(ctx context.Context) error {
	call := p.emptyCall(protocol.Stop)
	return p.invoke(ctx, call, call.Reply.Proto(), time.Minute, largestReply)
}
