package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int32validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/awsresource"
)

// model is a configuration, a plan or a state.
type model struct {
	ID         types.String `tfsdk:"id"`
	ARN        types.String `tfsdk:"arn"`
	Region     types.String `tfsdk:"region"`
	Group      types.String `tfsdk:"autoscaling_group_name"`
	Name       types.String `tfsdk:"scheduled_action_name"`
	Start      types.String `tfsdk:"start_time"`
	End        types.String `tfsdk:"end_time"`
	Recurrence types.String `tfsdk:"recurrence"`
	Zone       types.String `tfsdk:"time_zone"`
	Min        types.Int32  `tfsdk:"min_size"`
	Desired    types.Int32  `tfsdk:"desired_capacity"`
	Max        types.Int32  `tfsdk:"max_size"`
}

// sizeNames is in the order of model.sizes and action.sizes, smallest first.
var sizeNames = [3]string{"min_size", "desired_capacity", "max_size"}

func (m *model) sizes() [3]*types.Int32 { return [3]*types.Int32{&m.Min, &m.Desired, &m.Max} }

func (m *model) names() awsresource.Names {
	return awsresource.Names{"autoscaling_group_name": m.Group.ValueString(), "scheduled_action_name": m.Name.ValueString()}
}

func resourceSchema() schema.Schema {
	name := func(description string) schema.Attribute {
		return schema.StringAttribute{Required: true, MarkdownDescription: description + " Changing it replaces the action.",
			Validators: []validator.String{stringvalidator.UTF8LengthBetween(1, 255)}}
	}
	text := func(description string, validators ...validator.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description, Validators: validators}
	}
	size := func(what string) schema.Attribute {
		return schema.Int32Attribute{Optional: true, Computed: true,
			MarkdownDescription: "The " + what + " to give the group, or `-1` to leave it alone. If omitted, it is `-1` on create and keeps its value on update.",
			Validators:          []validator.Int32{int32validator.AtLeast(sizeUnset)}}
	}
	return schema.Schema{
		MarkdownDescription: "A scheduled action of an Auto Scaling group.",
		Attributes: map[string]schema.Attribute{
			"id":                     schema.StringAttribute{Computed: true, MarkdownDescription: "The action's name."},
			"arn":                    schema.StringAttribute{Computed: true, MarkdownDescription: "The action's ARN."},
			"region":                 awsresource.RegionAttribute(),
			"autoscaling_group_name": name("The group's name."),
			"scheduled_action_name":  name("The action's name, unique in the group."),
			"start_time":             text("When the action first runs, in RFC 3339. If omitted, it shows the next occurrence of `recurrence`.", timestampValidator{}),
			"end_time":               text("When the action stops recurring, in RFC 3339.", timestampValidator{}),
			"recurrence":             text("A cron expression of five fields: minute, hour, day, month and weekday. Without it, the action runs once."),
			"time_zone":              text("The IANA time zone of `recurrence`, such as `Europe/Paris`. UTC by default."),
			"min_size":               size("minimum size"),
			"desired_capacity":       size("desired capacity"),
			"max_size":               size("maximum size"),
		},
	}
}

type timestampValidator struct{}

func (timestampValidator) Description(context.Context) string { return "an RFC 3339 timestamp" }

func (v timestampValidator) MarkdownDescription(ctx context.Context) string {
	return v.Description(ctx)
}

func (timestampValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := time.Parse(time.RFC3339, req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid timestamp",
			fmt.Sprintf("%s is %s. Write a time such as \"2040-01-31T08:00:00Z\", or null for none.", req.Path, req.ConfigValue))
	}
}
