package layer_test

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
)

// An instance is one resource under a model of the CLI, which calls the mock in the test's own process.
type instance struct {
	caller
	config, state cty.Value
	tainted       bool
	// previous is the last round that ended in an apply.
	previous *timeline.Object
}

// A failure is a rule that the CLI would not let pass, or the error of a plan.
type failure struct {
	rule    contract.Rule
	stopped bool
}

func refuses(violations []contract.Violation) bool {
	return slices.ContainsFunc(violations, func(v contract.Violation) bool { return !v.Tolerated })
}

func (i *instance) noObject() cty.Value { return cty.NullVal(i.object.Type) }

// callPlan reports false for an error.
func (i *instance) callPlan(prior, config cty.Value) (protocol.Call, *contract.PlanCall, bool) {
	call := i.request(protocol.Plan, map[protocol.Field]cty.Value{
		"prior_state": prior, "config": config, "proposed_new_state": contract.Propose(i.object, prior, config),
	})
	runtest.Must(0, i.handle(context.Background(), call))
	plan := runtest.Must(call.DecodePlan(i.object))
	return call, &plan, call.Answered()
}

// plan refreshes and plans, with a configuration that may hold unknowns. It stores nothing.
func (i *instance) plan(config cty.Value) (*timeline.Object, *failure) {
	o := &timeline.Object{Type: i.name, Schema: i.object}
	if i.previous != nil && i.previous.Apply.Result.RawEquals(i.state) {
		o.Previous = i.previous
	}
	prior := i.noObject()
	if !i.state.IsNull() && !i.tainted {
		prior = i.send(i.request(protocol.Read, map[protocol.Field]cty.Value{"current_state": i.state}))
		o.Read = &contract.ReadCall{Schema: i.object, Prior: i.state, Result: prior}
	}
	var answered bool
	if _, o.Plan, answered = i.callPlan(prior, config); !answered {
		return o, &failure{stopped: true}
	}
	o.Listing = &timeline.Listing{Action: o.Plan.Action()}
	if refuses(contract.JudgePlan(*o.Plan)) {
		return o, &failure{rule: contract.PlanValid}
	}
	if o.Action() == contract.Replace {
		_, o.Recreate, _ = i.callPlan(i.noObject(), config)
	}
	return o, nil
}

// apply makes the final plan and applies it. It reports whether the provider got its own plan.
func (i *instance) apply(o *timeline.Object) (_ *failure, ownPlan bool) {
	prior := o.Promise().Prior
	if !prior.IsNull() {
		i.state = prior
	}
	call, final, answered := i.callPlan(prior, i.config)
	if o.FinalPlan = final; !answered {
		return &failure{stopped: true}, true
	}
	switch {
	case refuses(contract.JudgePlan(*final)):
		return &failure{rule: contract.PlanValid}, true
	case refuses(contract.JudgeFinalPlan(*o.Promise(), *final)):
		return &failure{rule: contract.FinalPlan}, true
	case final.Action() == contract.NoOp:
		return nil, true
	}
	apply := i.request(protocol.Apply,
		map[protocol.Field]cty.Value{"prior_state": prior, "config": i.config, "planned_state": final.Planned})
	apply.Request.Copy("planned_private", call.Reply, "planned_private")
	i.state, i.tainted, i.previous = cty.UnknownAsNull(i.send(apply)), false, o
	o.Apply = &timeline.Applied{ApplyCall: runtest.Must(apply.DecodeApply(i.object))}
	ownPlan = len(apply.Reply.Warnings())+len(apply.Reply.Errors()) == 0
	if refuses(contract.JudgeApply(o.Apply.ApplyCall)) {
		i.tainted = prior.IsNull()
		return &failure{rule: contract.ApplyResult}, ownPlan
	}
	return nil, ownPlan
}
