// Package plugin starts a provider's process, connects to it, and tells how it
// ended. What is said over the connection is the business of package protocol.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/wire/process"
)

// A Launch says how to start a provider.
type Launch struct {
	Binary string
	// Dir is the working directory, and Env the whole environment.
	Dir string
	Env []string
	// SocketDir needs a short path.
	SocketDir string
	MutualTLS bool
	// StartLimit is the time for the handshake. Zero gives the CLI's limit, a minute.
	StartLimit time.Duration
	// Isolated gives the provider a process group of its own, which ends with it.
	Isolated bool
	// Transferable lets the provider outlive this process by Detach. It needs MutualTLS, and does not go with Isolated.
	Transferable bool
	// Starter may be nil.
	Starter process.Starter
	// Log receives the process's standard error, which has its log and its panics.
	// If it is nil, the end of the log is kept for Crash.
	Log io.Writer
	// SkipTrace leaves the level trace out of the log. The SDKs write it unless they are told not to.
	SkipTrace bool
	// Stdout and Stderr receive what it prints once it serves. Each may be nil.
	Stdout, Stderr io.Writer
}

// A Process is a running provider.
type Process struct {
	Conn *grpc.ClientConn
	// Protocol is 5 or 6.
	Protocol int

	client *goplugin.Client
	child  *child

	credentials credentials
	notePeer    sync.Once
}

// Start starts a provider. If ctx ends before the handshake does, so does the process.
func Start(ctx context.Context, launch Launch) (*Process, error) {
	p := &Process{child: &child{launch: launch}}
	starting, abort := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, abort)()
	config, env := clientConfig(launch), launch.Env
	var err error
	if launch.MutualTLS {
		if p.credentials, err = newCredentials(); err == nil {
			config.TLSConfig, err = p.tlsConfig()
		}
		if err != nil {
			return nil, err
		}
		env = append(slices.Clip(env), p.credentials.environmentEntry())
	}
	config.RunnerFunc = func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
		p.child.cmd = exec.CommandContext(starting, launch.Binary)
		p.child.cmd.Dir = launch.Dir
		p.child.cmd.Env = slices.Concat(env, spec.Env)
		if !launch.Isolated {
			p.child.cmd.Stdin = spec.Stdin
		}
		return p.child, nil
	}
	if err := p.connect(config); err != nil {
		p.Kill()
		p.Close()
		return nil, errors.Join(ctx.Err(), p.startError(launch.Binary, err))
	}
	p.Protocol = p.client.NegotiatedVersion()
	return p, nil
}

func clientConfig(launch Launch) *goplugin.ClientConfig {
	plugins := goplugin.PluginSet{"provider": ConnectionOnly{}}
	const window = 4 << 20 // a fixed one turns off gRPC's pings for measuring bandwidth
	return &goplugin.ClientConfig{
		HandshakeConfig:  Handshake(0),
		VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		SkipHostEnv:      true,
		StartTimeout:     launch.StartLimit,
		SyncStdout:       launch.Stdout,
		SyncStderr:       launch.Stderr,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: launch.SocketDir},
		GRPCDialOptions:  []grpc.DialOption{grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window)},
	}
}

func (p *Process) connect(config *goplugin.ClientConfig) error {
	p.client = goplugin.NewClient(config)
	client, err := p.client.Client()
	if err == nil {
		p.Conn = client.(*goplugin.GRPCClient).Conn
	}
	return err
}

func (p *Process) startError(binary string, err error) error {
	if p.child.exited == nil {
		return fmt.Errorf("%s is not a provider that this machine can run: %w", binary, err)
	}
	if reason := panicLine.FindString(p.child.stderr.String()); reason != "" {
		return fmt.Errorf("%s crashed as it started: %s", binary, reason)
	}
	return fmt.Errorf("%s is not a Terraform provider of protocol 5 or 6: it did not answer the plugin handshake", binary)
}

// ExitsWithin waits for the process to end, and reports whether it has.
func (p *Process) ExitsWithin(d time.Duration) bool { return p.child.exitsWithin(d) }

// Crash describes the end of a process that Start has started, and that has exited during a call.
func (p *Process) Crash(call string) *Crash {
	return newCrash(call, p.child.stderr.String(), p.child.cmd.ProcessState.String())
}

// Attachment returns the environment entry by which a CLI uses this process.
func (p *Process) Attachment(source string) (string, error) {
	running := p.client.ReattachConfig()
	running.ProtocolVersion, running.Pid = p.Protocol, p.child.pid
	return Attachment(source, running)
}

// Kill ends the process at once.
func (p *Process) Kill() { p.child.kill() }

// Close asks a running process to end as the CLI would, kills it if it does not,
// and releases the connection.
func (p *Process) Close() {
	if p.child.exited != nil {
		p.client.Kill()
	}
}

// ConnectionOnly is a plugin that registers no service, for either end of a
// connection on which calls are made or answered by their names.
type ConnectionOnly struct {
	goplugin.NetRPCUnsupportedPlugin
}

// GRPCServer implements go-plugin's GRPCPlugin.
func (ConnectionOnly) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return nil }

// GRPCClient implements go-plugin's GRPCPlugin.
func (ConnectionOnly) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}
