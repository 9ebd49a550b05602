package times

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type rotating struct{ stateOnly }

var (
	_ resource.ResourceWithValidateConfig = (*rotating)(nil)
	_ resource.ResourceWithModifyPlan     = (*rotating)(nil)
	_ resource.ResourceWithImportState    = (*rotating)(nil)
)

func (*rotating) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = rotatingSchema()
}

func (*rotating) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	validateConfig[rotatingModel](ctx, req, resp)
}

func (r *rotating) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state rotatingModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	// Plan reports an unreadable window. An error here would also block its removal
	// from the configuration.
	var unreadable diag.Diagnostics
	stored := state.storedWindow(&unreadable)
	if unreadable.HasError() {
		return
	}
	privateState := rotatingKey.Load(ctx, req.Private).observe(stored, r.now())
	resp.Diagnostics.Append(privateState.save(ctx, resp.Private)...)
}

func (r *rotating) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	privateState := rotatingKey.Load(ctx, req.Private)
	planner[rotatingModel]{
		create: func(config rotatingModel) (rotatingModel, diag.Diagnostics) {
			// The second plan of a replacement is handed the private state of the old window.
			resp.Diagnostics.Append(rotatingPrivate{}.save(ctx, resp.Private)...)
			resp.Diagnostics.Append(previewWindow(config, r.now())...)
			return planRotatingCreate(config)
		},
		replacing: func(config, prior rotatingModel) path.Paths {
			paths := append(changedTimestamp(config.Anchor, prior.Anchor), changedTriggers(config.Triggers, prior.Triggers)...)
			if ended, due := dueRotation(config, prior, privateState); due {
				// Terraform replaces only over a value that changes. Changing any value
				// but id would be an invalid plan under ignore_changes = all.
				id := path.Root("id")
				resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, id, types.StringUnknown())...)
				resp.Diagnostics.Append(dueWarning(ended))
				paths = append(paths, id)
			}
			return paths
		},
		update: planRotatingUpdate,
	}.modifyPlan(ctx, req, resp)
}

func (r *rotating) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	createFromPlan(ctx, req, resp, func(planned rotatingModel) (rotatingModel, diag.Diagnostics) {
		// A deadline that is still unknown is one that the configuration left out.
		if planned.Deadline.IsUnknown() {
			planned.Deadline = types.StringNull()
		}
		created, diags := openWindow(planned, r.now())
		return created, diags.Errors() // the plan has given the warnings
	})
}

func (r *rotating) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	importState(ctx, req, resp, rotatingIDForm, func(id string) (rotatingModel, error) {
		imported, privateState, err := importRotating(id, r.now())
		resp.Diagnostics.Append(privateState.save(ctx, resp.Private)...)
		return imported, err
	})
}
