package bucketlifecycle

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

const defaultTimeout = 3 * time.Minute

// withTimeout applies one argument of the timeouts block.
func withTimeout(ctx context.Context, planned tfvalue.Value, operation string) (context.Context, context.CancelFunc) {
	timeout, err := time.ParseDuration(planned.Get("timeouts").Get(operation).Text())
	if err != nil { // validated, so it is unset
		timeout = defaultTimeout
	}
	return context.WithTimeout(ctx, timeout)
}

func (c configuration) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := tfvalue.Of(req.Plan.Raw)
	ctx, cancel := withTimeout(ctx, planned, "create")
	defer cancel()
	session, ok := awsresource.Open(ctx, c.connection, planned.Get("region").Text(), &resp.Diagnostics)
	if !ok {
		return
	}
	bucket, wanted := newClient(session, planned), lifecycleOf(planned)
	leave, err := c.buckets.Enter(ctx, bucket.bucket)
	if err != nil {
		resp.Diagnostics.AddError("Cannot create "+title(planned), awsconn.Explain(err))
		return
	}
	defer leave()
	before, occupied, err := bucket.survey(ctx, wanted)
	if err != nil {
		resp.Diagnostics.AddError("Cannot create "+title(planned), awsconn.Explain(err))
		return
	}
	if occupied {
		resp.Diagnostics.Append(refuseOccupied(tfvalue.Of(req.Config.Raw), planned, before.lifecycle))
		return
	}
	m := privateState{}.replacing(before.lifecycle, c.now())
	var changed bool
	if m.Dropped, changed, err = bucket.write(ctx, wanted, before, m); err != nil {
		resp.Diagnostics.AddError("Cannot create "+title(planned), awsconn.Explain(err))
	}
	if changed {
		resp.State.Raw = planned.Value
		awsresource.Identify(ctx, resp.Identity, session, names(planned))
		resp.Diagnostics.Append(warnOfDrops(m.Dropped)...)
		resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
	}
}

func refuseOccupied(config, planned tfvalue.Value, live lifecycle) diag.Diagnostic {
	var ids []string
	for _, r := range live.rules {
		ids = append(ids, strconv.Quote(r.id))
	}
	id := planned.Get("id").Text()
	if region := config.Get("region"); region.IsSet() {
		id += "@" + region.Text()
	}
	return diag.NewErrorDiagnostic("The bucket already has lifecycle rules", fmt.Sprintf(
		"Creating %s would replace the ones that are there: %s. To take them over, and see in a plan what would change, add this with the "+
			"resource's own address:\n\n"+
			"  import {\n    to = %s.NAME\n    id = %q\n  }", title(planned), joinFirstFew(ids), typeName, id))
}

func warnOfDrops(dropped fieldSet) (diags diag.Diagnostics) {
	if len(dropped) > 0 {
		diags.AddWarning("The store dropped part of the rules", fmt.Sprintf(
			"It accepted the rules but did not keep %s, which will therefore have no effect. Plans will not show this as a change.", dropped))
	}
	return diags
}

func (c configuration) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned, prior := tfvalue.Of(req.Plan.Raw), tfvalue.Of(req.State.Raw)
	ctx, cancel := withTimeout(ctx, planned, "update")
	defer cancel()
	session, ok := awsresource.Open(ctx, c.connection, planned.Get("region").Text(), &resp.Diagnostics)
	if !ok {
		return
	}
	bucket, wanted, m := newClient(session, planned), lifecycleOf(planned), privateKey.Load(ctx, req.Private)
	before, err := bucket.observe(ctx, prior, m, c.now())
	if err == nil && needsWrite(wanted, prior, before.lifecycle, m) {
		m = m.replacing(before.lifecycle, c.now())
		m.Dropped, _, err = bucket.write(ctx, wanted, before, m)
		resp.Diagnostics.Append(warnOfDrops(m.Dropped)...)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot update "+title(planned), awsconn.Explain(err))
		return
	}
	resp.State.Raw = planned.Value
	awsresource.Identify(ctx, resp.Identity, session, names(planned))
	resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
}

// needsWrite is false for an update that only spells the same rules otherwise.
func needsWrite(wanted lifecycle, prior tfvalue.Value, live lifecycle, m privateState) bool {
	inState := lifecycleOf(prior)
	_, drifted := refreshed(prior, live, m)
	return drifted || wanted.minimumSize != inState.minimumSize || !reflect.DeepEqual(wanted.toAPI(), inState.toAPI())
}

func (c configuration) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := tfvalue.Of(req.State.Raw)
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	session, ok := awsresource.Open(ctx, c.connection, state.Get("region").Text(), &resp.Diagnostics)
	if !ok {
		return
	}
	switch confirmed, err := newClient(session, state).remove(ctx); {
	case err != nil:
		resp.Diagnostics.AddError("Cannot delete "+title(state), awsconn.Explain(err))
	case !confirmed:
		resp.Diagnostics.AddWarning("Deletion not confirmed",
			"S3 accepted the deletion of "+title(state)+", but no read has shown it yet. That can take some minutes.")
	}
}
