package bucketlifecycle

import (
	"cmp"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// asHeld is refreshed for the state that a plan starts from, which also shows what the store has dropped.
func asHeld(state tfvalue.Value, live lifecycle, m privateState) tfvalue.Value {
	if m.Dropped.has(noRule, minimumSizeName) {
		live.minimumSize = cmp.Or(live.minimumSize, defaultMinimumSize)
	}
	m.Dropped = nil
	state, _ = refreshed(state, live, m)
	return state
}

// refreshed returns the state after a read that found live, and whether any of
// it drifted. Rules keep their order, and each block keeps its spelling for as
// long as it means what the server holds. Rules that the state lacks come last.
// What the store is known to drop does not count.
func refreshed(state tfvalue.Value, live lifecycle, m privateState) (next tfvalue.Value, drifted bool) {
	ruleShape := shapeOf(state).nested("rule")
	unmatched := make(map[string]rule, len(live.rules))
	for _, r := range live.rules {
		unmatched[r.id] = r
	}
	var rules []tftypes.Value
	for _, block := range state.Get("rule").Items() {
		id := block.Get("id").Text()
		switch found, ok := unmatched[id]; {
		case ok:
			block, changed := refreshedRule(block, found, m)
			rules = append(rules, block.Value)
			drifted = drifted || changed
		case m.Dropped.has(id, wholeRule):
			rules = append(rules, block.Value)
		default:
			drifted = true
		}
		delete(unmatched, id)
	}
	for _, r := range live.rules {
		if _, ok := unmatched[r.id]; ok {
			rules = append(rules, ruleShape.build(r.toBlock(ruleShape)))
			drifted = true
		}
	}
	prior := state.Get(minimumSizeName)
	minimumSize := refreshedMinimumSize(prior, live, m, state.Get("bucket").Text())
	return with(state, fields{
		"rule":          tftypes.NewValue(state.Get("rule").Type(), rules),
		minimumSizeName: minimumSize,
	}), drifted || (prior.IsSet() && !minimumSize.Equal(prior.Value))
}

func refreshedMinimumSize(prior tfvalue.Value, live lifecycle, m privateState, bucket string) tftypes.Value {
	switch {
	case !prior.IsSet() && live.minimumSize == variedMinimumSize:
		// The state is older than this setting, and so are the rules. Showing the
		// value would plan a change to the default that nobody asked for.
		return prior.Value
	case live.minimumSize != "" && !m.Dropped.has(noRule, minimumSizeName):
		return text(live.minimumSize)
	case prior.Text() == "":
		return text(minimumSizeOf(bucket))
	}
	return prior.Value
}

// minimumSizeOf returns what a bucket has when none is sent.
func minimumSizeOf(bucket string) string {
	if awsconn.IsDirectoryBucket(bucket) {
		return ""
	}
	return defaultMinimumSize
}

func refreshedRule(block tfvalue.Value, live rule, m privateState) (next tfvalue.Value, drifted bool) {
	inState := ruleOf(block)
	wants, has := inState.settings(), live.settings()
	for field, value := range wants {
		// Official states hold this 0 whether or not it was sent.
		placeholder := m.isAdopted() && inState.filter.form == andFilter && field == "filter."+aboveName && value == "0"
		if _, ok := has[field]; !ok && (placeholder || m.Dropped.has(live.id, field)) {
			delete(wants, field)
		}
	}
	if maps.Equal(wants, has) {
		return block, false
	}
	changes := live.toBlock(shapeOf(block))
	maps.DeleteFunc(changes, func(name string, _ tftypes.Value) bool {
		if name == "prefix" {
			name = "filter"
		}
		return maps.Equal(wants.of(name), has.of(name))
	})
	return with(block, changes), true
}

// toBlock writes a rule as a configuration would most likely have it, with the
// values that a plan gives to omitted arguments.
func (r rule) toBlock(s shape) fields {
	var expirations, transitions, noncurrentExpirations, noncurrentTransitions, aborts []fields
	if e := r.expiration; e != nil {
		expirations = append(expirations, fields{"date": dateValue(e.date), "days": number(e.days), markerName: tftypes.NewValue(tftypes.Bool, e.marker)})
	}
	for _, t := range r.transitions {
		block := fields{"storage_class": text(t.class), "date": dateValue(t.date)}
		if t.date.IsZero() {
			block["days"] = number(t.days)
		}
		transitions = append(transitions, block)
	}
	if e := r.noncurrentExpiration; e != nil {
		noncurrentExpirations = append(noncurrentExpirations, fields{"noncurrent_days": number(e.days), newerName: nullIfZero(e.newer)})
	}
	for _, t := range r.noncurrentTransitions {
		noncurrentTransitions = append(noncurrentTransitions,
			fields{"storage_class": text(t.class), "noncurrent_days": number(t.days), newerName: nullIfZero(t.newer)})
	}
	if r.abortDays != 0 {
		aborts = append(aborts, fields{"days_after_initiation": number(r.abortDays)})
	}
	block := fields{
		"id": text(r.id), "status": text(r.status), "prefix": text(""),
		"filter":                 s.repeat("filter", r.filter.toBlock(s.nested("filter"))...),
		"expiration":             s.repeat("expiration", expirations...),
		"transition":             s.repeat("transition", transitions...),
		noncurrentExpirationName: s.repeat(noncurrentExpirationName, noncurrentExpirations...),
		noncurrentTransitionName: s.repeat(noncurrentTransitionName, noncurrentTransitions...),
		abortName:                s.repeat(abortName, aborts...),
	}
	if r.filter.form == oldPrefix {
		block["prefix"] = text(r.filter.prefix)
	}
	return block
}

// toBlock returns one filter block, or none.
func (f filter) toBlock(s shape) []fields {
	if f.form == noFilter || f.form == oldPrefix {
		return nil
	}
	block := fields{"prefix": text(f.prefix), belowName: nullIfZero(f.below), aboveName: tftypes.NewValue(tftypes.Number, f.above)}
	if f.form == plainFilter {
		for key, value := range f.tags {
			block["tag"] = s.repeat("tag", fields{"key": text(key), "value": text(value)})
		}
		return []fields{block}
	}
	if len(f.tags) > 0 {
		tags := fields{}
		for key, value := range f.tags {
			tags[key] = text(value)
		}
		block["tags"] = tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, tags)
	}
	return []fields{{"prefix": text(""), "and": s.repeat("and", block)}}
}

func dateValue(date time.Time) tftypes.Value {
	if date.IsZero() {
		return null(tftypes.String)
	}
	return text(date.Format(time.RFC3339))
}

func nullIfZero[T int32 | int64](n T) tftypes.Value {
	if n == 0 {
		return null(tftypes.Number)
	}
	return number(n)
}
