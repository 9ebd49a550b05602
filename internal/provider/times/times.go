// Package times holds the resources and functions of hashicorp/time.
//
// No planned action or value depends on the clock, because Terraform plans a
// second time during apply and the two plans must agree. The clock is read in
// Read, which records that a deadline has passed, and in Create, which fills in
// what the plan left unknown.
package times

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Resources returns the four time_* resources, reading the time from now.
func Resources(now func() time.Time) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &rotating{stateOnly: stateOnly{"time_rotating", now}} },
		func() resource.Resource { return &offset{stateOnly: stateOnly{"time_offset", now}} },
		func() resource.Resource { return &static{stateOnly: stateOnly{"time_static", now}} },
		func() resource.Resource { return &sleep{stateOnly: stateOnly{"time_sleep", now}} },
	}
}

// Functions returns the three parsing functions.
func Functions() []func() function.Function {
	return []func() function.Function{rfc3339Parse, unixTimestampParse, durationParse}
}

// stateOnly is the common part of resources that exist only in the state.
type stateOnly struct {
	typeName string
	now      func() time.Time
}

func (r stateOnly) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (stateOnly) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Update stores the plan. By the time of apply every argument is known, and so
// is every value of an update.
func (stateOnly) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}

func (stateOnly) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
