package times

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// timestampArgument is a timestamp that the resource fills in when it is left out.
func timestampArgument(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, MarkdownDescription: description,
		Validators: []validator.String{parses(parseTimestamp)},
	}
}

// countArgument is a Number rather than an Int64, which is the same type to
// Terraform, so that a fraction gets our message and not the framework's.
func countArgument(description string, read func(*big.Float) (int64, error)) schema.NumberAttribute {
	return schema.NumberAttribute{
		Optional: true, MarkdownDescription: description,
		Validators: []validator.Number{countCheck{read: read}},
	}
}

func triggersArgument(effect string) schema.MapAttribute {
	return schema.MapAttribute{
		Optional: true, ElementType: types.StringType,
		MarkdownDescription: "Any strings. A change to them replaces the resource, which " + effect + ".",
	}
}

func computedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

// invalid reports an argument's value. err says what is wrong and what to write.
func invalid(argument string, err error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(path.Root(argument), "Invalid "+argument, err.Error()+".")
}

// noneSet reports that one of several arguments is needed.
func noneSet(summary string, arguments []string, example string) diag.Diagnostic {
	last := len(arguments) - 1
	return diag.NewErrorDiagnostic(summary,
		fmt.Sprintf("Set %s or %s, such as %s.", strings.Join(arguments[:last], ", "), arguments[last], example))
}

// noDescription gives a validator the descriptions that the framework asks for
// and never shows.
type noDescription struct{}

func (noDescription) Description(context.Context) string         { return "" }
func (noDescription) MarkdownDescription(context.Context) string { return "" }

type stringCheck[T any] struct {
	noDescription
	parse func(string) (T, error)
}

func parses[T any](parse func(string) (T, error)) validator.String {
	return stringCheck[T]{parse: parse}
}

func (c stringCheck[T]) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := c.parse(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.Append(invalid(req.Path.String(), err))
	}
}

type countCheck struct {
	noDescription
	read func(*big.Float) (int64, error)
}

func (c countCheck) ValidateNumber(_ context.Context, req validator.NumberRequest, resp *validator.NumberResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := c.read(req.ConfigValue.ValueBigFloat()); err != nil {
		resp.Diagnostics.Append(invalid(req.Path.String(), err))
	}
}

// validateConfig runs the checks of a model that span several arguments.
func validateConfig[M interface{ validate() diag.Diagnostics }](
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	var config M
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(config.validate()...)
	}
}
