package bucketlifecycle

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/awsresource"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// previewTimeout bounds the read in the plan of a create, which only serves a warning.
const previewTimeout = 10 * time.Second

func (c configuration) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := tfvalue.Of(req.Plan.Raw)
	ctx, cancel := withTimeout(ctx, planned, "create")
	defer cancel()
	session, ok := awsresource.Open(ctx, c.connection, planned.Get("region").Text(), &resp.Diagnostics)
	if !ok {
		return
	}
	bucket, wanted := newClient(session, planned), lifecycleOf(planned)
	isEqual := func(live lifecycle) bool { return compare(lifecycle{rules: wanted.rules}, live).isNone() }
	isVacant := func(live lifecycle) bool { return len(live.rules) == 0 || (live.isDefault() && !isEqual(live)) }
	var before snapshot
	c.registry.Create(ctx, objectOf(planned), resp, awsresource.Creation{
		IsVacant: func() (vacant bool, err error) {
			// A default rule is not expected, or an empty answer that is stale could hide a new one.
			before, err = bucket.readSettled(ctx, expectation{
				matches: func(live lifecycle) bool { return len(live.rules) == 0 },
				history: c.lastDeletion(bucket.bucket), now: c.now(), minReads: sureReads,
			})
			return isVacant(before.lifecycle), err
		},
		Write: func() (written bool) {
			if !isVacant(before.lifecycle) && !isEqual(before.lifecycle) {
				resp.Diagnostics.Append(refuseOccupied(tfvalue.Of(req.Config.Raw), planned, before.lifecycle))
				return false
			}
			if err := c.checkPreviewed(ctx, tfvalue.Of(req.Config.Raw), planned, before.lifecycle); err != nil {
				resp.Diagnostics.AddError("Cannot create "+title(planned), awsconn.Explain(err))
				return false
			}
			var err error
			m := privateState{}.replacing(before.seen, c.now())
			m.Dropped, written, err = bucket.write(ctx, wanted, before.answer, m, c.now)
			if err != nil {
				resp.Diagnostics.AddError("Cannot create "+title(planned), awsconn.Explain(err))
			}
			if !written {
				return false
			}
			if isEqual(before.lifecycle) {
				resp.Diagnostics.Append(awsresource.TakeoverWarning(objectOf(planned)))
			}
			resp.Diagnostics.Append(warnOfDefaultRule(planned, before.lifecycle)...)
			resp.Diagnostics.Append(warnOfDrops(m.Dropped)...)
			resp.State.Raw = planned.Value
			awsresource.Identify(ctx, resp.Identity, session, names(planned))
			resp.Diagnostics.Append(privateKey.Store(ctx, resp.Private, m)...)
			return true
		},
	})
}

func refuseOccupied(config, planned tfvalue.Value, live lifecycle) diag.Diagnostic {
	var ids []string
	for _, r := range live.rules {
		ids = append(ids, strconv.Quote(r.id))
	}
	return diag.NewErrorDiagnostic("The bucket already has lifecycle rules", fmt.Sprintf("Creating %s would replace the ones that are there: %s. %s",
		title(planned), joinFirstFew(ids), importAdvice(config, planned)))
}

func importAdvice(config, planned tfvalue.Value) string {
	return awsresource.ImportAdvice(typeName, planned.Get("id").Text(), asString(config.Get("region")))
}

// isDefault reports whether these could be the rules that a store such as Cloudflare
// R2 gives each new bucket: one, which only aborts uploads, in the whole bucket.
func (l lifecycle) isDefault() bool {
	if len(l.rules) != 1 {
		return false
	}
	has := l.rules[0].settings()
	return has[abortName] != "" && len(has) == 2 // the other is its status
}

// warnOfDefaultRule names a default rule that a create replaces. It may be the user's own.
func warnOfDefaultRule(planned tfvalue.Value, live lifecycle) (diags diag.Diagnostics) {
	if !live.isDefault() {
		return nil
	}
	if r := live.rules[0]; !maps.Equal(lifecycleOf(planned).settingsByID()[r.id], r.settings()) {
		diags.AddWarning("The bucket's existing rule will be replaced", fmt.Sprintf(
			"Bucket %q has the rule %q, which aborts incomplete uploads after %d days. Some stores give one to every new bucket, "+
				"so it does not stop the create. To keep it, add it to the configuration.", planned.Get("bucket").Text(), r.id, r.abortDays))
	}
	return diags
}

// previewCreate is warnOfDefaultRule for a plan. A failure to read is not an error:
// the bucket, or the right to read it, may come only with the apply, which warns too.
func (c configuration) previewCreate(ctx context.Context, planned tfvalue.Value) diag.Diagnostics {
	if !planned.Get("id").IsKnown() || !planned.Get("region").IsKnown() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	session, err := c.connection.Open(ctx, planned.Get("region").Text())
	if err != nil {
		return nil
	}
	live, err := newClient(session, planned).read(ctx)
	if err != nil {
		return nil
	}
	found := live.digest()
	if live.noBucket {
		found = noSuchBucket
	}
	c.registry.NotePreview(ctx, objectOf(planned), found)
	return warnOfDefaultRule(planned, live.lifecycle)
}

// r2DefaultRule is the id of the rule that Cloudflare R2 gives each new bucket.
const r2DefaultRule = "Default Multipart Abort Rule"

// checkPreviewed lets a create replace a default rule only if its plan showed that rule, or
// found no bucket yet. The apply of a saved plan cannot learn what that plan found, so it
// replaces only a rule that is known to be a store's own.
func (c configuration) checkPreviewed(ctx context.Context, config, planned tfvalue.Value, live lifecycle) error {
	if len(warnOfDefaultRule(planned, live)) == 0 {
		return nil
	}
	switch id, previewed := live.rules[0].id, c.registry.Preview(ctx, objectOf(planned)); {
	case previewed == live.digest(), previewed == noSuchBucket, previewed == "" && id == r2DefaultRule:
		return nil
	case previewed == "":
		return fmt.Errorf("the bucket has the rule %q, which may have been added after the plan. "+
			"Nothing was written. %s", id, importAdvice(config, planned))
	default:
		return changedAfterPlan([]string{strconv.Quote(id)})
	}
}
