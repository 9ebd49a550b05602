package client

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"terraform.local/asplanned/internal/wire/protocol"
)

// Through puts a layer between the client and the provider, for all later calls. The
// time limit of a call covers whatever calls the layer makes for it.
func (p *Provider) Through(layer func(next protocol.Handler) protocol.Handler) {
	direct := p.conn
	p.conn = layeredConn{ClientConnInterface: direct, version: p.protocol, handle: layer(func(ctx context.Context, call protocol.Call) error {
		return direct.Invoke(ctx, call.Method.FullName(call.Version), call.Request.Proto(), call.Reply.Proto(), grpc.MaxCallRecvMsgSize(largestReply))
	})}
}

type layeredConn struct {
	grpc.ClientConnInterface
	version int
	handle  protocol.Handler
}

func (c layeredConn) Invoke(ctx context.Context, name string, request, reply any, options ...grpc.CallOption) error {
	method, known := protocol.MethodNamed(name, c.version)
	if !known || method == protocol.GetSchema {
		return c.ClientConnInterface.Invoke(ctx, name, request, reply, options...)
	}
	call := protocol.NewCall(method, c.version)
	proto.Merge(call.Request.Proto(), request.(proto.Message))
	if err := c.handle(ctx, call); err != nil {
		return err
	}
	proto.Merge(reply.(proto.Message), call.Reply.Proto())
	return nil
}
