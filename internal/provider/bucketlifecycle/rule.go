package bucketlifecycle

import (
	"cmp"
	"slices"
	"time"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

const (
	defaultMinimumSize = "all_storage_classes_128K"
	variedMinimumSize  = "varies_by_storage_class"
)

// A lifecycle is a bucket's configuration. One with no rules does not exist.
type lifecycle struct {
	rules []rule
	// minimumSize is "" where the store has no such setting, or it is not known.
	minimumSize string
}

// A rule is what a rule block means, and what the server holds. What is unset
// or unknown is zero, and a transition counts only once it is wholly known.
type rule struct {
	id, status string
	filter     filter

	// expiration is there whenever the block is, even with nothing in it.
	expiration            *expiration
	transitions           []transition
	noncurrentExpiration  *noncurrent
	noncurrentTransitions []noncurrent
	abortDays             int32
}

type filter struct {
	prefix string
	tags   map[string]string
	// above is a pointer since 0 is a predicate: it leaves out empty objects.
	above *int64
	below int64

	form form
}

// A form is how a filter is written. It has no bearing on what it picks.
type form int

const (
	noFilter form = iota
	oldPrefix
	plainFilter
	andFilter
)

type expiration struct {
	date   time.Time
	days   int32
	marker bool
}

type transition struct {
	class string
	date  time.Time
	days  int32
}

// A noncurrent has a class only if it is a transition.
type noncurrent struct {
	class       string
	days, newer int32
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func (f filter) predicates() int {
	return len(f.tags) + count(f.prefix != "", f.above != nil, f.below != 0)
}

func (r rule) expires() bool { return r.expiration != nil && *r.expiration != expiration{} }

func (r rule) hasAction() bool {
	return r.expires() || len(r.transitions)+len(r.noncurrentTransitions) > 0 || r.noncurrentExpiration != nil || r.abortDays != 0
}

// lifecycleOf reads a configuration, a plan or a state.
func lifecycleOf(resource tfvalue.Value) lifecycle {
	l := lifecycle{minimumSize: resource.Get(minimumSizeName).Text()}
	for _, block := range resource.Get("rule").Items() {
		l.rules = append(l.rules, ruleOf(block))
	}
	return l
}

func ruleOf(block tfvalue.Value) rule {
	r := rule{
		id: block.Get("id").Text(), status: block.Get("status").Text(), filter: filterOf(block),
		abortDays: int32Of(block.Block(abortName).Get("days_after_initiation")),
	}
	if e := block.Block("expiration"); e.IsSet() {
		r.expiration = &expiration{date: dateOf(e.Get("date")), days: int32Of(e.Get("days")), marker: e.Get(markerName).Bool()}
	}
	if e := block.Block(noncurrentExpirationName); e.IsSet() {
		r.noncurrentExpiration = new(noncurrentOf(e))
	}
	for _, t := range block.Get("transition").Items() {
		if t.IsFullyKnown() {
			r.transitions = append(r.transitions, transition{class: t.Get("storage_class").Text(), date: dateOf(t.Get("date")), days: int32Of(t.Get("days"))})
		}
	}
	for _, t := range block.Get(noncurrentTransitionName).Items() {
		if t.IsFullyKnown() {
			r.noncurrentTransitions = append(r.noncurrentTransitions, noncurrentOf(t))
		}
	}
	// Sets have no order. Give them the one in which an object meets them.
	slices.SortFunc(r.transitions, func(a, b transition) int {
		return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.days, b.days), cmp.Compare(a.class, b.class))
	})
	slices.SortFunc(r.noncurrentTransitions, func(a, b noncurrent) int {
		return cmp.Or(cmp.Compare(a.days, b.days), cmp.Compare(a.class, b.class))
	})
	return r
}

// filterOf gathers a rule's predicates. checkFilter ensures that only one of
// the places holds any.
func filterOf(rule tfvalue.Value) filter {
	block := rule.Block("filter")
	and := block.Block("and")
	switch plain := predicatesOf(block); {
	case rule.Get("prefix").Text() != "":
		return filter{prefix: rule.Get("prefix").Text(), form: oldPrefix}
	case !block.IsSet():
		return filter{}
	case and.IsSet() && plain.predicates() == 0:
		f := predicatesOf(and)
		f.form = andFilter
		return f
	default:
		plain.form = plainFilter
		return plain
	}
}

// predicatesOf reads what stands directly in a `filter` or an `and`.
func predicatesOf(block tfvalue.Value) filter {
	f := filter{prefix: block.Get("prefix").Text(), below: block.Get(belowName).Int(), tags: block.Get("tags").TextMap()}
	if above := block.Get(aboveName); above.IsSet() {
		f.above = new(above.Int())
	}
	if tag := block.Block("tag"); tag.Get("key").IsSet() {
		f.tags[tag.Get("key").Text()] = tag.Get("value").Text()
	}
	return f
}

func noncurrentOf(block tfvalue.Value) noncurrent {
	return noncurrent{class: block.Get("storage_class").Text(), days: int32Of(block.Get("noncurrent_days")), newer: int32Of(block.Get(newerName))}
}

// int32Of reads a number that validate holds to that range.
func int32Of(v tfvalue.Value) int32 { return int32(v.Int()) }

// dateOf returns the zero time for what is not a date.
func dateOf(v tfvalue.Value) time.Time {
	date, _ := time.Parse(time.RFC3339, v.Text())
	return date.UTC()
}
