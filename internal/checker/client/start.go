// Package client starts a provider and talks to it, in protocol 5 or 6.
//
// A call fails with a *Refusal, a *Malformed, a *Crash or a *Hang, or with the
// cause of its context.
package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/checker/timetravel"
	"terraform.local/asplanned/internal/process"
)

// A Launch says how to start a provider.
type Launch struct {
	Binary string
	// Dir is the working directory, and Env the whole environment.
	Dir string
	Env []string
	// SocketDir needs a short path.
	SocketDir string
	// TimeTravel starts it so that its clock can be set.
	TimeTravel bool
	// Limit is how long one call may take.
	Limit time.Duration
}

// A Provider is one running provider process, for one caller at a time.
type Provider struct {
	Catalog *Catalog

	protocol int
	limit    time.Duration
	calls    int
	conn     *grpc.ClientConn
	client   *plugin.Client
	child    *child
	clock    *timetravel.Clock
	offset   time.Duration
}

var handshake = plugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

const startLimit = 20 * time.Second

// Start starts a provider and loads its schema. known may be the catalog from an
// earlier process of the same binary, which saves that work.
func Start(ctx context.Context, launch Launch, known *Catalog) (*Provider, error) {
	p := &Provider{Catalog: known, limit: launch.Limit, child: &child{start: process.Start}}
	if launch.TimeTravel {
		p.child.start = p.startTravelling
	}
	// Cancelling ends a program that never shakes hands.
	starting, abort := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, abort)()
	plugins := plugin.PluginSet{"provider": grpcOnly{}}
	const window = 4 << 20 // a fixed one turns off gRPC's pings for measuring bandwidth
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]plugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		SkipHostEnv:      true,
		StartTimeout:     startLimit,
		// Elsewhere the socket is in a private folder. Windows listens on TCP.
		AutoMTLS:         runtime.GOOS == "windows",
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: launch.SocketDir},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window)},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
			p.child.cmd = exec.CommandContext(starting, launch.Binary)
			p.child.cmd.Dir = launch.Dir
			p.child.cmd.Env = slices.Concat(tuning(launch.Binary), launch.Env, quietLogs, spec.Env)
			return p.child, nil
		},
	})
	client, err := p.client.Client()
	if err != nil {
		p.Close()
		return nil, errors.Join(ctx.Err(), p.startError(launch.Binary, err))
	}
	p.conn, p.protocol = client.(*plugin.GRPCClient).Conn, p.client.NegotiatedVersion()
	if err := p.loadSchema(ctx); err != nil {
		p.Close()
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	return p, nil
}

func (p *Provider) startError(binary string, err error) error {
	if p.child.exited == nil {
		return fmt.Errorf("%s is not a provider that this machine can run: %w", binary, err)
	}
	if reason := panicLine.FindString(p.child.stderr.String()); reason != "" {
		return fmt.Errorf("%s crashed as it started: %s", binary, reason)
	}
	return fmt.Errorf("%s is not a Terraform provider of protocol 5 or 6: it did not answer the plugin handshake", binary)
}

// quietLogs halves the cost of a call.
var quietLogs = []string{
	"TF_LOG=", "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off",
	"TF_LOG_SDK_HELPER_SCHEMA=off", "TF_LOG_SDK_MUX=off", "TF_LOG_PROVIDER=off",
}

// tuning suits Go's runtime to one call at a time. Only a small provider may
// trade memory for less garbage collection.
func tuning(binary string) []string {
	const small = 100 << 20
	if info, err := os.Stat(binary); err == nil && info.Size() < small {
		return []string{"GOMAXPROCS=1", "GOGC=400", "GOMEMLIMIT=512MiB"}
	}
	return nil
}

// Running reports whether the process is still there.
func (p *Provider) Running() bool { return !p.child.exitsWithin(0) }

// Calls counts the calls that this process has been given.
func (p *Provider) Calls() int { return p.calls }

// Close ends the process and all that it started.
func (p *Provider) Close() {
	p.child.kill()
	if p.child.exited != nil {
		p.client.Kill()
	}
	if p.clock != nil {
		_ = p.clock.Close() // nothing is buffered
	}
}

// grpcOnly satisfies go-plugin, of which only the connection is used.
type grpcOnly struct{ plugin.NetRPCUnsupportedPlugin }

func (grpcOnly) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return errors.ErrUnsupported }

func (grpcOnly) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
