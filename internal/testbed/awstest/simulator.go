package awstest

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider"
)

// A Simulator plays Terraform's part for the resources of one type, in the test's
// own process, so that it can run under testing/synctest. As Terraform does, it uses
// a new provider for each alias in each plan and each apply, and applies in parallel.
type Simulator struct {
	T        testing.TB
	TypeName string
	// Type is the type of the resource's values.
	Type tftypes.Type
	// Provider is the provider's configuration, in JSON.
	Provider string
	// Delay returns how long a call waits to start, and so decides the order of calls.
	Delay func() time.Duration
	State map[string]Instance
	// KeepsProviders uses one provider for each alias throughout, as the checker does.
	KeepsProviders bool
	// SavesPlans makes each apply another command than its plan.
	SavesPlans bool

	mu        sync.Mutex
	providers map[string]tfprotov6.ProviderServer
	// commandDir is the folder that the providers of the current command share.
	commandDir string
}

// A Resource is a resource block.
type Resource struct {
	Alias, JSON string
	// Replace stands for -replace, and CreateFirst for create_before_destroy.
	Replace, CreateFirst bool
}

// An Instance is an entry of the state.
type Instance struct {
	Alias   string
	Value   tftypes.Value
	Private []byte
	Tainted bool
}

// A Run is a plan, and then its apply.
type Run struct {
	Errors, Warnings []string
	// Prior is the refreshed state, as the plan showed it.
	Prior   map[string]Instance
	Changes []Change

	*Simulator
}

// A Change is a planned action. A replacement both deletes and writes.
type Change struct {
	Address       string
	Delete, Write bool

	resource Resource
}

// Plan refreshes and plans. It leaves State as it is.
func (s *Simulator) Plan(config map[string]Resource) *Run {
	s.nextPhase()
	s.commandDir = s.T.TempDir()
	r := &Run{Simulator: s, Prior: map[string]Instance{}}
	addresses := slices.Concat(slices.Collect(maps.Keys(config)), slices.Collect(maps.Keys(s.State)))
	slices.Sort(addresses)
	order := map[string]time.Duration{}
	for _, address := range addresses {
		order[address] = s.Delay()
	}
	addresses = slices.Compact(addresses)
	slices.SortStableFunc(addresses, func(a, b string) int { return cmp.Compare(order[a], order[b]) })
	for _, address := range addresses {
		r.planInstance(address, config[address])
	}
	return r
}

func (r *Run) planInstance(address string, resource Resource) {
	prior, exists := r.State[address]
	if exists {
		read, err := r.provider(prior.Alias).ReadResource(r.T.Context(),
			&tfprotov6.ReadResourceRequest{TypeName: r.TypeName, CurrentState: r.encode(prior.Value), Private: prior.Private})
		if !r.succeeded(err, read.Diagnostics) {
			return
		}
		prior.Value, prior.Private = r.decode(read.NewState), read.Private
		exists = !prior.Value.IsNull()
	}
	if exists {
		r.Prior[address] = prior
	}
	change := Change{Address: address, Write: true, resource: resource}
	switch {
	case resource.JSON == "" && !exists:
		return
	case resource.JSON == "":
		r.plan(prior, Resource{Alias: prior.Alias})
		change.Delete, change.Write = true, false
	case !exists || prior.Tainted:
		r.plan(Instance{}, resource)
		change.Delete = exists
	default:
		planned := r.plan(prior, resource)
		if resource.Replace {
			r.plan(Instance{Private: planned.PlannedPrivate}, resource)
			change.Delete = true
		} else if r.decode(planned.PlannedState).Equal(prior.Value) {
			return
		}
	}
	r.Changes = append(r.Changes, change)
}

// Apply carries out the plan, and updates State.
func (r *Run) Apply() {
	r.nextPhase()
	if r.SavesPlans {
		r.commandDir = r.T.TempDir()
	}
	r.State = maps.Clone(r.Prior)
	var running sync.WaitGroup
	for _, change := range r.Changes {
		delay := r.Delay()
		running.Go(func() {
			time.Sleep(delay)
			r.applyChange(change)
		})
	}
	running.Wait()
}

func (r *Run) applyChange(change Change) {
	prior := r.Prior[change.Address]
	remove := func(address string) bool { return r.apply(address, prior, Resource{Alias: prior.Alias}) }
	switch {
	case !change.Delete:
		r.apply(change.Address, prior, change.resource)
	case !change.Write:
		remove(change.Address)
	case change.resource.CreateFirst:
		if r.apply(change.Address, Instance{}, change.resource) {
			remove(change.Address + " (deposed)")
		}
	case remove(change.Address):
		r.apply(change.Address, Instance{}, change.resource)
	}
}

// apply makes one call, and reports whether it succeeded.
func (r *Run) apply(address string, prior Instance, resource Resource) bool {
	request := &tfprotov6.ApplyResourceChangeRequest{
		TypeName: r.TypeName, PriorState: r.encode(prior.Value), Config: r.config(resource), PlannedState: r.config(resource), PlannedPrivate: prior.Private,
	}
	if resource.JSON != "" { // Terraform plans all but a delete again
		planned := r.plan(prior, resource)
		if slices.ContainsFunc(planned.Diagnostics, isError) {
			return false
		}
		request.PlannedState, request.PlannedPrivate = planned.PlannedState, planned.PlannedPrivate
	}
	applied, err := r.provider(resource.Alias).ApplyResourceChange(r.T.Context(), request)
	ok := r.succeeded(err, applied.Diagnostics)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch value := r.decode(applied.NewState); {
	case !value.IsNull():
		isCreate := prior.Value.Type() == nil
		r.State[address] = Instance{Alias: resource.Alias, Value: value, Private: applied.Private, Tainted: prior.Tainted || (isCreate && !ok)}
	case ok:
		delete(r.State, address)
	}
	return ok
}

func (r *Run) plan(prior Instance, resource Resource) *tfprotov6.PlanResourceChangeResponse {
	planned, err := r.provider(resource.Alias).PlanResourceChange(r.T.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: r.TypeName, PriorState: r.encode(prior.Value), PriorPrivate: prior.Private, Config: r.config(resource), ProposedNewState: r.config(resource),
	})
	r.succeeded(err, planned.Diagnostics)
	return planned
}

func (s *Simulator) nextPhase() {
	if !s.KeepsProviders {
		s.providers = nil
	}
}

func (r *Run) provider(alias string) tfprotov6.ProviderServer {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.providers == nil {
		r.providers = map[string]tfprotov6.ProviderServer{}
	}
	if r.providers[alias] == nil {
		r.providers[alias] = r.newProvider()
		configured, err := r.providers[alias].ConfigureProvider(r.T.Context(),
			&tfprotov6.ConfigureProviderRequest{Config: &tfprotov6.DynamicValue{JSON: []byte(r.Provider)}})
		r.must(err)
		if len(configured.Diagnostics) > 0 {
			r.T.Fatalf("configuring the provider: %+v", configured.Diagnostics[0])
		}
	}
	return r.providers[alias]
}

func (s *Simulator) newProvider() tfprotov6.ProviderServer {
	if s.KeepsProviders {
		return provider.NewServer(time.Now)
	}
	dir := s.commandDir
	return provider.NewSharingServer(time.Now, func() (string, error) { return dir, nil })
}

func isError(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }

// succeeded records a call's diagnostics.
func (r *Run) succeeded(err error, diagnostics []*tfprotov6.Diagnostic) bool {
	r.must(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range diagnostics {
		if isError(d) {
			r.Errors = append(r.Errors, d.Summary+": "+d.Detail)
		} else {
			r.Warnings = append(r.Warnings, d.Summary+": "+d.Detail)
		}
	}
	return !slices.ContainsFunc(diagnostics, isError)
}

func (s *Simulator) must(err error) {
	if err != nil {
		s.T.Fatal(err)
	}
}

func (s *Simulator) config(resource Resource) *tfprotov6.DynamicValue {
	if resource.JSON == "" {
		return s.encode(tftypes.Value{})
	}
	return &tfprotov6.DynamicValue{JSON: []byte(resource.JSON)}
}

// encode takes the zero Value for null.
func (s *Simulator) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	if value.Type() == nil {
		value = tftypes.NewValue(s.Type, nil)
	}
	encoded, err := tfprotov6.NewDynamicValue(s.Type, value)
	s.must(err)
	return &encoded
}

func (s *Simulator) decode(encoded *tfprotov6.DynamicValue) tftypes.Value {
	if encoded == nil {
		return tftypes.NewValue(s.Type, nil)
	}
	value, err := encoded.Unmarshal(s.Type)
	s.must(err)
	return value
}
