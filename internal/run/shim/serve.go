package shim

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/run/reuse"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A shim is one provider instance, as the CLI sees it.
type shim struct {
	config   Config
	recorder *recorder
	children *children
	official *child
	schemas  *schemas
	// handle answers the calls that are decoded.
	handle protocol.Handler

	keeper *reuse.Client
	// isUsed is set once the provider has had a call after which no other shim may take it.
	isUsed atomic.Bool
}

// Serve runs the shim until the CLI is done with it, and returns the exit code.
func Serve() int {
	// The terminal sends Ctrl-C to every process, and only the CLI may act on it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	// The live heap is small, and nearly all that a call allocates is garbage at its end.
	debug.SetGCPercent(400)
	// A call takes microseconds here. Handing it between threads would cost more than that.
	runtime.GOMAXPROCS(1)
	parent := os.Getppid()

	config, err := readConfig()
	var s *shim
	if err == nil {
		s, err = newShim(config)
	}
	if err != nil {
		// The CLI shows what stands in place of the handshake, one line of it.
		fmt.Println("asplanned:", strings.Join(strings.Fields(err.Error()), " "))
		return 1
	}
	defer s.children.close()
	defer s.recorder.close()

	served := make(chan struct{})
	go func() {
		s.serve()
		close(served)
	}()
	select {
	case <-served:
		s.leaveOfficial()
		return 0
	case <-parentEnded(parent):
		return 1
	}
}

func newShim(config Config) (*shim, error) {
	s := &shim{config: config, children: newChildren(config)}
	s.keeper = reuse.NewClient(config.KeeperSocket, s.reuseKey())
	if version, ok := inheritedProtocol(config); ok {
		s.official = &child{Protocol: version, of: s.children, process: sync.OnceValues(s.startOfficial)}
	} else {
		process, err := s.startOfficial()
		if err != nil {
			return nil, err
		}
		s.official = s.children.running(process)
	}
	s.recorder = newRecorder(config, s.official.Protocol)
	s.children.recorder = s.recorder
	s.schemas = newSchemas(config, s.official)
	s.handle = s.withMends(s.withRoutes(s.withMemo(s.official.send)))
	return s, nil
}

func (s *shim) serve() {
	// go-plugin takes the socket's folder from here. It fails only on a malformed name.
	_ = os.Setenv(goplugin.EnvUnixSocketDir, s.config.CommandDir)
	plugin.Serve(s.official.Protocol, s.newServer)
}

func (s *shim) newServer(options []grpc.ServerOption) *grpc.Server {
	const (
		window  = 16 << 20 // a fixed one turns off gRPC's pings for measuring bandwidth
		workers = 10       // Terraform's default parallelism; further calls get a goroutine each
	)
	return grpc.NewServer(append(options,
		grpc.UnknownServiceHandler(s.receive), grpc.ForceServerCodecV2(frameCodec{}),
		grpc.MaxRecvMsgSize(messageLimit), grpc.MaxSendMsgSize(messageLimit),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window), grpc.NumStreamWorkers(workers),
	)...)
}

// parentEnded is closed when the process has another parent than the one given,
// as after a crash of the CLI.
func parentEnded(parent int) <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		for os.Getppid() == parent {
			time.Sleep(500 * time.Millisecond)
		}
		close(ended)
	}()
	return ended
}
