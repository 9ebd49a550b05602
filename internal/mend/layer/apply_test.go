package layer_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/layer"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A caller makes single calls about one of the mock's types, through one mend.
type caller struct {
	name   string
	object *schema.Object
	handle protocol.Handler
}

func newCaller(m mend.Mend, provider protocol.Handler) caller {
	object := mock.Schema(m.Type)
	find := func(string) (*schema.Resource, error) { return &schema.Resource{Name: m.Type, Object: object}, nil }
	return caller{m.Type, object, layer.New(layer.Options{Mends: []mend.Mend{m}, Schema: find}, provider)}
}

// with returns an object that has these strings, given as a name and a value in turn.
func (c caller) with(pairs ...string) cty.Value {
	attributes := c.object.Empty().AsValueMap()
	for i := 0; i < len(pairs); i += 2 {
		attributes[pairs[i]] = cty.StringVal(pairs[i+1])
	}
	return cty.ObjectVal(attributes)
}

func (c caller) request(method protocol.Method, values map[protocol.Field]cty.Value) protocol.Call {
	call := protocol.NewCall(method, 6)
	protocol.Set(call.Request, "type_name", c.name)
	for field, value := range values {
		runtest.Must(0, call.Request.SetValue(field, value, c.object.Type))
	}
	return call
}

// plan returns the apply that would follow.
func (c caller) plan(prior, config cty.Value) protocol.Call {
	plan := c.request(protocol.Plan, map[protocol.Field]cty.Value{
		"prior_state": prior, "config": config, "proposed_new_state": contract.Propose(c.object, prior, config),
	})
	runtest.Must(0, c.handle(context.Background(), plan))
	apply := c.request(protocol.Apply, map[protocol.Field]cty.Value{"prior_state": prior, "config": config})
	apply.Request.Copy("planned_state", plan.Reply, "planned_state")
	apply.Request.Copy("planned_private", plan.Reply, "planned_private")
	return apply
}

// send makes an apply or a read, and returns the new state.
func (c caller) send(call protocol.Call) cty.Value {
	runtest.Must(0, c.handle(context.Background(), call))
	return runtest.Must(call.Reply.Value("new_state", c.object.Type))
}

var unknownHash = mend.Mend{Type: "mock_unknown_misread", Path: "hash", Kind: mend.PlanUnknown{}}

func TestConcurrentAppliesEachGetTheirOwnPlan(t *testing.T) {
	c := newCaller(unknownHash, mock.New(nil).Handle)
	var all sync.WaitGroup
	for i := range 100 {
		all.Go(func() {
			apply := c.plan(cty.NullVal(c.object.Type), c.with("input", fmt.Sprint(i%30)))
			c.send(apply)
			if len(apply.Reply.Warnings())+len(apply.Reply.Errors()) > 0 {
				t.Error(apply.Reply.Warnings(), apply.Reply.Errors())
			}
		})
	}
	all.Wait()
}

func TestAnApplyWhosePlanWasForgottenIsRefused(t *testing.T) {
	server := mock.Memory{}
	c := newCaller(unknownHash, mock.New(server).Handle)
	oldest := c.plan(cty.NullVal(c.object.Type), c.with("input", "oldest"))
	for i := range 600 {
		c.plan(cty.NullVal(c.object.Type), c.with("input", fmt.Sprint(i)))
	}
	if state := c.send(oldest); !state.IsNull() || len(oldest.Reply.Errors()) != 1 || len(server) > 0 {
		t.Errorf("the state is %#v, with errors %v", state, oldest.Reply.Errors())
	}
}

// The CLI would store a state in the reply, and with it the lack of a private state and an identity.
func TestARefusedUpdateReturnsNoState(t *testing.T) {
	c := newCaller(unknownHash, mock.New(nil).Handle)
	oldest := c.plan(c.with("id", "1"), c.with("input", "oldest"))
	for i := range 600 {
		c.plan(cty.NullVal(c.object.Type), c.with("input", fmt.Sprint(i)))
	}
	if state := c.send(oldest); !state.IsNull() || len(oldest.Reply.Errors()) != 1 {
		t.Errorf("the state is %#v, with errors %v", state, oldest.Reply.Errors())
	}
}

func TestACreateOutlivesAPanicOrAFailedReadAfterIt(t *testing.T) {
	for name, fail := range map[string]func(protocol.Call){
		"panic": func(protocol.Call) { panic("in a mend") },
		"error": func(call protocol.Call) { call.Reply.AddError(protocol.Diagnostic{Summary: "Throttled"}) },
	} {
		provider := mock.New(nil)
		fill := mend.Mend{Type: "mock_left_unknown", Path: "status", Kind: mend.FillUnknown{}}
		c := newCaller(fill, func(ctx context.Context, call protocol.Call) error {
			if call.Method == protocol.Read {
				fail(call)
			}
			return provider.Handle(ctx, call)
		})
		state := c.send(c.plan(cty.NullVal(c.object.Type), c.with("input", "a")))
		if state.IsNull() || !state.GetAttr("id").IsKnown() || state.GetAttr("status").IsKnown() {
			t.Errorf("after the %s, the state is %#v", name, state)
		}
	}
}

func TestAFailedApplyKeepsTheValueThatWasToBeRecomputed(t *testing.T) {
	failing := func(ctx context.Context, call protocol.Call) error {
		if call.Method != protocol.Apply {
			return mock.New(nil).Handle(ctx, call)
		}
		call.Reply.Copy("new_state", call.Request, "prior_state")
		call.Reply.AddError(protocol.Diagnostic{Summary: "Access denied"})
		return nil
	}
	c := newCaller(mend.Mend{Type: "mock_stale_start", Path: "start", Kind: mend.RecomputeWhen{"recurrence"}}, failing)
	prior := c.with("id", "1", "recurrence", "a", "start", "s")
	if state := c.send(c.plan(prior, c.with("recurrence", "b"))); !state.RawEquals(prior) {
		t.Errorf("the state is %#v", state)
	}
}

func TestTheNullsOfAnImportAreNotKept(t *testing.T) {
	server := mock.Memory{}
	c := newCaller(mend.Mend{Type: "mock_null_zero_twin", Path: "prefix", Kind: mend.Empty}, mock.New(server).Handle)
	server["1"] = c.with("id", "1", "prefix", "")
	imported := c.request(protocol.Import, nil)
	protocol.Set(imported.Request, "id", "1")
	runtest.Must(0, c.handle(t.Context(), imported))
	// Only the first read follows the import.
	for _, want := range []cty.Value{server["1"], c.with("id", "1")} {
		if got := c.send(c.request(protocol.Read, map[protocol.Field]cty.Value{"current_state": c.with("id", "1")})); !got.RawEquals(want) {
			t.Errorf("read %#v, want %#v", got, want)
		}
	}
}

func TestEqualInstancesGetThePlanThatBelongsToTheirPrivateState(t *testing.T) {
	var c caller
	plans := 0
	// This provider plans a new hash each time, and notes it in its private state.
	c = newCaller(unknownHash, func(_ context.Context, call protocol.Call) error {
		if call.Method == protocol.Plan {
			plans++
			protocol.Set(call.Reply, "planned_private", fmt.Append(nil, plans))
			return call.Reply.SetValue("planned_state", c.with("input", "a", "hash", fmt.Sprint(plans)), c.object.Type)
		}
		call.Reply.Copy("new_state", call.Request, "planned_state")
		return nil
	})
	nothing, config := cty.NullVal(c.object.Type), c.with("input", "a")
	for _, apply := range []protocol.Call{c.plan(nothing, config), c.plan(nothing, config)} {
		noted := string(apply.Request.Get("planned_private").Bytes())
		if hash := c.send(apply).GetAttr("hash"); !hash.RawEquals(cty.StringVal(noted)) {
			t.Errorf("the private state %s came with the hash %#v", noted, hash)
		}
	}
}
