// Package timeline holds the life of one object: what was stored, refreshed, planned and
// applied. The calls of a shim, a plan's JSON and the checker all fill the same Object, and
// diagnoses and mends read nothing else.
//
// No call to a provider names its resource. So this package is the one place that works out
// which calls belong together: a Tracker does within one process of a provider, and Continue,
// Name and Follow do across the phases of a command.
package timeline

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// An Object is one round in the life of a resource instance: a refresh, a plan, and perhaps
// its apply. A step is nil if it did not happen, or was not seen.
type Object struct {
	// Type is the resource type.
	Type     string
	Provider Provider
	// Schema is the provider's own, unless Inferred is set.
	Schema *schema.Object
	// Inferred is set if only a plan's JSON was seen. The configuration in Plan is then pieced together
	// from that, and so is the schema if no provider was at hand.
	Inferred bool
	// GuessedSchema is set if Schema was inferred from values. It then knows no sets and nothing that is computed.
	GuessedSchema bool

	// Listing is nil if only the wire was seen.
	Listing *Listing

	// Read leads from the stored state to the refreshed one.
	Read *contract.ReadCall
	// Plan is the plan that the user sees. The CLI plans a replacement twice: Plan, from the prior
	// state, gives the action, and Recreate, from no state, gives the new object's values.
	Plan, Recreate *contract.PlanCall
	// FinalPlan is made again during the apply, once all arguments are known.
	FinalPlan *contract.PlanCall
	// Unmended is the provider's own answer to the last plan, if a mend changed that.
	Unmended *contract.PlanCall
	// Apply is the create or the update, and Delete the delete, which may be half of a replacement.
	Apply, Delete *Applied
	// Errors holds what the provider answered in place of a plan or a result. It may quote any value.
	Errors []string
	// CrashedIn names the call during which the provider's process ended, if it did. Type is empty
	// if that call was about no resource, and nothing else may be known.
	CrashedIn string

	// Previous is the round before this one, if its apply was seen.
	Previous *Object
	// Next is the round whose Previous this is.
	Next *Object

	// process is where the first call went.
	process *Process
	// private is the private state that came with the last plan.
	private []byte
}

// A Provider is a full source address, and a version, which may be empty.
type Provider struct{ Address, Version string }

// Name leaves out the registry that a source has if it names none, as in hashicorp/vault.
func (p Provider) Name() string {
	return strings.TrimPrefix(strings.TrimPrefix(p.Address, "registry.terraform.io/"), "registry.opentofu.org/")
}

func (p Provider) String() string { return strings.TrimSpace(p.Name() + " " + p.Version) }

// An Applied is a call of Apply, with its place among the others of the command.
type Applied struct {
	contract.ApplyCall
	// Order rises with the time at which the calls ended.
	Order int64
}

// A Listing is what the CLI's own plan says about an object, and the wire does not.
type Listing struct {
	// Address is that of the instance, as in module.db.aws_instance.this["a"].
	Address string
	// Action may be a replacement that no provider asked for.
	Action contract.Action
	// Reason is the plan's action_reason, such as replace_because_tainted, or empty.
	Reason string
	// Sensitive lists the places, before and after, that the CLI's plan hides with all below them.
	Sensitive []cty.Path
	// Deposed is set for the old object of a replacement that did not finish.
	Deposed bool
	// MovedFrom is the address that the state has for it, if that is another.
	MovedFrom string
	Importing bool
}

// Address returns the instance's address, or "" if it is not known.
func (o *Object) Address() string {
	switch {
	case o.Listing != nil:
		return o.Listing.Address
	case o.Next != nil:
		return o.Next.Address()
	default:
		return ""
	}
}

// Action returns what the plan does to the object.
func (o *Object) Action() contract.Action {
	switch {
	case o.Listing != nil:
		return o.Listing.Action
	case o.Plan != nil:
		return o.Plan.Action()
	case o.FinalPlan != nil:
		return o.FinalPlan.Action()
	case o.Delete != nil:
		return contract.Delete
	default:
		return contract.NoOp
	}
}

// Promise returns the plan whose values the final plan must keep, or nil.
func (o *Object) Promise() *contract.PlanCall {
	if o.Recreate != nil {
		return o.Recreate
	}
	return o.Plan
}

// LastPlan returns the newest of the plans, or nil.
func (o *Object) LastPlan() *contract.PlanCall {
	if o.FinalPlan != nil {
		return o.FinalPlan
	}
	return o.Promise()
}

// HadUnknownProviderConfig reports whether the provider's own configuration was partly unknown in the plan.
func (o *Object) HadUnknownProviderConfig() bool {
	return o.process != nil && o.process.Config != cty.NilVal && !o.process.Config.IsWhollyKnown()
}

// MayShow reports whether the CLI's plan would show all of the value at a path, and the keys that
// lead to it. On the wire nothing says what is sensitive, so without a Listing nothing may be shown.
func (o *Object) MayShow(path cty.Path) bool {
	return o.MayShowKeys(path) && !o.Schema.Shape().At(path).Hidden() &&
		!slices.ContainsFunc(o.Listing.Sensitive, func(hidden cty.Path) bool { return values.Overlap(path, hidden) })
}

// MayShowKeys reports whether the CLI's plan would show the keys that lead to a path.
func (o *Object) MayShowKeys(path cty.Path) bool {
	if o.Listing == nil {
		return false
	}
	above := path[:max(0, len(path)-1)]
	return !o.Schema.Shape().At(above).Secret &&
		!slices.ContainsFunc(o.Listing.Sensitive, func(hidden cty.Path) bool { return values.Within(above, hidden) })
}
