package bucketlifecycle

import (
	"context"
	"fmt"
	"maps"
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

func warnOfDrops(dropped fieldSet) (diags diag.Diagnostics) {
	if len(dropped) > 0 {
		diags.AddWarning("The store dropped part of the rules", fmt.Sprintf(
			"It accepted the rules but did not keep %s, which will therefore have no effect. "+
				"Every plan will show this as a change, until you remove it from the configuration.", dropped))
	}
	return diags
}

// warnOfKnownDrops tells why a plan keeps showing the same change.
func warnOfKnownDrops(planned, prior tfvalue.Value, m privateState) (diags diag.Diagnostics) {
	if len(m.Dropped) == 0 {
		return nil
	}
	if again := m.Dropped.only(compare(lifecycleOf(planned), lifecycleOf(prior)).missing.has); len(again) > 0 {
		diags.AddWarning("The store has dropped this before", fmt.Sprintf(
			"At the last apply it did not keep %s. Remove that from the configuration to get an empty plan.", again))
	}
	return diags
}

func (c configuration) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned, prior := tfvalue.Of(req.Plan.Raw), tfvalue.Of(req.State.Raw)
	ctx, cancel := withTimeout(ctx, planned, "update")
	defer cancel()
	c.registry.ForgetPlans(ctx, objectOf(prior))
	session, ok := awsresource.Open(ctx, c.connection, planned.Get("region").Text(), &resp.Diagnostics)
	if !ok {
		return
	}
	bucket, wanted, m := newClient(session, planned), lifecycleOf(planned), privateKey.Load(ctx, req.Private)
	before, err := bucket.readSettled(ctx, expectState(prior, m, c.now()))
	if err == nil {
		err = checkNotChanged(before.lifecycle, prior, wanted, m)
	}
	if err == nil && needsWrite(wanted, prior, before.lifecycle, m) {
		next := m.replacing(before.seen, c.now())
		var changed bool
		next.Dropped, changed, err = bucket.write(ctx, wanted, before.answer, next, c.now)
		if err != nil && changed {
			m.FailedAt = c.now()
			resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
		}
		m = next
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

// checkNotChanged refuses a live rule that is neither as the plan saw it nor as the
// plan leaves it. A put or a delete affects all rules, so it would be lost unseen.
func checkNotChanged(live lifecycle, prior tfvalue.Value, wanted lifecycle, m privateState) error {
	blocks := map[string]tfvalue.Value{}
	for _, block := range prior.Get("rule").Items() {
		blocks[block.Get("id").Text()] = block
	}
	after := wanted.settingsByID()
	var ids []string
	for _, r := range live.rules {
		if block, ok := blocks[r.id]; ok {
			if _, drifted := refreshedRule(block, r, m); !drifted {
				continue
			}
		}
		if !maps.Equal(after[r.id], r.settings()) {
			ids = append(ids, strconv.Quote(r.id))
		}
	}
	if len(ids) > 0 {
		return changedAfterPlan(ids)
	}
	return nil
}

func changedAfterPlan(quotedIDs []string) error {
	return fmt.Errorf("the plan did not show these rules as they are now, since they were added or changed after its refresh: %s. "+
		"Nothing was written. Please plan again, and see what would happen to them", joinFirstFew(quotedIDs))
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
	bucket, m := newClient(session, state), privateKey.Load(ctx, req.Private)
	c.registry.Delete(ctx, objectOf(state), req, resp, func() error {
		expected := expectState(state, m, c.now())
		matchesState := expected.matches
		expected.matches = func(live lifecycle) bool { return len(live.rules) == 0 || matchesState(live) }
		before, err := bucket.readSettled(ctx, expected)
		if err != nil {
			return err
		}
		if err := checkNotChanged(before.lifecycle, state, lifecycle{}, m); err != nil {
			return err
		}
		if err := bucket.delete(ctx); err != nil {
			m.FailedAt = c.now()
			resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
			return err
		}
		c.deletions.Store(bucket.bucket, m.replacing(before.seen, c.now()))
		if !bucket.confirmDeletion(ctx) {
			resp.Diagnostics.AddWarning("Deletion not confirmed",
				"S3 accepted the deletion of "+title(state)+", but no read has shown it yet. That can take some minutes.")
		}
		return nil
	})
}

// lastDeletion returns the history of the rules that this process last deleted from a
// bucket. The create of a replacement will meet them in stale reads.
func (c configuration) lastDeletion(bucket string) privateState {
	stored, _ := c.deletions.Load(bucket)
	history, _ := stored.(privateState) // zero if there was none
	return history
}
