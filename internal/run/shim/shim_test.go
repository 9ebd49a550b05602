package shim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// The test's own program is the shim, and under this name the provider behind it.
const futureProvider = "future-provider"

func TestMain(m *testing.M) {
	switch {
	case IsShim():
		os.Exit(Serve())
	case filepath.Base(os.Args[0]) == futureProvider:
		serveFutureProvider()
	default:
		os.Exit(clitest.Main(m))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	futureField = protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "from the future")
	notProtobuf = protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), "\xff\xff")
)

// serveFutureProvider is the mock, with calls and fields that the shim does not
// know. It echoes what it does not know itself, and crashes in Read.
func serveFutureProvider() {
	provider := mock.New(nil)
	receive := func(_ any, stream grpc.ServerStream) error {
		name, _ := grpc.MethodFromServerStream(stream)
		method, known := protocol.MethodNamed(name, 6)
		switch {
		case strings.HasSuffix(name, "/Facts"):
			caller, _ := peer.FromContext(stream.Context())
			secured, _ := caller.AuthInfo.(credentials.TLSInfo)
			fmt.Println("printed by the provider")
			return status.Errorf(codes.Aborted, "verified clients %d, kept %q, only for the CLI %q",
				len(secured.State.VerifiedChains), os.Getenv("REPLACED"), os.Getenv("ADDED"))
		case !known || method == protocol.Import || method == protocol.MoveState:
			return copyFrames(stream.RecvMsg, stream.SendMsg)
		case method == protocol.Read:
			panic("a-canary")
		}
		call := protocol.NewCall(method, 6)
		must(0, errors.Join(stream.RecvMsg(call.Request.Proto()), provider.Handle(stream.Context(), call)))
		call.Reply.Proto().ProtoReflect().SetUnknown(call.Request.Proto().ProtoReflect().GetUnknown())
		return stream.SendMsg(call.Reply.Proto())
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: plugin.Handshake(6),
		Plugins:         goplugin.PluginSet{"provider": plugin.ConnectionOnly{}},
		Logger:          hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnknownServiceHandler(receive), grpc.MaxRecvMsgSize(messageLimit))...)
		},
	})
}

type lockedBuffer struct {
	sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) await(t *testing.T, text string) {
	t.Helper()
	for range 1000 {
		b.Lock()
		found := strings.Contains(b.text.String(), text)
		b.Unlock()
		if found {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("%q never arrived", text)
}

// A runningShim is a shim as the CLI sees it.
type runningShim struct {
	*plugin.Process
	dir         string
	listener    *record.Listener[record.Entry]
	log, stdout lockedBuffer
}

func startShim(t testing.TB) *runningShim { return startShimWithKeeper(t, "") }

func startShimWithKeeper(t testing.TB, socket string) *runningShim {
	// A socket's path must be short.
	s, self := &runningShim{dir: must(os.MkdirTemp("", "shim"))}, must(os.Executable()) //nolint:usetesting // see above
	t.Cleanup(func() { os.RemoveAll(s.dir) })
	config := Config{
		Address: "registry.terraform.io/hashicorp/mock", Type: "mock", Binary: filepath.Join(s.dir, futureProvider), Command: "apply",
		Socket: filepath.Join(s.dir, "records"), CommandDir: s.dir, UnsetEnv: []string{"ADDED", "REPLACED"}, SetEnv: []string{"REPLACED=the user's"},
	}
	config.KeeperSocket = socket
	s.listener = must(record.Listen[record.Entry](config.Socket))
	must(0, errors.Join(Link(self, config.Binary), Install(s.dir, self, config)))
	s.Process = must(plugin.Start(context.Background(), plugin.Launch{
		Binary: filepath.Join(s.dir, shimPrefix+"mock"), Env: []string{"ADDED=ours", "REPLACED=ours"},
		SocketDir: s.dir, MutualTLS: true, Log: &s.log, Stdout: &s.stdout,
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *runningShim) send(t testing.TB, call protocol.Call) error {
	return s.Conn.Invoke(t.Context(), call.Method.FullName(6), call.Request.Proto(), call.Reply.Proto())
}

// create plans and applies a mock_thing, and returns the call of Apply.
func (s *runningShim) create(t testing.TB, name string) protocol.Call {
	object := mock.Schema("mock_thing")
	values := object.Empty().AsValueMap()
	values["name"] = cty.StringVal(name)
	plan, apply := protocol.NewCall(protocol.Plan, 6), protocol.NewCall(protocol.Apply, 6)
	for _, call := range []protocol.Call{plan, apply} {
		protocol.Set(call.Request, "type_name", "mock_thing")
		call.Request.Proto().ProtoReflect().SetUnknown(futureField)
		must(0, call.Request.SetValue("config", cty.ObjectVal(values), object.Type))
	}
	plan.Request.Copy("proposed_new_state", plan.Request, "config")
	must(0, s.send(t, plan))
	apply.Request.Copy("planned_state", plan.Reply, "planned_state")
	apply.Request.Copy("planned_private", plan.Reply, "planned_private")
	must(0, s.send(t, apply))
	return apply
}

func TestAnUnknownStreamPassesMessageByMessage(t *testing.T) {
	s := startShim(t)
	stream := must(s.Conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/tfplugin6.Provider/Future", asFrames...))
	large := protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), make([]byte, 20<<20))
	for _, message := range [][]byte{futureField, large, notProtobuf} {
		var echo frame
		if err := errors.Join(stream.SendMsg(frameOf(message)), stream.RecvMsg(&echo)); err != nil || !bytes.Equal(bytesOf(&echo), message) {
			t.Fatalf("%d bytes came back as %d: %v", len(message), len(bytesOf(&echo)), err)
		}
	}
	if err := errors.Join(stream.CloseSend(), stream.RecvMsg(new(frame))); !errors.Is(err, io.EOF) {
		t.Errorf("the stream ended with %v", err)
	}
}

func TestWhatCannotBeDecodedPassesAsItIs(t *testing.T) {
	s := startShim(t)
	// As an Import, the request is invalid. As a MoveState, only the echo is.
	for method, message := range map[protocol.Method][]byte{
		protocol.Import:    notProtobuf,
		protocol.MoveState: protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), "a"),
	} {
		if echo, err := invoke(t.Context(), s.Process, method, message); err != nil || !bytes.Equal(echo, message) {
			t.Errorf("%s: got %q, %v", method, echo, err)
		}
	}
}

func TestUnknownFieldsSurviveAndTheCallsAreRecorded(t *testing.T) {
	s := startShim(t)
	reply := s.create(t, "Upper").Reply
	if unknown := reply.Proto().ProtoReflect().GetUnknown(); !bytes.Equal(unknown, futureField) {
		t.Errorf("the reply has the unknown fields %q", unknown)
	}
	if calls := s.end(t); len(calls) != 2 || calls[0].Method != protocol.Plan || !bytes.Equal(calls[1].Reply, must(reply.Marshal())) {
		t.Errorf("recorded %+v", calls)
	}
}

// end stops the shim, and returns the calls that it has recorded.
func (s *runningShim) end(t *testing.T) (calls []*record.Call) {
	t.Helper()
	s.Close()
	recording := record.Recording{Shims: s.listener.Close()}
	if !recording.IsComplete() {
		t.Error("the recording is not complete")
	}
	for _, entry := range recording.Entries() {
		if entry.Call != nil {
			calls = append(calls, entry.Call)
		}
	}
	return calls
}

func TestTheProviderGetsMutualTLSAndItsOwnEnvironmentAndIsHeard(t *testing.T) {
	s := startShim(t)
	got := status.Convert(s.Conn.Invoke(t.Context(), "/test.Provider/Facts", new(frame), new(frame)))
	if want := `verified clients 1, kept "the user's", only for the CLI ""`; got.Code() != codes.Aborted || got.Message() != want {
		t.Errorf("got %v, want %s", got, want)
	}
	s.stdout.await(t, "printed by the provider")
}

func TestACrashLooksToTheCLIAsItWouldWithoutTheShim(t *testing.T) {
	s := startShim(t)
	for range 2 {
		if err := s.send(t, protocol.NewCall(protocol.Read, 6)); status.Code(err) != codes.Unavailable {
			t.Errorf("got %v", err)
		}
	}
	s.log.await(t, "panic: a-canary")
	if calls := s.end(t); len(calls) != 1 || !calls[0].Crashed || calls[0].Method != protocol.Read {
		t.Errorf("recorded %+v", calls)
	}
}
