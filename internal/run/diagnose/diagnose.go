// Package diagnose checks the calls that pass through a shim against the contract.
// Where a provider breaks it, the reply gains a warning, and the run a record.
//
// It changes nothing else in a reply, and no failure of its own fails a call.
package diagnose

import (
	"bytes"
	"context"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/report"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Provider is what the diagnosis needs to know of the one that it watches.
type Provider interface {
	Catalog() (*protocol.Catalog, error)
	Resource(resourceType string) (*schema.Resource, error)
	// Serving returns the provider that answers for a type, which is ours under a route.
	Serving(resourceType string) record.Provider
	// CanRoute reports whether a route, which the type does not have yet, would work.
	CanRoute(*schema.Resource) bool
}

// Options describes one provider instance in one command of a CLI.
type Options struct {
	Provider Provider
	// CLI is "terraform" or "tofu".
	CLI string
	// Next answers the CLI's calls, and Probe those that the diagnosis makes itself.
	Next, Probe protocol.Handler
	Log         *record.Log
	// FirstPlans is nil for a command that applies nothing.
	FirstPlans *FirstPlans
	// RootModule and DataDir lead to the configuration's ignore_changes.
	RootModule, DataDir string
}

type diagnoser struct {
	Options
	prober *prober
	// configured is the request to Configure, once there has been one.
	configured atomic.Pointer[configuration]
}

// New returns a handler that passes each call to options.Next, and judges the reply.
func New(options Options) protocol.Handler {
	d := &diagnoser{Options: options, prober: newProber(options)}
	return d.handle
}

func (d *diagnoser) handle(ctx context.Context, call protocol.Call) error {
	if call.Method == protocol.Stop {
		d.prober.stop()
		return d.Next(ctx, call)
	}
	if err := d.prober.outsideFirstProbes(ctx, func() error { return d.Next(ctx, call) }); err != nil {
		return err
	}
	defer func() {
		// The reason is left out, since cty's panics can quote a value.
		if recover() != nil {
			d.Log.Add(record.Entry{Notice: "a call about " + call.ResourceType() + " was passed on but not judged, because of a bug in asplanned"})
		}
	}()
	switch call.Method {
	case protocol.Configure:
		d.configured.Store(newConfiguration(call.Request, d.Provider))
	case protocol.Plan:
		d.judgePlan(call)
	case protocol.Apply:
		d.judgeApply(ctx, call)
	}
	return nil
}

func (d *diagnoser) judgePlan(call protocol.Call) {
	if !call.Answered() || plainlyUnchanged(call) && d.FirstPlans == nil {
		return
	}
	resource, err := d.Provider.Resource(call.ResourceType())
	if err != nil {
		return
	}
	plan, err := call.DecodePlan(resource.Object)
	if err != nil {
		return // the CLI says what does not fit the schema
	}
	for _, violation := range contract.JudgePlan(plan) {
		// What the legacy SDK may do to a plan, such as filling in defaults, harms nothing.
		if !violation.Tolerated {
			d.report(call, fault{resource, violation, calls{Plan: &plan}})
			return
		}
	}
	if d.FirstPlans == nil || plan.Config.IsNull() {
		return
	}
	providerConfig := cty.EmptyObjectVal
	if configured := d.configured.Load(); configured != nil {
		providerConfig = configured.value()
	}
	if first, violations := d.FirstPlans.judge(resource, providerConfig, plan); len(violations) > 0 {
		d.report(call, fault{resource, violations[0], calls{FirstPlan: &first, Plan: &plan}})
		return
	}
	d.FirstPlans.add(resource, providerConfig, plan)
}

// plainlyUnchanged spares most calls of an empty plan from being decoded: to plan
// what the CLI proposed, if that is the prior state, cannot be wrong.
func plainlyUnchanged(call protocol.Call) bool {
	planned := call.Reply.MessagePack("planned_state")
	return len(planned) > 0 && !call.Reply.Has("requires_replace") &&
		bytes.Equal(planned, call.Request.MessagePack("proposed_new_state")) &&
		bytes.Equal(planned, call.Request.MessagePack("prior_state"))
}

func (d *diagnoser) judgeApply(ctx context.Context, call protocol.Call) {
	resource, err := d.Provider.Resource(call.ResourceType())
	if err != nil {
		return
	}
	apply, err := call.DecodeApply(resource.Object)
	if err != nil {
		return // the CLI says what does not fit the schema
	}
	var plan *contract.PlanCall
	if d.FirstPlans != nil {
		plan = d.FirstPlans.finalPlan(resource, apply)
	}
	for _, violation := range contract.JudgeApply(apply) {
		if !violation.Tolerated {
			d.report(call, fault{resource, violation, calls{Plan: plan, Apply: &apply}})
			return
		}
		violation.Mismatches = staleComputed(apply, violation.Mismatches)
		if len(violation.Mismatches) > 0 {
			d.report(call, fault{resource, violation, calls{Plan: plan, Apply: &apply}})
		}
	}
	configured := d.configured.Load()
	if apply.Failed || apply.Result.IsNull() || configured == nil {
		return
	}
	if plan != nil {
		apply.Config = plan.Config
	}
	if found, ok := d.prober.nextPlanFault(ctx, applied{call, resource, apply, configured.request}); ok {
		d.report(call, found)
	}
}

// report records a fault, and adds its warning to a reply. The warning has no
// attribute path, since the CLI would then quote that line of the configuration.
func (d *diagnoser) report(call protocol.Call, f fault) {
	diagnosis := f.diagnosis()
	diagnosis.Provider, diagnosis.CLI.Name = d.Provider.Serving(f.resource.Name), d.CLI
	if configured := d.configured.Load(); configured != nil {
		diagnosis.CLI.Version = configured.request.Get("terraform_version").String()
	}
	diagnosis.Route = d.Provider.CanRoute(f.resource)
	d.Log.Add(record.Entry{Diagnosis: &diagnosis})
	if !diagnosis.Tolerated {
		summary, detail := report.Warning(diagnosis)
		call.Reply.AddWarning(protocol.Diagnostic{Summary: summary, Detail: detail})
	}
}
