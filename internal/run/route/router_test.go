package route

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A spy notes the calls that a real provider gets.
type spy struct {
	Provider
	mu    sync.Mutex
	calls []protocol.Method
}

func newSpy(provider Provider) *spy {
	s := &spy{}
	s.Provider = Provider{Protocol: provider.Protocol, Send: func(ctx context.Context, call protocol.Call) error {
		s.mu.Lock()
		s.calls = append(s.calls, call.Method)
		s.mu.Unlock()
		return provider.Send(ctx, call)
	}}
	return s
}

func (s *spy) got(method protocol.Method) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.calls, method)
}

// A bench is a router between hashicorp/time and our provider, with time_sleep routed.
type bench struct {
	t            *testing.T
	handle       protocol.Handler
	catalog      *protocol.Catalog
	locked, ours *spy
	starts       int
	startErr     error
}

func newBench(t *testing.T) *bench {
	official := start(t, clitest.Tool(t, tools.TimeProvider))
	catalog := runtest.Must(official.catalog(t.Context()))
	b := &bench{t: t, catalog: catalog, locked: newSpy(official), ours: newSpy(start(t, clitest.Build(t, cli.ProviderPackage)))}
	locked := Locked{b.locked.Provider, "registry.terraform.io/hashicorp/time", "0.14.0", func() (*protocol.Catalog, error) { return b.catalog, nil }}
	b.handle = Handler([]settings.Route{{Pattern: "time_sleep"}}, locked, func() (Provider, error) {
		b.starts++
		return b.ours.Provider, b.startErr
	})
	return b
}

// fieldValues are the attributes that are not null, for each field of a request. A nil map is a null object.
type fieldValues map[protocol.Field]map[string]string

func (b *bench) newCall(method protocol.Method, resourceType string, fields fieldValues) protocol.Call {
	call := protocol.NewCall(method, b.locked.Protocol)
	object := b.catalog.Provider
	if resourceType != "" {
		protocol.Set(call.Request, "type_name", resourceType)
		object = runtest.Must(b.catalog.Resource(resourceType)).Object
	}
	for field, texts := range fields {
		value := cty.NullVal(object.Type)
		if texts != nil {
			set := attributes(object.Empty())
			for name, text := range texts {
				set[name] = cty.StringVal(text)
			}
			value = cty.ObjectVal(set)
		}
		if err := call.Request.SetValue(field, value, object.Type); err != nil {
			b.t.Fatal(err)
		}
	}
	return call
}

func (b *bench) send(call protocol.Call) protocol.Message {
	if err := b.handle(b.t.Context(), call); err != nil {
		b.t.Error(err)
	}
	return call.Reply
}

func (b *bench) call(method protocol.Method, resourceType string, fields fieldValues) protocol.Message {
	return b.send(b.newCall(method, resourceType, fields))
}

func (b *bench) configure() { b.call(protocol.Configure, "", fieldValues{"config": {}}) }

func (b *bench) expectError(reply protocol.Message, phrase string) {
	b.t.Helper()
	if got := reply.Errors(); len(got) != 1 || !strings.Contains(got[0].String(), phrase) {
		b.t.Errorf("got %v, want an error with %q", got, phrase)
	}
}

var sleep = map[string]string{"id": "2030-01-01T00:00:00Z", "destroy_duration": "1ms"}

func TestOurProviderStartsWithTheFirstRoutedCall(t *testing.T) {
	b := newBench(t)
	b.configure()
	b.call(protocol.Validate, "time_static", fieldValues{"config": {}})
	b.call(protocol.Stop, "", nil)
	if b.starts != 0 || !b.locked.got(protocol.Configure) || !b.locked.got(protocol.Validate) || !b.locked.got(protocol.Stop) {
		t.Errorf("ours started %d times, and the locked provider got %v", b.starts, b.locked.calls)
	}
	for range 2 {
		b.call(protocol.Read, "time_sleep", fieldValues{"current_state": sleep})
	}
	if b.starts != 1 || !b.ours.got(protocol.Configure) || !b.ours.got(protocol.Read) || b.locked.got(protocol.Read) {
		t.Errorf("ours started %d times and got %v, and the locked provider got %v", b.starts, b.ours.calls, b.locked.calls)
	}
}

func TestARoutedCallNeverFallsBackOnTheLockedProvider(t *testing.T) {
	b := newBench(t)
	b.startErr = errors.New("no such file")
	b.configure()
	b.expectError(b.call(protocol.Read, "time_sleep", fieldValues{"current_state": sleep}), "did not start: no such file")
	if b.locked.got(protocol.Read) {
		t.Error("the locked provider got the call")
	}
}

func TestNothingIsReadBeforeTheProviderIsConfigured(t *testing.T) {
	b := newBench(t)
	b.expectError(b.call(protocol.Validate, "time_sleep", fieldValues{"config": {"create_duration": "soon"}}), "duration")
	b.expectError(b.call(protocol.Read, "time_sleep", fieldValues{"current_state": sleep}), "has not configured")
}

func TestADestroyIsPlannedByTheLockedProviderOnlyIfItAsksForThat(t *testing.T) {
	b := newBench(t)
	b.configure()
	static := map[string]string{"id": "2030-01-01T00:00:00Z", "rfc3339": "2030-01-01T00:00:00Z"}
	for _, asks := range []bool{false, true} {
		b.catalog.PlansDestroy = asks
		call := b.newCall(protocol.Plan, "time_static", fieldValues{"prior_state": static, "config": nil, "proposed_new_state": nil})
		protocol.Set(call.Request, "prior_private", []byte(`{"key":"e30="}`))
		reply := b.send(call)
		planned := runtest.Must(reply.Value("planned_state", runtest.Must(b.catalog.Resource("time_static")).Type))
		if !reply.Has("planned_state") || !planned.IsNull() || string(reply.Get("planned_private").Bytes()) != `{"key":"e30="}` {
			t.Errorf("the reply is %v", reply.Proto())
		}
		if b.locked.got(protocol.Plan) != asks {
			t.Errorf("with plan_destroy = %t, the locked provider got %v", asks, b.locked.calls)
		}
	}
}

func TestACreateIsPlannedByALockedProviderThatPlansNoDestroys(t *testing.T) {
	b := newBench(t)
	b.configure()
	b.catalog.PlansDestroy = false
	b.call(protocol.Plan, "time_static", fieldValues{"prior_state": nil, "config": {}, "proposed_new_state": {}})
	if !b.locked.got(protocol.Plan) {
		t.Errorf("the locked provider got %v", b.locked.calls)
	}
}

func TestStopInterruptsBothProviders(t *testing.T) {
	b := newBench(t)
	b.configure()
	long := map[string]string{"create_duration": "1h"}
	applied := make(chan protocol.Message)
	go func() {
		applied <- b.call(protocol.Apply, "time_sleep", fieldValues{"prior_state": nil, "config": long, "planned_state": long})
	}()
	// A stop interrupts only the calls that have arrived, so it is repeated.
	for deadline := time.After(time.Minute); ; {
		select {
		case reply := <-applied:
			if len(reply.Errors()) == 0 || !b.locked.got(protocol.Stop) {
				t.Errorf("the apply ended with %v, and the locked provider got %v", reply.Errors(), b.locked.calls)
			}
			return
		case <-time.After(20 * time.Millisecond):
			b.call(protocol.Stop, "", nil)
		case <-deadline:
			t.Fatal("the apply goes on")
		}
	}
}

func TestAMoveGoesToTheProviderThatKnowsItsSource(t *testing.T) {
	b := newBench(t)
	move := func(source string) protocol.Message {
		call := protocol.NewCall(protocol.MoveState, b.locked.Protocol)
		protocol.Set(call.Request, "source_provider_address", "terraform.local/asplanned/asplanned")
		protocol.Set(call.Request, "source_type_name", source)
		protocol.Set(call.Request, "target_type_name", "time_sleep")
		protocol.Set(call.Request.Edit("source_state"), "json", []byte(`{"id": "2030-01-01T00:00:00Z"}`))
		return b.send(call)
	}
	state := runtest.Must(move("time_sleep").Value("target_state", runtest.Must(b.catalog.Resource("time_sleep")).Type))
	if !attributes(state)["id"].RawEquals(cty.StringVal("2030-01-01T00:00:00Z")) || b.locked.got(protocol.MoveState) {
		t.Errorf("a move within the type gave %#v", state)
	}
	move("time_static")
	if !b.locked.got(protocol.MoveState) {
		t.Error("the locked provider was not asked about a move from another type")
	}
}
