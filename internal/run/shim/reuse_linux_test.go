package shim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"terraform.local/asplanned/internal/run/reuse"
	"terraform.local/asplanned/internal/wire/protocol"
)

func TestASpareThatWaitedForAnotherProvidersObjectIsNotTaken(t *testing.T) {
	socket := startKeeper(t)
	other, first := startShimWithKeeper(t, socket), startShimWithKeeper(t, socket)
	first.Close()
	other.create(t, "a")
	if !startShimWithKeeper(t, socket).runsProvider() {
		t.Error("the shim has taken a provider that started before the create")
	}
}

func startKeeper(t *testing.T) (socket string) {
	dir := must(os.MkdirTemp("", "keeper")) //nolint:usetesting // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	socket = filepath.Join(dir, "s")
	t.Cleanup(must(reuse.Listen(socket, func() bool { return false })).Close)
	return socket
}

// runsProvider reports whether the provider that this shim has started is alive.
func (s *runningShim) runsProvider() bool {
	for _, name := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(name); strings.HasPrefix(string(line), filepath.Join(s.dir, futureProvider)) {
			return true
		}
	}
	return false
}

func TestASpareEndsWithWhoeverHoldsIt(t *testing.T) {
	type next func() *runningShim
	for name, end := range map[string]func(*testing.T, next){
		"a shim that is killed": func(_ *testing.T, start next) { start().Kill() },
		"a shim that has configured it": func(t *testing.T, start next) {
			s := start()
			configure := protocol.NewCall(protocol.Configure, 6)
			protocol.Set(configure.Request.Edit(protocol.Config), "json", []byte("{}"))
			must(0, s.send(t, configure))
			s.Close()
		},
		"a crash, which is heard and recorded": func(t *testing.T, start next) {
			s := start()
			if err := s.send(t, protocol.NewCall(protocol.Read, 6)); status.Code(err) != codes.Unavailable {
				t.Errorf("got %v", err)
			}
			s.log.await(t, "panic: a-canary")
			if calls := s.end(t); len(calls) != 1 || !calls[0].Crashed {
				t.Errorf("recorded %+v", calls)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			socket := startKeeper(t)
			first := startShimWithKeeper(t, socket)
			must(0, first.send(t, protocol.NewCall(protocol.GetSchema, 6)))
			if first.Close(); !first.runsProvider() {
				t.Fatal("the provider was not handed on")
			}
			end(t, func() *runningShim {
				second := startShimWithKeeper(t, socket)
				if second.runsProvider() {
					t.Error("the second shim has started a provider of its own")
				}
				return second
			})
			for deadline := time.Now().Add(time.Minute); first.runsProvider(); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the provider is still running")
				}
			}
		})
	}
}
