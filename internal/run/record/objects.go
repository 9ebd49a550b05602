package record

import (
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Selection says which calls are worth decoding.
type Selection int

// The selections.
const (
	Everything Selection = iota
	// LegacyApplies is enough after an apply that succeeded. The CLI has then held every other reply to the contract.
	LegacyApplies
)

// Objects are the timelines in a recording.
type Objects struct {
	// Planning holds those of a plan, and Applying those of an apply phase, whose plans are still in Plan.
	Planning, Applying []*timeline.Object
	// Crashes holds an object for each call during which a provider ended.
	Crashes []*timeline.Object
	// Unread says which calls could not be decoded, in sentences without values.
	Unread []string
}

// Phases says which phases a command has.
type Phases int

// The phases. Applying a saved plan is ApplyOnly.
const (
	PlanOnly Phases = iota
	ApplyOnly
	PlanAndApply
)

// Objects decodes the calls, and ties those of each process into objects.
func (r Recording) Objects(phases Phases, selection Selection) Objects {
	catalogs, processes := r.Catalogs(), r.processes()
	applying := slices.Repeat([]bool{phases == ApplyOnly}, len(processes))
	if phases == PlanAndApply {
		applying = inApplyPhase(processes, catalogs)
	}
	var all Objects
	for i, p := range processes {
		if selection == LegacyApplies && !p.appliesAsLegacy() {
			continue
		}
		if objects := all.add(p, catalogs); applying[i] {
			all.Applying = append(all.Applying, objects...)
		} else {
			all.Planning = append(all.Planning, objects...)
		}
	}
	slices.Sort(all.Unread)
	all.Unread = slices.Compact(all.Unread)
	return all
}

func (p process) appliesAsLegacy() bool {
	return slices.ContainsFunc(p.calls, func(recorded *Call) bool {
		reply := protocol.NewCall(protocol.Apply, p.Protocol).Reply
		return recorded.Method == protocol.Apply && reply.Unmarshal(recorded.Reply) == nil &&
			reply.Get(protocol.LegacyTypeSystem).Bool()
	})
}

// add notes the crashes and the unread calls of a process, and returns its objects.
func (all *Objects) add(p process, catalogs *Catalogs) []*timeline.Object {
	tracker := &timeline.Tracker{Process: timeline.Process{Config: p.config(catalogs)}}
	var objects []*timeline.Object
	seen := map[*timeline.Object]bool{}
	changesSomething := p.changesSomething()
	for _, call := range p.calls {
		provider := p.Provider
		if call.Routed {
			provider = timeline.Provider{Address: release.Address, Version: release.Version}
		}
		if call.Crashed {
			all.Crashes = append(all.Crashes, &timeline.Object{Type: call.ResourceType, Provider: provider, CrashedIn: string(call.Method)})
			continue
		}
		if call.Method == protocol.Configure || !changesSomething {
			continue
		}
		o, err := p.track(tracker, call, catalogs)
		switch {
		case err != nil:
			// The reason is left out, since it may quote a value.
			all.Unread = append(all.Unread, fmt.Sprintf("A call about %s could not be read.", call.ResourceType))
		case !seen[o]:
			o.Provider, seen[o] = provider, true
			objects = append(objects, o)
		}
	}
	return objects
}

// track decodes a call, and returns the object that it is about.
func (p process) track(tracker *timeline.Tracker, recorded *Call, catalogs *Catalogs) (*timeline.Object, error) {
	resource, err := catalogs.Resource(p.Provider.Address, recorded.ResourceType)
	if err != nil {
		return nil, err
	}
	call, err := p.decode(recorded, recorded.Reply)
	if err != nil {
		return nil, err
	}
	var o *timeline.Object
	switch {
	case recorded.Method == protocol.Apply:
		applied, err := call.DecodeApply(resource.Object)
		if err != nil {
			return nil, err
		}
		inOrder := timeline.Applied{ApplyCall: applied, Order: recorded.Time.UnixNano()}
		o = tracker.Apply(resource.Name, inOrder, call.Request.Get(protocol.PlannedPrivate).Bytes())
	case !call.Answered():
		o = &timeline.Object{Type: resource.Name, Schema: resource.Object}
	case recorded.Method == protocol.Read:
		read, err := call.DecodeRead(resource.Object)
		if err != nil {
			return nil, err
		}
		o = tracker.Read(resource.Name, read)
	default:
		plan, err := call.DecodePlan(resource.Object)
		if err != nil {
			return nil, err
		}
		o = tracker.Plan(resource.Name, plan, call.Reply.Get(protocol.PlannedPrivate).Bytes())
		if own, ok := p.unmendedPlan(recorded, resource.Object); ok && !values.Identical(own.Planned, plan.Planned) {
			o.Unmended = &own
		}
	}
	for _, refusal := range call.Reply.Errors() {
		o.Errors = append(o.Errors, refusal.String())
	}
	return o, nil
}

// unmendedPlan returns the provider's own plan, if a mend changed the reply.
func (p process) unmendedPlan(recorded *Call, object *schema.Object) (plan contract.PlanCall, ok bool) {
	if recorded.Unmended == nil {
		return plan, false
	}
	call, err := p.decode(recorded, recorded.Unmended)
	if err == nil {
		plan, err = call.DecodePlan(object)
	}
	return plan, err == nil
}

func (p process) decode(recorded *Call, reply []byte) (protocol.Call, error) {
	call := protocol.NewCall(recorded.Method, p.Protocol)
	if err := call.Request.Unmarshal(recorded.Request); err != nil {
		return call, err
	}
	return call, call.Reply.Unmarshal(reply)
}
