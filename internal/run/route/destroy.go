package route

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/protocol"
)

// AskForDestroyPlans sets plan_destroy in a reply to GetSchema, if the blocks route a type
// of the provider at an address. Our resources check a destroy in its plan, and a CLI
// makes that plan for all of a provider's types or for none.
func AskForDestroyPlans(reply protocol.Message, blocks []settings.Route, address string) {
	if slices.ContainsFunc(family.Types(), func(name string) bool { return Routed(blocks, address, name) }) {
		protocol.Set(reply.Edit(protocol.ServerCapabilities), protocol.PlanDestroy, true)
	}
}

// isUnwantedDestroyPlan reports a call that the CLI makes only because of AskForDestroyPlans.
func (r *router) isUnwantedDestroyPlan(call protocol.Call) bool {
	if call.Method != protocol.Plan {
		return false
	}
	// Null is a value of every type, so this needs no schema.
	if proposed, err := call.Request.Value(protocol.ProposedNewState, cty.EmptyObject); err != nil || !proposed.IsNull() {
		return false
	}
	catalog, err := r.locked.Catalog()
	return err == nil && !catalog.PlansDestroy
}

// planDestroy gives the answer that a CLI assumes for a provider without plan_destroy.
func planDestroy(call protocol.Call) {
	call.Reply.Copy(protocol.PlannedState, call.Request, protocol.ProposedNewState)
	call.Reply.Copy(protocol.PlannedPrivate, call.Request, protocol.PriorPrivate)
}
