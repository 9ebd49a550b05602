package times

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// importState stores what parse makes of the ID. form tells the user what an ID
// looks like.
func importState[M any](
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse, form string, parse func(id string) (M, error),
) {
	imported, err := parse(req.ID)
	if err != nil {
		resp.Diagnostics.AddError("Invalid import ID", fmt.Sprintf("Cannot import %q: %s.\n\nThe ID is %s.", req.ID, err, form))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, imported)...)
}

// noTriggers is what an import holds, since no ID carries triggers.
func noTriggers() types.Map { return types.MapNull(types.StringType) }

func wrongFieldCount(fields []string) error {
	return fmt.Errorf("it has the wrong number of comma-separated fields (%d)", len(fields))
}

// fieldError names the attribute that a field of an ID stands for.
func fieldError(attribute string, err error) error { return fmt.Errorf("for %s, %w", attribute, err) }

// countField reads one number of an ID. An empty field is null, and so is a 0
// unless keepZero is set.
func countField(attribute, field string, keepZero bool, read func(*big.Float) (int64, error)) (types.Number, error) {
	if field == "" {
		return types.NumberNull(), nil
	}
	n, err := strconv.ParseInt(field, 10, 64)
	if err != nil {
		return types.Number{}, fieldError(attribute, fmt.Errorf("%q is not a whole number of a usable size", field))
	}
	if n == 0 && !keepZero {
		return types.NumberNull(), nil
	}
	number := new(big.Float).SetInt64(n)
	if _, err := read(number); err != nil {
		return types.Number{}, fieldError(attribute, err)
	}
	return types.NumberValue(number), nil
}

// asImportError turns the first error of diags into the end of a sentence.
func asImportError(diags diag.Diagnostics) error {
	if !diags.HasError() {
		return nil
	}
	detail := diags.Errors()[0].Detail()
	return errors.New(detail[:len(detail)-len(".")])
}
