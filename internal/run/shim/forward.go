package shim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// receive takes every call of the CLI.
func (s *shim) receive(_ any, stream grpc.ServerStream) (err error) {
	defer func() {
		// The provider may still be at work on a call that was cancelled.
		if err != nil && status.Code(err) != codes.Unimplemented {
			s.isUsed.Store(true)
		}
	}()
	s.children.markServing()
	ctx := stream.Context()
	if headers, ok := metadata.FromIncomingContext(ctx); ok {
		ctx = metadata.NewOutgoingContext(ctx, headers)
	}
	name, _ := grpc.MethodFromServerStream(stream)
	s.announce(name)
	method, known := protocol.MethodNamed(name, s.official.Protocol)
	if !known {
		return s.official.stream(ctx, name, stream)
	}
	var request frame
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	reply, err := s.answer(ctx, method, bytesOf(&request))
	if err != nil {
		return err
	}
	return stream.SendMsg(frameOf(reply))
}

// answer returns the encoded reply to an encoded request.
func (s *shim) answer(ctx context.Context, method protocol.Method, request []byte) ([]byte, error) {
	if method == protocol.GetSchema {
		return s.answerSchema(ctx, request)
	}
	if method == protocol.GetIdentitySchemas {
		return s.schemas.ask(ctx, method, request)
	}
	call := protocol.NewCall(method, s.official.Protocol)
	encoded := protocol.Encoded{Call: call, RawRequest: request}
	ctx, seen := withExchange(ctx, method)
	var err error
	// Decoding copies a message, and only routes, mends and the memo need that.
	mayChange := len(s.config.Settings.Routes)+len(s.config.Settings.Mends) > 0 || method == protocol.ValidateProvider
	if mayChange && call.Request.Unmarshal(request) == nil {
		encoded.RawReply, err = s.handleSafely(ctx, call, seen)
	} else {
		encoded.RawReply, err = s.official.invoke(ctx, method, encoded.ResourceType(), request)
	}
	if err == nil {
		s.recorder.addCall(encoded, seen)
	}
	return encoded.RawReply, err
}

// handleSafely keeps a panic of ours from ending the shim, and the provider with all that it is creating.
// If the provider has already applied this call, the CLI gets that reply, so that the object is recorded.
func (s *shim) handleSafely(ctx context.Context, call protocol.Call, seen *exchange) (reply []byte, err error) {
	defer func() {
		// The reason is left out, since cty's panics can quote a value.
		if recover() == nil {
			return
		}
		problem := fmt.Sprintf("a bug in asplanned kept its routes and mends from handling %s of %s", call.Method, call.ResourceType())
		s.recorder.Send(record.Entry{Notice: problem})
		if call.Method == protocol.Apply && seen.last != nil {
			reply, err = seen.last, nil
		} else {
			reply, err = nil, status.Error(codes.Internal, problem)
		}
	}()
	err = s.handle(ctx, call)
	if undecoded, ok := errors.AsType[*undecodedReply](err); ok {
		return undecoded.reply, nil
	}
	if err != nil {
		return nil, err
	}
	return call.Reply.Marshal()
}

// An undecodedReply is one that we cannot read, and that the CLI gets as it is.
type undecodedReply struct {
	error
	reply []byte
}

// send is the child as a protocol.Handler. The call must be in the child's protocol.
func (c *child) send(ctx context.Context, call protocol.Call) error {
	request, err := call.Request.Marshal()
	if err != nil {
		return err
	}
	reply, err := c.invoke(ctx, call.Method, call.ResourceType(), request)
	if err != nil {
		return err
	}
	if err := call.Reply.Unmarshal(reply); err != nil {
		return &undecodedReply{err, reply}
	}
	return nil
}

// invoke sends an encoded request. resourceType is what a crash is blamed on, and may be empty.
func (c *child) invoke(ctx context.Context, method protocol.Method, resourceType string, request []byte) (reply []byte, err error) {
	err = c.watchForCrash(ctx, method, resourceType, func(process *plugin.Process) (err error) {
		reply, err = invoke(ctx, process, method, request)
		return err
	})
	if err == nil {
		noteReply(ctx, method, reply)
	}
	return reply, err
}

func invoke(ctx context.Context, process *plugin.Process, method protocol.Method, request []byte) ([]byte, error) {
	var reply frame
	err := process.Conn.Invoke(ctx, method.FullName(process.Protocol), frameOf(request), &reply, asFrames...)
	return bytesOf(&reply), err
}

// stream passes on a call of any shape, message by message in both directions.
func (c *child) stream(ctx context.Context, name string, cli grpc.ServerStream) error {
	return c.watchForCrash(ctx, protocol.Method(path.Base(name)), "", func(process *plugin.Process) error {
		return stream(ctx, process, name, cli)
	})
}

func stream(ctx context.Context, process *plugin.Process, name string, cli grpc.ServerStream) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	provider, err := process.Conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, name, asFrames...)
	if err != nil {
		return err
	}
	go func() {
		// If this direction fails, the other one gets the reason.
		if copyFrames(cli.RecvMsg, provider.SendMsg) == nil {
			_ = provider.CloseSend()
		}
	}()
	return copyFrames(provider.RecvMsg, cli.SendMsg)
}

func copyFrames(receive, send func(any) error) error {
	for {
		var f frame
		err := receive(&f)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = send(&f)
		}
		if err != nil {
			return err
		}
	}
}
