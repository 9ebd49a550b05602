package times

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// A planner holds one resource's decisions about its model M.
type planner[M any] struct {
	create func(config M) (M, diag.Diagnostics)
	// replacing names the attributes that force a replacement. Terraform then
	// plans again as for a create, so update is not called.
	replacing func(config, prior M) path.Paths
	update    func(config, prior M) (M, diag.Diagnostics)
}

func (p planner[M]) modifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	creating := req.State.Raw.IsNull()
	var config, prior, planned M
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if !creating {
		resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	}
	if resp.Diagnostics.HasError() {
		return
	}
	var diags diag.Diagnostics
	if creating {
		planned, diags = p.create(config)
	} else {
		resp.RequiresReplace = p.replacing(config, prior)
		if len(resp.RequiresReplace) > 0 {
			return
		}
		planned, diags = p.update(config, prior)
	}
	resp.Diagnostics.Append(diags...)
	if !diags.HasError() {
		resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
	}
}

// createFromPlan stores the plan with its unknown values filled in by complete.
func createFromPlan[M any](ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse, complete func(planned M) (M, diag.Diagnostics)) {
	var planned M
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	if resp.Diagnostics.HasError() {
		return
	}
	created, diags := complete(planned)
	resp.Diagnostics.Append(diags...)
	if !diags.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, created)...)
	}
}

// changedTriggers returns the path of triggers if they differ, or may turn out
// to. No map and an empty map mean the same.
func changedTriggers(config, prior types.Map) path.Paths {
	bothEmpty := !config.IsUnknown() && len(config.Elements()) == 0 && len(prior.Elements()) == 0
	if bothEmpty || config.Equal(prior) {
		return nil
	}
	return path.Paths{path.Root("triggers")}
}

// changedTimestamp returns the path of rfc3339 if it differs, or may turn out to.
func changedTimestamp(config, prior types.String) path.Paths {
	if keepsTimestamp(config, prior) {
		return nil
	}
	return path.Paths{path.Root("rfc3339")}
}

// keepsTimestamp reports that an optional timestamp is left out, or is the
// stored one in any spelling.
func keepsTimestamp(config, prior types.String) bool {
	return config.IsNull() || !config.IsUnknown() && sameTimestamp(config.ValueString(), prior.ValueString())
}

func known(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// configuredOr returns an optional argument, or fallback if it is left out.
func configuredOr(config, fallback types.String) types.String {
	if config.IsNull() {
		return fallback
	}
	return config
}

// orClock returns a planned timestamp, or the time if the plan left it open.
func orClock(planned types.String, now time.Time) types.String {
	if known(planned) {
		return planned
	}
	return timestampValue(wholeSecond(now))
}

func timestampValue(t time.Time) types.String { return types.StringValue(formatTimestamp(t)) }

// timestampIn reads an attribute. Configured values have been validated, so one
// that does not parse comes from a state that was edited or damaged.
func timestampIn(attribute string, value types.String, diags *diag.Diagnostics) time.Time {
	t, err := parseLeniently(value.ValueString())
	if err != nil {
		diags.AddAttributeError(path.Root(attribute), "Unreadable "+attribute+" in the state",
			fmt.Sprintf("The state holds %s, which is not a valid timestamp. "+
				"Restore the state, or remove this resource from it with `state rm` and import it again.", value))
	}
	return t
}
