package bucketlifecycle

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// check reports the combinations that S3 would refuse, as far as the values are
// known, and warns of those on which its documents and its users disagree.
//
// It runs only on a plan that changes something: what the server already holds
// is valid, whatever we would have made of it.
func check(planned tfvalue.Value) (diags diag.Diagnostics) {
	directory := awsconn.IsDirectoryBucket(planned.Get("bucket").Text())
	if directory && planned.Get(minimumSizeName).Text() != "" {
		diags.AddAttributeError(path.Root(minimumSizeName), "Not available on a directory bucket", "A directory bucket has no transitions. Remove "+minimumSizeName+".")
	}
	ids := map[string]bool{}
	var withOldPrefix []report
	var withFilter *report
	for i, block := range planned.Get("rule").Items() {
		r, meant := reportOn(&diags, i, block), ruleOf(block)
		if meant.id != "" && ids[meant.id] {
			r.refuse("id", "Duplicate rule id", "is there twice. Give each rule an id of its own.")
		}
		ids[meant.id] = true
		if meant.filter.form == oldPrefix {
			withOldPrefix = append(withOldPrefix, r)
		} else if block.IsKnown() && block.Get("prefix").IsKnown() && withFilter == nil {
			withFilter = &r
		}
		r.checkFilter(block, meant.filter)
		r.checkActions(meant, block.IsFullyKnown())
		r.checkTransitions(meant)
		r.checkVersions(meant)
		if directory {
			r.checkForDirectory(meant)
		}
	}
	if withFilter != nil {
		for _, r := range withOldPrefix {
			r.refuse("prefix", "Rules mix prefix and filter", "uses the old prefix argument, which S3 takes only if every rule does. %s does not. Move the prefix into a filter block.", withFilter.name)
		}
	}
	return diags
}

func (r report) checkFilter(block tfvalue.Value, meant filter) {
	plain, and := predicatesOf(block.Block("filter")), predicatesOf(block.Block("filter").Block("and"))
	inFilter := plain.predicates() + count(and.predicates() > 0)
	if meant.form == oldPrefix && inFilter > 0 {
		r.refuse("prefix", "Rule has both prefix and filter", "can have only one of them. Move the prefix into the filter.")
	}
	if inFilter > 1 {
		r.refuse("filter", "Filter has several predicates", "has more than one predicate directly in its filter. Put them all in one and block.")
	}
	if meant.above != nil && meant.below != 0 && *meant.above >= meant.below {
		r.refuse("filter", "No object can match the sizes", "picks objects over %d and under %d bytes. Make %s the smaller number.", *meant.above, meant.below, aboveName)
	}
	if _, ok := meant.tags[""]; ok {
		r.refuse("filter", "Tag has no key", "has a tag with an empty key. Name the tag, or remove it.")
	}
}

func (r report) checkActions(meant rule, known bool) {
	narrowed := meant.filter.predicates() > count(meant.filter.prefix != "")
	if e := meant.expiration; e != nil {
		if !e.date.IsZero() && e.days != 0 {
			r.refuse("expiration", "Expiration sets both days and a date", "can expire objects by only one of them. Remove the other.")
		}
		if e.marker && (!e.date.IsZero() || e.days != 0) {
			r.refuse("expiration", "Expiration sets both a time and the delete marker", "can have only one of days, date and %[1]s. Move %[1]s to a rule of its own.", markerName)
		}
		if e.marker && narrowed {
			r.refuse("expiration", "Delete markers have no tags or size", "filters by tag or size, so it cannot remove delete markers. Move %s to a rule of its own.", markerName)
		}
	}
	if meant.abortDays != 0 && narrowed {
		r.refuse(abortName, "Uploads have no tags or size", "filters by tag or size, so it cannot abort uploads. Move %s to a rule of its own.", abortName)
	}
	switch {
	case !known || meant.hasAction():
	case meant.expiration == nil:
		r.refuse("id", "Rule has no action", "does nothing, and S3 refuses that. Add an expiration, a transition or another action, or remove the rule.")
	case narrowed:
		r.warn("expiration", "S3 may refuse an empty expiration here", "has no action, so it is sent with a false %s, which S3 may refuse beside a tag or a size.", markerName)
	}
}

func (r report) checkTransitions(meant rule) {
	var ends expiration
	if meant.expiration != nil {
		ends = *meant.expiration
	}
	byDate, byDays := !ends.date.IsZero(), ends.days != 0
	mixed := false
	for _, t := range meant.transitions {
		dated := !t.date.IsZero()
		if dated && t.days != 0 {
			r.refuse("transition", "Transition sets both days and a date", "can move objects to %s by only one of them. Remove the other.", t.class)
		}
		mixed = mixed || (dated && byDays) || (!dated && byDate)
		byDate, byDays = byDate || dated, byDays || !dated
		if !dated {
			r.checkInfrequentAccess("transition", t.class, t.days)
		}
		if (dated && !ends.date.IsZero() && !ends.date.After(t.date)) || (!dated && ends.days != 0 && ends.days <= t.days) {
			r.warnOfEarlyExpiry("expiration", t.class)
		}
	}
	if mixed {
		r.refuse("transition", "Rule mixes dates and days", "must time its expiration and all its transitions in the same way. Use dates or days throughout, or split the rule.")
	}
	r.checkSequence("transition", meant.transitions)
}

func (r report) checkVersions(meant rule) {
	checkNewer := func(at string, newer int32) {
		if newer != 0 && meant.filter.form == oldPrefix {
			r.refuse(at, "Newer versions need a filter", "cannot have %s beside the old prefix argument. Move the prefix into a filter block.", newerName)
		}
		if newer > 100 {
			r.warn(at, "S3 may refuse more than 100 newer versions", "spares %d. Some of S3's documents allow at most 100.", newer)
		}
	}
	if e := meant.noncurrentExpiration; e != nil {
		checkNewer(noncurrentExpirationName, e.newer)
	}
	var moves []transition
	for _, t := range meant.noncurrentTransitions {
		checkNewer(noncurrentTransitionName, t.newer)
		r.checkInfrequentAccess(noncurrentTransitionName, t.class, t.days)
		if e := meant.noncurrentExpiration; e != nil && e.days != 0 && e.days <= t.days {
			r.warnOfEarlyExpiry(noncurrentExpirationName, t.class)
		}
		moves = append(moves, transition{class: t.class, days: t.days})
	}
	r.checkSequence(noncurrentTransitionName, moves)
}

func (r report) checkInfrequentAccess(at, class string, days int32) {
	if (class == "STANDARD_IA" || class == "ONEZONE_IA") && days < 30 {
		r.warn(at, "S3 may refuse a move to infrequent access within 30 days", "moves objects to %s after %d days. Some of S3's documents ask for at least 30.", class, days)
	}
}

func (r report) warnOfEarlyExpiry(at, class string) {
	r.warn(at, "Objects expire before they move", "expires objects no later than it moves them to %s. S3 is reported to refuse that.", class)
}

// checkSequence takes transitions in the order in which an object meets them.
func (r report) checkSequence(at string, moves []transition) {
	coldness := func(t transition) int { return slices.Index(storageClasses(), t.class) }
	for i, move := range moves {
		if slices.ContainsFunc(moves[:i], func(t transition) bool { return t.class == move.class }) {
			r.refuse(at, "Storage class used twice", "has more than one %s to %s. Keep one.", at, move.class)
		} else if i > 0 {
			if last := moves[i-1]; coldness(last) > coldness(move) || (last.days == move.days && last.date.Equal(move.date)) {
				r.warn(at, "Transitions are out of order", "moves objects to %s and to %s. S3 is reported to want the colder of the two later than the warmer.", last.class, move.class)
			}
		}
	}
}

func (r report) checkForDirectory(meant rule) {
	for _, feature := range []struct {
		at, name string
		used     bool
	}{
		{"filter", "tags", len(meant.filter.tags) > 0},
		{"transition", "transitions", len(meant.transitions) > 0},
		{noncurrentTransitionName, "transitions", len(meant.noncurrentTransitions) > 0},
		{noncurrentExpirationName, "versions", meant.noncurrentExpiration != nil},
		{"expiration", "delete markers", meant.expiration != nil && meant.expiration.marker},
	} {
		if feature.used {
			r.refuse(feature.at, "Not available on a directory bucket", "uses %s, which a directory bucket does not have. Remove that part.", feature.name)
		}
	}
}
