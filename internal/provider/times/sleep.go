package times

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const (
	createDelay  = "create_duration"
	destroyDelay = "destroy_duration"
)

type sleep struct{ stateOnly }

var (
	_ resource.ResourceWithValidateConfig = (*sleep)(nil)
	_ resource.ResourceWithModifyPlan     = (*sleep)(nil)
	_ resource.ResourceWithImportState    = (*sleep)(nil)
)

type sleepModel struct {
	ID       types.String `tfsdk:"id"`
	Create   types.String `tfsdk:"create_duration"`
	Destroy  types.String `tfsdk:"destroy_duration"`
	Triggers types.Map    `tfsdk:"triggers"`
}

func (*sleep) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	delay := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: []validator.String{parses(parseDelay)}}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A wait between the resources that it depends on and those that depend on it.",
		Attributes: map[string]schema.Attribute{
			"id": computedString("The time at which the resource was created."),
			createDelay: delay("How long to wait on create: a number followed by `ms`, `s`, `m` or `h`, such as `30s`. " +
				"Changing it causes no wait."),
			destroyDelay: delay("How long to wait on destroy, in the same form. A change counts once it has been applied."),
			"triggers":   triggersArgument("waits again"),
		},
	}
}

func (m sleepModel) validate() diag.Diagnostics {
	if m.Create.IsNull() && m.Destroy.IsNull() {
		return diag.Diagnostics{noneSet("No duration is set", []string{createDelay, destroyDelay}, `create_duration = "30s"`)}
	}
	return nil
}

func (*sleep) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	validateConfig[sleepModel](ctx, req, resp)
}

func (*sleep) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	planner[sleepModel]{
		create: func(config sleepModel) (sleepModel, diag.Diagnostics) {
			config.ID = types.StringUnknown()
			return config, nil
		},
		replacing: func(config, prior sleepModel) path.Paths { return changedTriggers(config.Triggers, prior.Triggers) },
		update: func(config, prior sleepModel) (sleepModel, diag.Diagnostics) {
			config.ID = prior.ID
			return config, nil
		},
	}.modifyPlan(ctx, req, resp)
}

func (r *sleep) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	createFromPlan(ctx, req, resp, func(planned sleepModel) (sleepModel, diag.Diagnostics) {
		diags := wait(ctx, createDelay, planned.Create)
		planned.ID = timestampValue(wholeSecond(r.now()))
		return planned, diags
	})
}

func (*sleep) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state sleepModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(wait(ctx, destroyDelay, state.Destroy)...)
	}
}

// wait sleeps for a duration argument. Ctrl-C cancels ctx, and that is an
// error, so that the next apply waits again.
func wait(ctx context.Context, argument string, value types.String) diag.Diagnostics {
	if value.ValueString() == "" {
		return nil
	}
	// The official import stores any duration that Go can read.
	delay, err := time.ParseDuration(value.ValueString())
	if err != nil {
		_, err = parseDelay(value.ValueString())
		return diag.Diagnostics{invalid(argument, err)}
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return diag.Diagnostics{diag.NewErrorDiagnostic("The wait was interrupted",
			fmt.Sprintf("%s = %s had not run out. The next run waits again from the start.", argument, value))}
	}
}

func (r *sleep) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	importState(ctx, req, resp, `CREATE_DURATION,DESTROY_DURATION, such as "30s," or "30s,1m"`,
		func(id string) (sleepModel, error) { return importSleep(id, r.now()) })
}

func importSleep(id string, now time.Time) (sleepModel, error) {
	m := sleepModel{ID: timestampValue(wholeSecond(now)), Triggers: noTriggers()}
	fields := strings.Split(id, ",")
	if len(fields) != 2 {
		return m, wrongFieldCount(fields)
	}
	if id == "," {
		return m, errors.New("it gives no duration")
	}
	targets := []*types.String{&m.Create, &m.Destroy}
	for i, argument := range []string{createDelay, destroyDelay} {
		if fields[i] == "" {
			continue
		}
		if _, err := parseDelay(fields[i]); err != nil {
			return m, fieldError(argument, err)
		}
		*targets[i] = types.StringValue(fields[i])
	}
	return m, nil
}
