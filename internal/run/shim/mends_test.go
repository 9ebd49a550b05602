package shim

import (
	"bytes"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/protocol"
)

// inProcess returns a shim without a provider, and a function that ends it and returns its records.
func inProcess(t *testing.T) (*shim, func() []record.Entry) {
	dir := must(os.MkdirTemp("", "shim")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	config := Config{Socket: filepath.Join(dir, "records")}
	listener := must(record.Listen[record.Entry](config.Socket))
	s := &shim{config: config, recorder: newRecorder(config, 6), official: &child{Protocol: 6}}
	return s, func() []record.Entry {
		must(0, s.recorder.Close(time.Minute))
		return record.Recording{Shims: listener.Close()}.Entries()[1:]
	}
}

func TestAMendThatStandsAsideIsRecordedWithItsReason(t *testing.T) {
	s, end := inProcess(t)
	s.recordOutcome(mend.Outcome{Aside: []mend.Aside{{Mend: &mend.Mend{Type: "a", Path: "x", Origin: "f:1"}, Reason: mend.WouldReplace}}})
	want := []record.Entry{{StoodAside: "f:1"}, {Notice: `f:1: mend "a" "x" stood aside, because it would have turned an update into a replacement`}}
	if got := end(); !slices.Equal(got, want) {
		t.Errorf("recorded %+v", got)
	}
}

func TestAPanicOfOursNeverLosesACreate(t *testing.T) {
	s, end := inProcess(t)
	s.config.Settings.Mends = []mend.Mend{{Type: "a"}}
	created := []byte("the provider's reply")
	s.handle = func(ctx context.Context, call protocol.Call) error {
		noteReply(ctx, call.Method, created)
		panic("a-canary")
	}
	if reply, err := s.answer(t.Context(), protocol.Apply, nil); err != nil || !bytes.Equal(reply, created) {
		t.Errorf("an apply that was done gives %q, %v", reply, err)
	}
	// A plan without its mends could replace the object.
	if _, err := s.answer(t.Context(), protocol.Plan, nil); status.Code(err) != codes.Internal {
		t.Errorf("a plan gives %v", err)
	}
	if notice := end()[0].Notice; !strings.Contains(notice, "a bug in asplanned") || strings.Contains(notice, "canary") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestAListenerThatDoesNotReadHoldsNoReplyBack(t *testing.T) {
	dir := must(os.MkdirTemp("", "shim")) //nolint:usetesting // a socket's path must be short
	defer os.RemoveAll(dir)
	config := Config{Socket: filepath.Join(dir, "records")}
	defer must(net.Listen("unix", config.Socket)).Close()
	s := &shim{config: config, recorder: newRecorder(config, 6), official: &child{Protocol: 6}}
	s.config.Settings.Mends = []mend.Mend{{Type: "a"}}
	s.handle = func(context.Context, protocol.Call) error { return nil }
	request := protocol.NewCall(protocol.Apply, 6).Request
	protocol.Set(request, "planned_private", make([]byte, 1<<10))
	// This is more than the socket and the queue hold together. If a reply waited, the test would hang.
	for range 10_000 {
		must(s.answer(t.Context(), protocol.Apply, must(request.Marshal())))
	}
	if s.recorder.Close(time.Millisecond) == nil {
		t.Error("the loss went unnoticed")
	}
}
