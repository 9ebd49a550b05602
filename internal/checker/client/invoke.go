package client

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	largestReply  = 64 << 20
	largestSchema = 256 << 20
	stopGrace     = 3 * time.Second
)

// invoke makes one call. If the limit passes or ctx ends first, it ends the
// process. A reply that arrives meanwhile is still stored.
func (p *Provider) invoke(ctx context.Context, call rpc, reply proto.Message, limit time.Duration, largest int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p.calls++
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	answered := make(chan struct{})
	inTime := context.AfterFunc(limited, func() { p.interrupt(call, answered, ctx.Err() != nil) })
	err := p.conn.Invoke(context.Background(), call.route, call.request.m.Interface(), reply, grpc.MaxCallRecvMsgSize(largest))
	close(answered)
	if !inTime() {
		p.child.kill()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return &Hang{Call: call.name, Limit: limit}
	}
	switch code := status.Code(err); {
	case err == nil:
		return nil
	case code == codes.ResourceExhausted:
		return Refuse(fmt.Sprintf("the reply to %s is too large: the limit is %d MiB", call.name, largest>>20))
	case (code == codes.Unavailable || code == codes.Canceled || code == codes.Internal) && p.child.exitsWithin(2*time.Second):
		return newCrash(call.name, p.child.stderr.String(), p.child.cmd.ProcessState.String())
	default:
		return Refuse(fmt.Sprintf("%s failed: %s", call.name, status.Convert(err).Message()))
	}
}

// interrupt gives a create the chance to say what it made: it lets one that was
// cancelled run on for a moment, then asks the provider to stop and waits for
// the answer. Any other call has nothing to say that would be missed.
func (p *Provider) interrupt(call rpc, answered <-chan struct{}, cancelled bool) {
	answersWithin := func(d time.Duration) bool {
		select {
		case <-answered:
			return true
		case <-time.After(d):
			return false
		}
	}
	if call.creates {
		patience := min(stopGrace, p.limit)
		if cancelled {
			if answersWithin(patience) {
				return
			}
			patience = p.limit
		}
		go func() {
			request := stop.prepare(p.protocol)
			// This returns at the latest when the process ends.
			_ = p.conn.Invoke(context.Background(), request.route, request.request.m.Interface(), request.response.m.Interface())
		}()
		if answersWithin(patience) {
			return
		}
	}
	p.child.kill()
}

// call invokes a method, and turns error diagnostics into a *Refusal.
func (p *Provider) call(ctx context.Context, call rpc, extra time.Duration) error {
	if err := p.invoke(ctx, call, call.response.m.Interface(), p.limit+extra, largestReply); err != nil {
		return err
	}
	return call.response.refusal()
}

func (p *Provider) loadSchema(ctx context.Context) (err error) {
	if p.Catalog != nil && p.Catalog.schemaOptional {
		return nil
	}
	// An empty message keeps the whole reply as undecoded bytes.
	var reply emptypb.Empty
	call := getSchema.prepare(p.protocol)
	if err := p.invoke(ctx, call, &reply, max(p.limit, startLimit), largestSchema); err != nil || p.Catalog != nil {
		return err
	}
	p.Catalog, err = decodeCatalog(reply.ProtoReflect().GetUnknown(), call.response)
	return err
}
