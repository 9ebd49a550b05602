package bucketlifecycle

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

// plan returns the planned resource, but for its region. prior is empty for a
// create.
//
// Every value comes from the configuration. The prior state gives only its
// spelling, one argument at a time and where that means the same, so nothing can
// move from one rule to another. Nor does a known value depend on whether
// another is known, which keeps the plan made during apply in agreement.
func plan(config, prior tfvalue.Value, m privateState) tfvalue.Value {
	bucket, owner := config.Get("bucket"), tfvalue.Of(planBlank(config.Get(ownerName), prior.Get(ownerName), text("")))
	changes := fields{ownerName: owner.Value, "id": unknown(tftypes.String)}
	if bucket.IsKnown() && owner.IsKnown() {
		changes["id"] = text(resourceID(bucket.Text(), owner.Text()))
	}
	rules, minimumSize := config.Get("rule"), config.Get(minimumSizeName)
	p := planner{leftover: dropLeftover}
	switch {
	case !prior.IsSet() || !m.isAdopted():
	case !rules.IsFullyKnown() || !minimumSize.IsKnown():
		p.leftover = undecidedLeftover
	default:
		p.leftover = keepLeftover
		if !p.blocks("rule", rules, prior.Get("rule")).Equal(prior.Get("rule").Value) || !p.minimumSize(config, prior).Equal(prior.Get(minimumSizeName).Value) {
			p.leftover = dropLeftover
		}
	}
	changes["rule"], changes[minimumSizeName] = p.blocks("rule", rules, prior.Get("rule")), p.minimumSize(config, prior)
	return with(config, changes)
}

func resourceID(bucket, owner string) string {
	if owner == "" {
		return bucket
	}
	return bucket + "," + owner
}

func parseResourceID(id string) (bucket, owner string, ok bool) {
	bucket, owner, hasOwner := strings.Cut(id, ",")
	return bucket, owner, isBucketName(bucket) && (!hasOwner || isAccountID(owner))
}

// A leftover is a value that the official provider left behind and nobody
// configured: a minimum size of 0 in an `and`, or the lack of a minimum size for
// transitions. Adopting must write nothing, so it stays until the first write.
type leftover int

const (
	dropLeftover leftover = iota
	keepLeftover
	// undecidedLeftover is for a plan that cannot yet tell if there will be a write.
	undecidedLeftover
)

func (l leftover) plan(kept, dropped tftypes.Value) tftypes.Value {
	switch l {
	case keepLeftover:
		return kept
	case undecidedLeftover:
		return unknown(kept.Type())
	}
	return dropped
}

type planner struct{ leftover leftover }

func (p planner) minimumSize(config, prior tfvalue.Value) tftypes.Value {
	given, before, bucket := config.Get(minimumSizeName), prior.Get(minimumSizeName), config.Get("bucket")
	switch {
	case !given.IsNull():
		return given.Value
	case !bucket.IsKnown():
		return unknown(tftypes.String)
	case prior.IsSet() && before.Text() == "":
		return p.leftover.plan(before.Value, text(minimumSizeOf(bucket.Text())))
	}
	return text(minimumSizeOf(bucket.Text()))
}

// blocks plans all nested blocks of one name.
func (p planner) blocks(name string, config, prior tfvalue.Value) tftypes.Value {
	if !config.IsSet() {
		return config.Value
	}
	given, before := config.Items(), prior.Items()
	planned := make([]tftypes.Value, len(given))
	for i, block := range given {
		// Terraform accepts a prior spelling only from the same position.
		var peer tfvalue.Value
		if name == "transition" {
			peer = withSameDate(block, before)
		} else if i < len(before) {
			peer = before[i]
		}
		planned[i] = p.block(name, block, peer)
	}
	return tftypes.NewValue(config.Type(), planned)
}

// withSameDate finds a transition's peer in a set, which has no positions.
func withSameDate(block tfvalue.Value, candidates []tfvalue.Value) (peer tfvalue.Value) {
	date := block.Get("date")
	for _, candidate := range candidates {
		if candidate.Get("date").Text() == date.Text() {
			return candidate
		}
		if dateOf(candidate.Get("date")).Equal(dateOf(date)) {
			peer = candidate
		}
	}
	return peer
}

func (p planner) block(name string, config, prior tfvalue.Value) tftypes.Value {
	if !config.IsSet() {
		return config.Value
	}
	planned := make(fields, len(config.Fields()))
	for field, value := range config.Fields() {
		switch value.Type().(type) {
		case tftypes.List, tftypes.Set:
			planned[field] = p.blocks(field, tfvalue.Of(value), prior.Get(field))
		default:
			planned[field] = p.argument(name, field, config, prior.Get(field))
		}
	}
	return tftypes.NewValue(config.Type(), planned)
}

// argument plans one field of a block. An omitted one gets the value that a
// module would generate for "none", so that either spelling plans the same.
func (p planner) argument(blockName, field string, block, prior tfvalue.Value) tftypes.Value {
	config := block.Get(field)
	switch {
	case field == "date":
		if config.IsSet() && prior.IsSet() && dateOf(config).Equal(dateOf(prior)) {
			return prior.Value
		}
	case field == "prefix":
		return planBlank(config, prior, text(""))
	case field == markerName:
		return planBlank(config, prior, tftypes.NewValue(tftypes.Bool, false))
	case field == "days" && blockName == "expiration":
		return planBlank(config, prior, number[int32](0))
	case field == "days" && config.IsNull():
		return planTransitionDays(block.Get("date"), prior)
	case field == belowName && config.IsNull() && isZero(prior):
		return prior.Value
	case field == aboveName && config.IsNull() && isZero(prior) && blockName == "and":
		return p.leftover.plan(prior.Value, config.Value)
	}
	return config.Value
}

func isZero(n tfvalue.Value) bool { return n.IsSet() && n.Int() == 0 }

// planTransitionDays plans omitted days. Without a date, the move is at once.
func planTransitionDays(date, prior tfvalue.Value) tftypes.Value {
	switch {
	case !date.IsKnown():
		return unknown(tftypes.Number)
	case date.Text() == "" || isZero(prior):
		return number[int32](0)
	}
	return null(tftypes.Number)
}

// planBlank plans an omitted argument as blank, or as null if the state has that.
func planBlank(config, prior tfvalue.Value, blank tftypes.Value) tftypes.Value {
	switch {
	case !config.IsNull():
		return config.Value
	case prior.Type() != nil && prior.IsNull():
		return prior.Value
	}
	return blank
}
