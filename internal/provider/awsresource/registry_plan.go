package awsresource

import (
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

// Plan records an instance's plan, and adds to resp what follows from the plans of
// other instances. Terraform plans them in any order, so whichever comes second
// reports a conflict. Call it last in ModifyPlan, also for a destroy.
//
// object is the one in the state, or the configured one if there is no state.
func (r *Registry) Plan(ctx context.Context, object Object, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	// Terraform plans a replacement twice, and hands this ID to the second call.
	id := EnsureInstanceID(ctx, resp.Private, &resp.Diagnostics)
	if object.Key == "" {
		return
	}
	if resp.Diagnostics.HasError() {
		r.ForgetPlans(object) // no apply follows
		return
	}
	action := planKeep
	switch {
	case req.State.Raw.IsNull():
		action = planCreate
	case req.Plan.Raw.IsNull(), len(resp.RequiresReplace) > 0:
		action = planDelete
	}
	r.update(object, func(known *record) {
		for otherID, other := range known.planned {
			if otherID != id {
				resp.Diagnostics.Append(conflict(object, action, other)...)
			}
		}
		known.planned[id] = action
		if action == planKeep {
			known.createFailed = false // that was in an earlier apply, under a test tool
		}
	})
}

// ForgetPlans drops the plans for an object once they no longer hold, as after an update.
func (r *Registry) ForgetPlans(object Object) {
	r.update(object, func(known *record) { clear(known.planned) })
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
