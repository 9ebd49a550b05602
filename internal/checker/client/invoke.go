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

	"terraform.local/asplanned/internal/wire/protocol"
)

const (
	largestReply  = 64 << 20
	largestSchema = 256 << 20
	stopGrace     = 3 * time.Second
)

// invoke makes one call. If the limit passes or ctx ends first, it ends the
// process. A reply that arrives meanwhile is still stored.
func (p *Provider) invoke(ctx context.Context, call call, reply proto.Message, limit time.Duration, largest int) error {
	enforceCallDeadline(ctx)
	if ctx.Err() != nil {
		return &NotSent{context.Cause(ctx)}
	}
	p.calls++
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	answered := make(chan struct{})
	stopWatching := context.AfterFunc(limited, func() { p.interrupt(call, answered, ctx.Err() != nil) })
	method := call.Method.FullName(p.protocol)
	err := p.conn.Invoke(context.Background(), method, call.Request.Proto(), reply, grpc.MaxCallRecvMsgSize(largest))
	close(answered)
	if !stopWatching() {
		p.process.Kill()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return &Hang{Call: string(call.Method), Limit: limit}
	}
	switch code := status.Code(err); {
	case err == nil:
		return nil
	case code == codes.ResourceExhausted:
		return &TransportError{fmt.Sprintf("the reply to %s is too large: the limit is %d MiB", call.Method, largest>>20)}
	case (code == codes.Unavailable || code == codes.Canceled || code == codes.Internal) && p.process.ExitsWithin(2*time.Second):
		return p.process.Crash(string(call.Method))
	default:
		return &TransportError{fmt.Sprintf("%s failed: %s", call.Method, status.Convert(err).Message())}
	}
}

// interrupt ends a call. A create first gets the chance to return what it made: a
// cancelled one may run on for a moment, and then the provider is asked to stop.
// For any other call the process is killed at once, since no object can be lost.
func (p *Provider) interrupt(call call, answered <-chan struct{}, cancelled bool) {
	answersWithin := func(d time.Duration) bool {
		select {
		case <-answered:
			return true
		case <-time.After(d):
			return false
		}
	}
	if call.creates {
		wait := min(stopGrace, p.limit)
		if cancelled {
			if answersWithin(wait) {
				return
			}
			wait = p.limit
		}
		go func() {
			stop := p.emptyCall(protocol.Stop)
			// This returns at the latest when the process ends.
			_ = p.conn.Invoke(context.Background(), stop.Method.FullName(p.protocol), stop.Request.Proto(), stop.Reply.Proto())
		}()
		if answersWithin(wait) {
			return
		}
	}
	p.process.Kill()
}

// call invokes a method, and turns error diagnostics into a *Rejection.
func (p *Provider) call(ctx context.Context, call call, extra time.Duration) error {
	if err := p.invoke(ctx, call, call.Reply.Proto(), p.limit+extra, largestReply); err != nil {
		return err
	}
	if reported := call.Reply.Errors(); len(reported) > 0 {
		return &Rejection{reported}
	}
	return nil
}

func (p *Provider) loadSchema(ctx context.Context) (err error) {
	if p.Catalog != nil && p.Catalog.SchemaOptional {
		return nil
	}
	// An empty message keeps the whole reply as undecoded bytes.
	var reply emptypb.Empty
	call := p.emptyCall(protocol.GetSchema)
	if err := p.invoke(ctx, call, &reply, max(p.limit, startLimit), largestSchema); err != nil || p.Catalog != nil {
		return err
	}
	p.Catalog, err = protocol.DecodeCatalog(reply.ProtoReflect().GetUnknown(), p.protocol)
	return err
}

type deadlineKey struct{}

// WithCallDeadline returns a context that ends when a call is about to begin after the
// deadline. Unlike with context.WithDeadline, a call that is under way runs to its end, so
// no create loses its answer. A zero deadline is none.
func WithCallDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	return context.WithValue(ctx, deadlineKey{}, func() {
		if !deadline.IsZero() && time.Now().After(deadline) {
			cancel()
		}
	}), cancel
}

func enforceCallDeadline(ctx context.Context) {
	if enforce, ok := ctx.Value(deadlineKey{}).(func()); ok {
		enforce()
	}
}
