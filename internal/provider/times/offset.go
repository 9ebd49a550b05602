package times

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type offset struct{ stateOnly }

var (
	_ resource.ResourceWithValidateConfig = (*offset)(nil)
	_ resource.ResourceWithModifyPlan     = (*offset)(nil)
	_ resource.ResourceWithImportState    = (*offset)(nil)
)

// offsetUnits is in the order of the import ID.
var offsetUnits = []unit{years, months, days, hours, minutes, seconds}

func (*offset) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := withParts("the result", map[string]schema.Attribute{
		"id":         computedString("The base, in whole seconds."),
		baseArgument: timestampArgument("The time to start from. Without it, the time at which the resource is created."),
		"rfc3339":    computedString("The result: the base moved by every offset, in whole seconds."),
		"triggers":   triggersArgument("reads the clock again"),
	})
	for _, u := range offsetUnits {
		attributes[offsetArgument(u)] = countArgument("The "+u.name+" to add. A negative number goes back.", u.count)
	}
	resp.Schema = schema.Schema{MarkdownDescription: "A time at a set distance from a base, kept in state.", Attributes: attributes}
}

func (*offset) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	validateConfig[offsetModel](ctx, req, resp)
}

func (r *offset) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planner[offsetModel]{
		create: func(config offsetModel) (offsetModel, diag.Diagnostics) {
			if config.Base.IsNull() {
				// The clock decides no value here, only whether to fail early.
				if _, diags := r.complete(config); diags.HasError() {
					return config, diags
				}
			}
			return planOffsetCreate(config)
		},
		replacing: func(config, prior offsetModel) path.Paths { return changedTriggers(config.Triggers, prior.Triggers) },
		update:    planOffsetUpdate,
	}.modifyPlan(ctx, req, resp)
}

func (r *offset) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	createFromPlan(ctx, req, resp, r.complete)
}

func (r *offset) complete(m offsetModel) (offsetModel, diag.Diagnostics) {
	m.Base = orClock(m.Base, r.now())
	return m.derive()
}

const offsetIDForm = `BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES,SECONDS, such as "` + exampleTimestamp + `,,,7,,,"`

func (*offset) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	importState(ctx, req, resp, offsetIDForm, importOffset)
}

func importOffset(id string) (offsetModel, error) {
	fields := strings.Split(id, ",")
	m := offsetModel{Base: types.StringValue(fields[0]), Triggers: noTriggers()}
	if len(fields) != 1+len(offsetUnits) {
		return m, wrongFieldCount(fields)
	}
	if _, err := parseTimestamp(fields[0]); err != nil {
		return m, fieldError(baseArgument, err)
	}
	counts := fields[1:]
	if strings.Join(counts, "") == "" {
		return m, errors.New("it gives no offset")
	}
	// IDs leave a unit out either with a 0 or with an empty field. One that has
	// empty fields means its zeros.
	keepZero := slices.Contains(counts, "")
	targets := []*types.Number{&m.Years, &m.Months, &m.Days, &m.Hours, &m.Minutes, &m.Seconds}
	for i, u := range offsetUnits {
		var err error
		if *targets[i], err = countField(offsetArgument(u), counts[i], keepZero, u.count); err != nil {
			return m, err
		}
	}
	m, diags := m.derive()
	return m, asImportError(diags)
}
