package client

import (
	"net"
	"os"
	"sync"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// Answers holds a provider's schema and its verdict on its own configuration. A CLI asks for them in each command,
// and for a large provider they are most of its time. The zero value is ready, and is safe for concurrent use.
type Answers struct{ byRequest sync.Map }

// A Relay passes the calls of a real CLI to providers that we start, so that it can repeat Answers and set the clock.
// Like the CLI, it configures each process only once.
type Relay struct {
	Start   func() (*Provider, error)
	Answers *Answers

	server *grpc.Server
	mu     sync.Mutex
	// provider is the latest process, and clock how far that of each is ahead.
	provider   *Provider
	configured bool
	clock      time.Duration
}

// Listen returns the environment entry that leads a CLI here for a provider's source address.
func (r *Relay) Listen(socket, source string) (string, error) {
	r.server = grpc.NewServer(grpc.UnknownServiceHandler(r.forward), grpc.MaxRecvMsgSize(largestReply), grpc.WaitForHandlers(true))
	provider, err := r.providerFor("")
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", err
	}
	go func() { _ = r.server.Serve(listener) }() // it returns when the server is stopped
	return plugin.Attachment(source, &goplugin.ReattachConfig{
		Protocol: goplugin.ProtocolGRPC, ProtocolVersion: provider.protocol, Addr: listener.Addr(), Pid: os.Getpid(),
	})
}

// providerFor returns the process that gets a call.
func (r *Relay) providerFor(method string) (*Provider, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	configures := r.provider != nil && method == protocol.Configure.FullName(r.provider.protocol)
	if r.provider == nil || !r.provider.Running() || configures && r.configured {
		next, err := r.Start()
		if err != nil {
			return nil, err
		}
		if r.provider != nil {
			r.provider.Close()
		}
		r.provider, r.configured = next, false
	}
	r.configured = r.configured || configures
	return r.provider, r.provider.SetClock(r.clock)
}

func (r *Relay) forward(_ any, stream grpc.ServerStream) error {
	// An empty message keeps all that it receives as undecoded bytes.
	var request, reply emptypb.Empty
	method, _ := grpc.MethodFromServerStream(stream)
	provider, err := r.providerFor(method)
	if err == nil {
		err = stream.RecvMsg(&request)
	}
	if err != nil {
		return err
	}
	key := method + string(request.ProtoReflect().GetUnknown())
	if known, ok := r.Answers.byRequest.Load(key); ok {
		return stream.SendMsg(known)
	}
	if err := provider.conn.Invoke(stream.Context(), method, &request, &reply, grpc.MaxCallRecvMsgSize(largestSchema)); err != nil {
		return err
	}
	if name, _ := protocol.MethodNamed(method, provider.protocol); name == protocol.GetSchema || name == protocol.ValidateProvider {
		r.Answers.byRequest.Store(key, &reply)
	}
	return stream.SendMsg(&reply)
}

// SetClock puts the provider's clock ahead of the real one, from its next call on.
func (r *Relay) SetClock(ahead time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clock = ahead
}

// Close ends the server and the provider, after Listen.
func (r *Relay) Close() {
	r.server.Stop()
	if r.provider != nil {
		r.provider.Close()
	}
}
