package main

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/process"
)

func serve() error {
	collectLessOften()
	if err := silenceUnreadLogs(); err != nil {
		return err
	}
	cli := os.Getppid()
	newServer := func() tfprotov6.ProviderServer {
		return copyGuard{provider.NewSharingServer(time.Now, func() (string, error) { return process.CommandDir(cli) })}
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: plugin.Handshake(6),
		Plugins:         goplugin.PluginSet{"provider": &tf6server.GRPCProviderPlugin{GRPCProvider: newServer, Name: release.Address}},
		GRPCServer:      newGRPCServer,
	})
	return nil
}

// newGRPCServer is why serve does not call tf6server.Serve, which takes no gRPC
// options. A plan makes several short calls for each resource. Long-lived workers
// keep their grown stacks, and fixed windows spare the pings that gRPC sends to size them.
func newGRPCServer(options []grpc.ServerOption) *grpc.Server {
	const (
		messageLimit = 256 << 20 // as in tf6server
		window       = 16 << 20
		workers      = 10 // Terraform's default parallelism; further calls get a goroutine each
	)
	return grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(messageLimit), grpc.MaxSendMsgSize(messageLimit),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
		grpc.NumStreamWorkers(workers),
	)...)
}

func serveForDebugger() error {
	newServer := func() tfprotov6.ProviderServer { return provider.NewServer(time.Now) }
	return tf6server.Serve(release.Address, newServer, tf6server.WithManagedDebug())
}

// silenceUnreadLogs turns logging off unless the user asked for a log. Left
// alone, the SDK writes a trace of every call, which Terraform parses and then
// throws away; that costs more than the calls do.
func silenceUnreadLogs() error {
	wanted := slices.ContainsFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_LOG") && !strings.HasSuffix(entry, "=")
	})
	if wanted {
		return nil
	}
	// A subsystem that only inherits its level still looks up its logger for each
	// message, through a context that the framework lengthens with each attribute.
	// That makes a large resource quadratic.
	return errors.Join(os.Setenv("TF_LOG_SDK", "off"), os.Setenv("TF_LOG_SDK_PROTO", "off"), os.Setenv("TF_LOG_SDK_FRAMEWORK", "off"))
}

// collectLessOften trades a few megabytes for time: the live heap is small and
// nearly all that a call allocates is garbage when it returns.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
