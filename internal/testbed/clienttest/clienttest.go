// Package clienttest connects a client to a provider that runs in the test's own
// process. The calls still go through gRPC and the real protocol.
package clienttest

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/wire/plugin"
)

// Connect5 serves a provider of protocol 5. The test cannot be a parallel one.
func Connect5(t *testing.T, provider func() tfprotov5.ProviderServer) *client.Provider {
	served := &tf5server.GRPCProviderPlugin{GRPCProvider: provider, Name: "test"}
	return connect(t, 5, func(server *grpc.Server) error { return served.GRPCServer(nil, server) })
}

// Connect6 is Connect5 for protocol 6.
func Connect6(t *testing.T, provider func() tfprotov6.ProviderServer) *client.Provider {
	served := &tf6server.GRPCProviderPlugin{GRPCProvider: provider, Name: "test"}
	return connect(t, 6, func(server *grpc.Server) error { return served.GRPCServer(nil, server) })
}

func connect(t *testing.T, protocol int, register func(*grpc.Server) error) *client.Provider {
	t.Helper()
	t.Setenv("TF_LOG_SDK", "off")
	p := &process{}
	p.server = grpc.NewServer(grpc.UnaryInterceptor(p.endOnPanic))
	if err := register(p.server); err != nil {
		t.Fatal(err)
	}
	listener := bufconn.Listen(1 << 16)
	go func() { _ = p.server.Serve(listener) }() // it returns when the server is stopped
	conn, err := grpc.NewClient("passthrough:///provider", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Close()
		conn.Close()
	})
	provider, err := client.New(t.Context(), client.Connection{Conn: conn, Protocol: protocol, Process: p}, time.Minute, nil)
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// A process stands in for the provider's process. A panic in a call ends it.
type process struct {
	server *grpc.Server
	ended  atomic.Bool
	reason atomic.Value
}

func (p *process) endOnPanic(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (reply any, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			p.reason.Store(fmt.Sprint("panic: ", reason))
			p.ended.Store(true)
			err = status.Error(codes.Unavailable, "the provider has ended")
		}
	}()
	return handle(ctx, request)
}

func (p *process) ExitsWithin(time.Duration) bool { return p.ended.Load() }

func (p *process) Crash(call string) *plugin.Crash {
	return &plugin.Crash{Call: call, Reason: fmt.Sprint(p.reason.Load())}
}

func (p *process) Kill() {
	p.ended.Store(true)
	p.server.Stop()
}

func (p *process) Close() { p.Kill() }
