// Package relay attaches a real CLI to providers that its caller starts. That lets the caller set their clocks, and
// spares a large provider the calls whose answers are known.
package relay

import (
	"net"
	"os"
	"sync"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A Provider is a running process that has not been configured.
type Provider interface {
	// Wire returns the connection to it, and the version of its protocol.
	Wire() (grpc.ClientConnInterface, int)
	Running() bool
	SetClock(ahead time.Duration) error
	Close()
}

// largestMessage is above the schema of any provider.
const largestMessage = 256 << 20

// A Relay passes on the calls of a CLI. Like the CLI, it configures each process only once.
type Relay struct {
	Start func() (Provider, error)
	// Answers keeps the provider's schema and its verdict on its own configuration. A CLI asks for them in each
	// command, and for a large provider they are most of its time.
	Answers *memo.Memo

	server *grpc.Server
	mu     sync.Mutex
	// provider is the latest process, and clock how far that of each is ahead.
	provider   Provider
	configured bool
	version    int
	clock      time.Duration
}

// Listen returns the environment entry that leads a CLI here for a provider's source address.
func (r *Relay) Listen(socket, source string) (string, error) {
	r.server = grpc.NewServer(
		grpc.UnknownServiceHandler(r.forward), grpc.MaxRecvMsgSize(largestMessage), grpc.WaitForHandlers(true))
	if _, err := r.providerFor(""); err != nil {
		return "", err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return "", err
	}
	go func() { _ = r.server.Serve(listener) }() // it returns when the server is stopped
	return plugin.Attachment(source, &goplugin.ReattachConfig{
		Protocol: goplugin.ProtocolGRPC, ProtocolVersion: r.version, Addr: listener.Addr(), Pid: os.Getpid(),
	})
}

// providerFor returns the process that gets a call.
func (r *Relay) providerFor(method string) (Provider, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	configures := r.provider != nil && method == protocol.Configure.FullName(r.version)
	if r.provider == nil || !r.provider.Running() || configures && r.configured {
		next, err := r.Start()
		if err != nil {
			return nil, err
		}
		if r.provider != nil {
			r.provider.Close()
		}
		r.provider, r.configured = next, false
		_, r.version = next.Wire()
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
	key := memo.KeyOf(method, request.ProtoReflect().GetUnknown())
	if known, ok := r.Answers.Recall(key); ok {
		reply.ProtoReflect().SetUnknown(known)
		return stream.SendMsg(&reply)
	}
	conn, version := provider.Wire()
	err = conn.Invoke(stream.Context(), method, &request, &reply, grpc.MaxCallRecvMsgSize(largestMessage))
	if err != nil {
		return err
	}
	name, _ := protocol.MethodNamed(method, version)
	if name == protocol.GetSchema || name == protocol.ValidateProvider {
		r.Answers.Keep(key, reply.ProtoReflect().GetUnknown())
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
