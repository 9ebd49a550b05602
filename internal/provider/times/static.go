package times

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type static struct{ stateOnly }

var (
	_ resource.ResourceWithModifyPlan  = (*static)(nil)
	_ resource.ResourceWithImportState = (*static)(nil)
)

type staticModel struct {
	parts
	ID        types.String `tfsdk:"id"`
	Timestamp types.String `tfsdk:"rfc3339"`
	Triggers  types.Map    `tfsdk:"triggers"`
}

func (*static) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A time that is taken once and kept in state.",
		Attributes: withParts("the timestamp", map[string]schema.Attribute{
			"id": computedString("The timestamp, as it was written when the resource was created."),
			"rfc3339": timestampArgument("The timestamp. Without it, the time at which the resource is created. " +
				"A change replaces the resource."),
			"triggers": triggersArgument("reads the clock again"),
		}),
	}
}

// derive works out the values that follow from a timestamp, if that is known.
func (m staticModel) derive() (staticModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	m.Timestamp = configuredOr(m.Timestamp, types.StringUnknown())
	m.ID, m.parts = m.Timestamp, unknownParts()
	if !known(m.Timestamp) {
		return m, nil
	}
	t := timestampIn("rfc3339", m.Timestamp, &diags)
	m.parts = partsOf(t)
	// id stays when rfc3339 is later spelled differently, so the official provider must be able to read it.
	if _, err := time.Parse(time.RFC3339, m.ID.ValueString()); err != nil {
		m.ID = timestampValue(t)
	}
	return m, diags
}

func (*static) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planner[staticModel]{
		create: staticModel.derive,
		replacing: func(config, prior staticModel) path.Paths {
			return append(changedTimestamp(config.Timestamp, prior.Timestamp), changedTriggers(config.Triggers, prior.Triggers)...)
		},
		update: func(config, prior staticModel) (staticModel, diag.Diagnostics) {
			prior.Timestamp, prior.Triggers = configuredOr(config.Timestamp, prior.Timestamp), config.Triggers
			return prior, nil
		},
	}.modifyPlan(ctx, req, resp)
}

func (r *static) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	createFromPlan(ctx, req, resp, func(planned staticModel) (staticModel, diag.Diagnostics) {
		planned.Timestamp = orClock(planned.Timestamp, r.now())
		return planned.derive()
	})
}

func (*static) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	importState(ctx, req, resp, `the timestamp, such as "`+exampleTimestamp+`"`, importStatic)
}

func importStatic(id string) (staticModel, error) {
	if _, err := parseTimestamp(id); err != nil {
		return staticModel{}, fieldError("rfc3339", err)
	}
	m, diags := staticModel{Timestamp: types.StringValue(id), Triggers: noTriggers()}.derive()
	return m, asImportError(diags)
}
