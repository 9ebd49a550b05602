// Package mock is a provider for testing `asplanned run` and its mends. It has
// mock_thing, a type for each common fault that a mend cures, and one for each that
// a mend must leave visible. Each has a healthy twin, such as mock_thing_twin.
//
// Its provider block takes `label`, which mock_thing repeats, and `store`, a folder
// in which the server keeps each object as ID.json. Without a store, a read derives
// the object from the state.
package mock

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// ForeignPlan is the summary of a warning from an apply that did not get the
// provider's own plan.
const ForeignPlan = "Apply was given a plan that the mock did not make"

var providerSchema = schema.NewObject(optional("label", cty.String), optional("store", cty.String))

// A Provider is one instance of the provider.
type Provider struct {
	store   Store
	label   cty.Value
	stopped chan struct{}
	stop    func()
}

// New returns a provider whose server keeps its objects in store, which may be nil.
func New(store Store) *Provider {
	stopped := make(chan struct{})
	return &Provider{store: store, label: cty.NullVal(cty.String), stopped: stopped, stop: sync.OnceFunc(func() { close(stopped) })}
}

// Types lists the resource types in order.
func Types() []string { return slices.Sorted(maps.Keys(resources)) }

// Schema returns the schema of one of Types.
func Schema(name string) *schema.Object { return resources[name].schema }

// Handle is the provider as a protocol.Handler. It panics on a value of the wrong
// type, because a client that sends one should not go unnoticed.
func (p *Provider) Handle(_ context.Context, call protocol.Call) error {
	r := resources[call.ResourceType()]
	switch call.Method {
	case protocol.GetSchema:
		return answerSchema(call)
	case protocol.Configure:
		config := must(call.Request.Value(protocol.Config, providerSchema.Type))
		p.label = config.GetAttr("label")
		if dir := config.GetAttr("store"); isSet(dir) {
			p.store = folder(dir.AsString())
		}
	case protocol.Stop:
		p.stop()
	case protocol.UpgradeState:
		state := must(ctyjson.Unmarshal(call.Request.Child(protocol.RawState).Get("json").Bytes(), r.schema.Type))
		return call.Reply.SetValue(protocol.UpgradedState, state, r.schema.Type)
	case protocol.Import:
		imported := call.Reply.Append(protocol.ImportedResources)
		protocol.Set(imported, protocol.TypeName, call.ResourceType())
		id := cty.StringVal(call.Request.Get(protocol.ImportID).String())
		return imported.SetValue(protocol.State, with(r.schema.Empty(), "id", id), r.schema.Type)
	case protocol.Read:
		call.Reply.Copy(protocol.Private, call.Request, protocol.Private)
		return call.Reply.SetValue(protocol.NewState, p.read(r, r.value(call.Request, protocol.CurrentState)), r.schema.Type)
	case protocol.Plan:
		return r.answerPlan(call)
	case protocol.Apply:
		return p.answerApply(r, call)
	}
	return nil
}

func (r resource) value(m protocol.Message, name protocol.Field) cty.Value {
	return must(m.Value(name, r.schema.Type))
}

func (r resource) fingerprint(planned cty.Value) []byte {
	sum := sha256.Sum256(must(msgpack.Marshal(planned, r.schema.Type)))
	return sum[:]
}

func (p *Provider) read(r resource, state cty.Value) cty.Value {
	var stored cty.Value
	if p.store == nil {
		stored = r.server(state)
	} else {
		stored = p.store.Get(idOf(state), r.schema.Type)
	}
	if r.read == nil || stored.IsNull() {
		return stored
	}
	return r.read(state, stored)
}

// answerPlan plans as the framework does: any change makes the computed attributes unknown.
func (r resource) answerPlan(call protocol.Call) error {
	plan := contract.PlanCall{
		Schema: r.schema, Prior: r.value(call.Request, protocol.PriorState), Config: r.value(call.Request, protocol.Config),
		Planned: r.value(call.Request, protocol.ProposedNewState),
	}
	if !plan.Planned.IsNull() {
		if !plan.Planned.RawEquals(plan.Prior) {
			plan.Planned = contract.Propose(r.schema, cty.NullVal(r.schema.Type), plan.Config)
			plan.Planned = computedAsUnknown(r.schema, plan.Planned)
			plan.Planned = keepPrior(plan, "id")
		}
		// Like some real providers, it lists these paths even if they have not changed.
		for _, name := range r.replacedBy {
			plan.RequiresReplace = append(plan.RequiresReplace, cty.GetAttrPath(name))
		}
		if r.plan != nil {
			r.plan(&plan)
		}
	}
	call.Reply.SetPaths(protocol.RequiresReplace, plan.RequiresReplace)
	protocol.Set(call.Reply, protocol.LegacyTypeSystem, r.legacy)
	protocol.Set(call.Reply, protocol.PlannedPrivate, r.fingerprint(plan.Planned))
	return call.Reply.SetValue(protocol.PlannedState, plan.Planned, r.schema.Type)
}

func (p *Provider) answerApply(r resource, call protocol.Call) error {
	prior, planned := r.value(call.Request, protocol.PriorState), r.value(call.Request, protocol.PlannedState)
	protocol.Set(call.Reply, protocol.LegacyTypeSystem, r.legacy)
	if planned.IsNull() {
		if p.store != nil {
			p.store.Put(idOf(prior), planned, r.schema.Type)
		}
		return call.Reply.SetValue(protocol.NewState, planned, r.schema.Type)
	}
	if !bytes.Equal(call.Request.Get(protocol.PlannedPrivate).Bytes(), r.fingerprint(planned)) {
		call.Reply.AddWarning(protocol.Diagnostic{Summary: ForeignPlan})
	}
	sent := planned
	if r.request != nil {
		sent = r.request(prior, planned)
	}
	stored := r.server(p.complete(sent))
	if p.store != nil {
		p.store.Put(idOf(stored), stored, r.schema.Type)
	}
	if r.schema.Field("sleep") != nil && isSet(planned.GetAttr("sleep")) {
		seconds, _ := planned.GetAttr("sleep").AsBigFloat().Float64()
		select {
		case <-time.After(time.Duration(seconds * float64(time.Second))):
		case <-p.stopped:
		}
	}
	if r.result != nil {
		stored = r.result(planned, stored)
	}
	return call.Reply.SetValue(protocol.NewState, stored, r.schema.Type)
}

// complete gives each unknown the value that the server chooses.
func (p *Provider) complete(sent cty.Value) cty.Value {
	return must(cty.Transform(sent, func(path cty.Path, part cty.Value) (cty.Value, error) {
		switch {
		case part.IsKnown():
			return part, nil
		case dotted(path) == "id":
			return cty.StringVal(rand.Text()), nil
		case dotted(path) == "label":
			return p.label, nil
		case part.Type() == cty.String:
			return cty.StringVal("chosen"), nil
		default:
			return cty.NullVal(part.Type()), nil
		}
	}))
}

// idOf returns "" for an object whose create has left its id unknown.
func idOf(object cty.Value) string {
	if id := object.GetAttr("id"); isSet(id) {
		return id.AsString()
	}
	return ""
}
