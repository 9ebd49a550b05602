package timeline

import (
	"bytes"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Process is one configured instance of a provider, in one phase of a command.
type Process struct {
	// Config is the provider's own configuration, or cty.NilVal if that is not known.
	Config cty.Value
}

// A Tracker ties the calls to one process of a provider into objects. A CLI plans an object
// right after it has read it, and applies it right after it has planned it again, so each
// call is looked for among the objects that are waiting for their next one.
//
// It is safe for concurrent use. An object belongs to the caller that was last given it.
type Tracker struct {
	Process Process
	// Limit is the number of waiting objects beyond which the oldest are forgotten, or 0 for none.
	Limit int

	mu      sync.Mutex
	waiting map[slot][]*Object
	// arrivals lists what was put into waiting, oldest first, if there is a limit.
	arrivals  []arrival
	forgotten bool
}

// A slot is where an object waits for its next call.
type slot struct {
	step         step
	resourceType string
	// value is the state that the call will start from. For the second plan of a replacement it is the configuration.
	value values.Fingerprint
}

type step int

const (
	plan step = iota
	recreate
	apply
)

type arrival struct {
	slot   slot
	object *Object
}

// Read starts an object with its refresh.
func (t *Tracker) Read(resourceType string, call contract.ReadCall) *Object {
	o := &Object{Type: resourceType, Schema: call.Schema, Read: &call, process: &t.Process}
	if !call.Result.IsNull() {
		t.wait(slotAfterRefresh(resourceType, call.Schema, call.Result), o)
	}
	return o
}

// TakeRefresh returns the refresh that led to a state, or nil, and forgets it. It is for a caller
// that needs the refresh before it can make the plan. Plan then starts a new object.
func (t *Tracker) TakeRefresh(resourceType string, object *schema.Object, state cty.Value) *contract.ReadCall {
	t.mu.Lock()
	isIdle := len(t.waiting) == 0
	t.mu.Unlock()
	if isIdle {
		return nil // which spares the fingerprint
	}
	if o := t.take(slotAfterRefresh(resourceType, object, state), nil); o != nil {
		return o.Read
	}
	return nil
}

func slotAfterRefresh(resourceType string, object *schema.Object, state cty.Value) slot {
	return slot{plan, resourceType, values.FingerprintOf(cty.UnknownAsNull(contract.NormaliseBlocks(object, state)))}
}

// Plan adds a plan to the object that it is about, or starts one. The plan goes into the object's Plan
// or Recreate. If it was a final plan, Continue moves it. private is the planned private state.
func (t *Tracker) Plan(resourceType string, call contract.PlanCall, private []byte) *Object {
	return t.MendedPlan(resourceType, call, nil, private)
}

// MendedPlan is Plan with a value for the object's Unmended, which must be there before an apply can find the object.
func (t *Tracker) MendedPlan(
	resourceType string, call contract.PlanCall, unmended *contract.PlanCall, private []byte,
) *Object {
	prior := values.FingerprintOf(call.Prior)
	var o *Object
	if call.Prior.IsNull() {
		o = t.take(slot{recreate, resourceType, values.FingerprintOf(call.Config)}, nil)
	} else {
		o = t.take(slot{plan, resourceType, prior}, nil)
	}
	switch {
	case o == nil:
		o = &Object{Type: resourceType, Schema: call.Schema, Plan: &call, process: &t.Process}
	case o.Plan == nil:
		o.Plan = &call
	default:
		o.Recreate = &call
	}
	o.private, o.Unmended = private, unmended
	switch call.Action() {
	case contract.Replace:
		t.wait(slot{recreate, resourceType, values.FingerprintOf(call.Config)}, o)
	case contract.Create, contract.Update:
		t.wait(slot{apply, resourceType, prior}, o)
	}
	return o
}

// Apply adds an apply to the object whose plan it is for. If there is none, as for a delete, it starts
// one, which has no plan. private is the planned private state.
func (t *Tracker) Apply(resourceType string, call Applied, private []byte) *Object {
	if call.Planned.IsNull() {
		return &Object{Type: resourceType, Schema: call.Schema, Delete: &call, process: &t.Process}
	}
	o := t.take(slot{apply, resourceType, values.FingerprintOf(call.Prior)}, func(o *Object) int {
		return fit(o, call.ApplyCall, private)
	})
	if o == nil {
		o = &Object{Type: resourceType, Schema: call.Schema, process: &t.Process}
	}
	o.Apply = &call
	return o
}

// fit says how well a plan from the same prior state fits an apply, with 0 for not at all.
//
// An update is known by its prior state alone, since ignore_changes may have edited its plan. A create
// needs the same plan. The configuration may differ, if it calls a function such as timestamp, and
// instances that are alike in all else may still differ in their private state.
func fit(o *Object, call contract.ApplyCall, private []byte) int {
	planned := o.Promise()
	if len(contract.CheckCompatible(call.Schema, planned.Planned, call.Planned)) > 0 ||
		len(contract.CheckCompatible(call.Schema, call.Planned, planned.Planned)) > 0 {
		if call.Prior.IsNull() {
			return 0
		}
		return 1
	}
	score := 2
	if planned.Config.RawEquals(call.Config) {
		score++
	}
	if bytes.Equal(o.private, private) {
		score += 2
	}
	return score
}

// HasForgotten reports whether the limit has ever cost a plan that was waiting for its apply.
func (t *Tracker) HasForgotten() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.forgotten
}

func (t *Tracker) wait(at slot, o *Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = map[slot][]*Object{}
	}
	t.waiting[at] = append(t.waiting[at], o)
	if t.Limit == 0 {
		return
	}
	t.arrivals = append(t.arrivals, arrival{at, o})
	if len(t.arrivals) > t.Limit {
		oldest := t.arrivals[0]
		t.forgotten = t.forgotten || oldest.slot.step == apply
		t.remove(oldest.slot, oldest.object)
	}
}

// take removes the newest of the objects in a slot that fit best. Without a measure, all fit.
func (t *Tracker) take(at slot, fit func(*Object) int) *Object {
	t.mu.Lock()
	defer t.mu.Unlock()
	var best *Object
	bestScore := 0
	for _, o := range slices.Backward(t.waiting[at]) {
		if fit == nil {
			best = o
			break
		}
		if score := fit(o); score > bestScore {
			best, bestScore = o, score
		}
	}
	if best != nil {
		t.remove(at, best)
	}
	return best
}

func (t *Tracker) remove(at slot, o *Object) {
	if t.waiting[at] = slices.DeleteFunc(t.waiting[at], func(other *Object) bool {
		return other == o
	}); len(t.waiting[at]) == 0 {
		delete(t.waiting, at)
	}
	t.arrivals = slices.DeleteFunc(t.arrivals, func(a arrival) bool { return a == arrival{at, o} })
}
