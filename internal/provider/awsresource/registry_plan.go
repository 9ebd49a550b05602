package awsresource

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// A plannedAction is what one instance's plan does with an object.
type plannedAction int

const (
	// planKeep is an update, or no change.
	planKeep plannedAction = iota
	planCreate
	planDelete
)

// A plan is one instance's, with what a later walk of the graph must know about it.
type plan struct {
	Action plannedAction
	// HasNewID is set if the instance's ID is not in the state, so that the next walk makes up another.
	HasNewID bool
	// Replaces is set for either half of a replacement.
	Replaces bool
}

// Plan records an instance's plan, and adds to resp what follows from the plans of
// other instances. Terraform plans them in any order, so whichever comes second
// reports a conflict. Call it last in ModifyPlan, also for a destroy.
//
// object is the one in the state, or the configured one if there is no state.
func (r *Registry) Plan(ctx context.Context, object Object, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	current := plan{HasNewID: instanceKey.Load(ctx, req.Private) == ""}
	// Terraform plans a replacement twice, and hands this ID to the second call.
	id := ensureInstanceID(ctx, resp.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		r.updateOwn(object, clearPlans) // no apply follows
		return
	}
	switch {
	case req.State.Raw.IsNull():
		current.Action = planCreate
	case req.Plan.Raw.IsNull():
		current.Action = planDelete
	case len(resp.RequiresReplace) > 0:
		current.Action, current.Replaces = planDelete, true
	}
	if first, ok := r.lastPlanned.Swap(id, object); ok && current.Action == planCreate {
		// Under -replace, the first call looked like an update.
		r.peers.recordOf(ctx, first.(Object)).update(func(known *record) { known.Planned[id] = plan{Action: planDelete, Replaces: true} })
	}
	if object.Key == "" {
		return
	}
	r.updateOwn(object, func(known *record) {
		// A tainted instance is read, and then planned as a create.
		current.Replaces = current.Replaces || (current.Action == planCreate && known.wasRead)
		for otherID, other := range known.Planned {
			if otherID != id {
				resp.Diagnostics.Append(conflict(object, current.Action, other.Action)...)
			}
		}
		known.Planned[id] = current
		if current.Action == planKeep {
			known.CreateFailed = false // that was in an earlier apply, under a test tool
		}
	})
	r.peers.recordOf(ctx, object).update(func(known *record) {
		// Append leaves out what the own record has already shown.
		resp.Diagnostics.Append(known.addSharedPlan(object, id, current)...)
	})
}

// addSharedPlan returns the conflicts of a plan with those of all peers. Some of those are from
// an earlier walk of the same command, which no provider can tell. So two plans are no
// conflict if they could be one instance's.
func (known *record) addSharedPlan(object Object, id string, current plan) (diags diag.Diagnostics) {
	for otherID, other := range known.Planned {
		switch {
		case otherID == id:
		case current.Action == planKeep && other.Action == planKeep && current.HasNewID && other.HasNewID:
			// An adopted instance under -refresh=false, in the plan and in the apply.
		case current.Action == planKeep || other.Action == planKeep:
			diags.Append(conflict(object, current.Action, other.Action)...)
		case current.Action != other.Action && !current.Replaces && !other.Replaces && !known.Warned:
			diags.Append(conflict(object, current.Action, other.Action)...)
			known.Warned = true
		}
	}
	known.Planned[id] = current
	return diags
}

// ForgetPlans drops the plans for an object once they no longer hold, as after an update.
func (r *Registry) ForgetPlans(ctx context.Context, object Object) {
	r.entryOf(ctx, object).update(clearPlans)
}

// NotePreview keeps what the plan of a create has found on the server, unless an earlier
// plan of this command has. The protocol cannot carry that: Terraform plans a create again
// during the apply, and hands on only the private state of that second plan.
func (r *Registry) NotePreview(ctx context.Context, object Object, found string) {
	isFirst := false
	r.peers.recordOf(ctx, object).update(func(known *record) {
		isFirst, known.Preview = known.Preview == "", cmp.Or(known.Preview, found)
	})
	r.updateOwn(object, func(known *record) { known.madePreview = known.madePreview || isFirst })
}

// Preview returns what the plan that the user saw has found, or "" if that is not known. A plan
// of this very process is the second one, as in the apply of a saved plan.
func (r *Registry) Preview(ctx context.Context, object Object) string {
	if r.updateOwn(object, func(*record) {}).madePreview {
		return ""
	}
	return r.peers.recordOf(ctx, object).update(func(*record) {}).Preview
}

// conflict reports what follows if two instances plan a and b for one object. Two
// creates are left to the apply: they may be one new instance, planned twice.
func conflict(object Object, a, b plannedAction) (diags diag.Diagnostics) {
	switch [2]plannedAction{min(a, b), max(a, b)} {
	case [2]plannedAction{planKeep, planKeep}, [2]plannedAction{planKeep, planCreate}:
		diags.Append(duplicate(object))
	case [2]plannedAction{planKeep, planDelete}:
		diags.AddError(duplicateSummary, fmt.Sprintf(
			"This plan destroys one resource for %s and keeps another, so the apply would delete what the other still manages. "+
				"Remove the one that goes with `terraform state rm`, which deletes nothing, and plan again.", object.Title))
	case [2]plannedAction{planCreate, planDelete}:
		diags.AddWarning("A resource seems to be renamed without a moved block", fmt.Sprintf(
			"This plan destroys one resource for %s and creates another. Terraform runs the two in any order, so the apply can fail. "+
				"If this is a rename, add a moved block, and nothing is deleted:\n\n%s", object.Title, movedBlock))
	}
	return diags
}

const (
	duplicateSummary = "Two resources manage the same object"
	movedBlock       = "  moved {\n    from = OLD_ADDRESS\n    to   = NEW_ADDRESS\n  }"
)

func duplicate(object Object) diag.Diagnostic {
	return diag.NewErrorDiagnostic(duplicateSummary, fmt.Sprintf(
		"Another resource also manages %s. Each would overwrite the other, and destroying one would delete what both manage. "+
			"Keep one of them in the configuration. If the other is in the state, remove it with `terraform state rm`, which deletes nothing.", object.Title))
}
