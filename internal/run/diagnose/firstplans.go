package diagnose

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// FirstPlans carries the plans of a command's plan phase to its apply phase, for
// which the CLI starts new shims.
//
// A call has no address. A plan is therefore paired with those of other processes
// that had the same type and prior state, and whose configuration, the provider's
// included, was the same wherever it was known. A sound provider's plan fits every
// one of those, so only a plan that fits none is a fault.
type FirstPlans struct{ files *sealedFiles }

// NewFirstPlans keeps the plans in dir, encrypted with a key that the command's shims share.
func NewFirstPlans(dir, key string) (*FirstPlans, error) {
	files, err := newSealedFiles(dir, key)
	return &FirstPlans{files}, err
}

// add keeps the plan of a create or an update. An empty plan is not made again, and
// of a replacement only the create is, which the CLI asks for in a call of its own.
func (f *FirstPlans) add(resource *schema.Resource, providerConfig cty.Value, plan contract.PlanCall) {
	if action := plan.Action(); action != contract.Create && action != contract.Update {
		return
	}
	encodedPlan, err := encodePlan(plan)
	if err != nil {
		return
	}
	if plan.Config.IsWhollyKnown() { // it may be a final plan
		f.files.add(changeName(resource, plan.Prior, plan.Planned), encodedPlan)
	}
	object, inputs := objectName(resource, plan.Prior), cty.TupleVal([]cty.Value{providerConfig, plan.Config})
	unknown := unknownsIn(inputs)
	if encodedUnknown, err := json.Marshal(unknown); err == nil {
		f.files.add(object+unknown.fingerprint(inputs), encodedPlan)
		f.files.add(object, encodedUnknown)
	}
}

// judge holds a plan against the first plans that it could follow from. If it fits
// none, it returns one of them with the violations.
func (f *FirstPlans) judge(resource *schema.Resource, providerConfig cty.Value, plan contract.PlanCall) (contract.PlanCall, []contract.Violation) {
	var (
		closest    contract.PlanCall
		violations []contract.Violation
	)
	if !plan.Config.IsWhollyKnown() {
		return closest, nil // a final plan knows everything
	}
	object, inputs := objectName(resource, plan.Prior), cty.TupleVal([]cty.Value{providerConfig, plan.Config})
	for encodedUnknown := range f.files.ofOtherProcesses(object) {
		var unknown unknowns
		if json.Unmarshal(encodedUnknown, &unknown) != nil {
			continue
		}
		for encodedPlan := range f.files.ofOtherProcesses(object + unknown.fingerprint(inputs)) {
			first, err := decodePlan(encodedPlan, plan)
			// The fingerprint passes over a set with an unknown in it, and over refinements.
			if err != nil || len(contract.CheckCompatible(plan.Schema, first.Config, plan.Config)) > 0 {
				continue
			}
			found := contract.JudgeFinalPlan(first, plan)
			if len(found) == 0 {
				return first, nil
			}
			if violations == nil || len(found[0].Mismatches) < len(violations[0].Mismatches) {
				closest, violations = first, found
			}
		}
	}
	return closest, violations
}

// finalPlan returns the plan that an apply is for, or nil. Its configuration may differ from
// the apply's own, since the CLI calls functions such as uuid again for that.
func (f *FirstPlans) finalPlan(resource *schema.Resource, apply contract.ApplyCall) *contract.PlanCall {
	var found *contract.PlanCall
	shared := contract.PlanCall{Schema: apply.Schema, Prior: apply.Prior, Legacy: apply.Legacy}
	for encoded := range f.files.ofThisProcess(changeName(resource, apply.Prior, apply.Planned)) {
		plan, err := decodePlan(encoded, shared)
		if err != nil {
			continue
		}
		// Several configurations can lead to one plan.
		if plan.Config.RawEquals(apply.Config) {
			return &plan
		}
		found = &plan
	}
	return found
}

// objectName is the same for the two plans of one object, and for all creates of a type.
func objectName(resource *schema.Resource, prior cty.Value) string {
	return resource.Name + " " + unknowns{}.fingerprint(prior)
}

// changeName is the same for a final plan and its apply.
func changeName(resource *schema.Resource, prior, planned cty.Value) string {
	return objectName(resource, prior) + " to " + unknowns{}.fingerprint(planned)
}

// encodePlan writes the configuration, and the rest in the form of a reply.
func encodePlan(plan contract.PlanCall) ([]byte, error) {
	config, err := msgpack.Marshal(plan.Config, plan.Schema.Type)
	if err != nil {
		return nil, err
	}
	reply := protocol.NewCall(protocol.Plan, 6).Reply
	reply.SetPaths("requires_replace", plan.RequiresReplace)
	if err := reply.SetValue("planned_state", plan.Planned, plan.Schema.Type); err != nil {
		return nil, err
	}
	encodedReply, err := reply.Marshal()
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedPlan{config, encodedReply})
}

type storedPlan struct{ Config, Reply []byte }

// decodePlan returns a stored plan. It takes the schema, the prior state and the SDK from second.
func decodePlan(encoded []byte, second contract.PlanCall) (first contract.PlanCall, err error) {
	var stored storedPlan
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return first, err
	}
	reply := protocol.NewCall(protocol.Plan, 6).Reply
	if err := reply.Unmarshal(stored.Reply); err != nil {
		return first, err
	}
	first = second
	first.RequiresReplace = reply.Paths("requires_replace")
	if first.Planned, err = reply.Value("planned_state", second.Schema.Type); err != nil {
		return first, err
	}
	first.Config, err = msgpack.Unmarshal(stored.Config, second.Schema.Type)
	return first, err
}
