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
// is valid, even if these checks would refuse it.
func check(planned tfvalue.Value) (diags diag.Diagnostics) {
	directory := awsconn.IsDirectoryBucket(planned.Get("bucket").Text())
	if directory && planned.Get(minimumSizeName).Text() != "" {
		diags.AddAttributeError(path.Root(minimumSizeName), "Not available on a directory bucket",
			"A directory bucket has no transitions. Remove "+minimumSizeName+".")
	}
	if directory && planned.Get(ownerName).Text() != "" {
		diags.AddAttributeError(path.Root(ownerName), "Not available on a directory bucket",
			"S3 refuses a request to a directory bucket that names an owner. Remove "+ownerName+".")
	}
	ids := map[string]bool{}
	var withOldPrefix []ruleDiagnostics
	var withFilter *ruleDiagnostics
	for i, block := range planned.Get("rule").Items() {
		r, parsed := newRuleDiagnostics(&diags, i, block), ruleOf(block)
		if parsed.id != "" && ids[parsed.id] {
			r.addError("id", "Duplicate rule id", "is there twice. Give each rule an id of its own.")
		}
		ids[parsed.id] = true
		if parsed.filter.form == oldPrefix {
			withOldPrefix = append(withOldPrefix, r)
		} else if block.IsKnown() && block.Get("prefix").IsKnown() && withFilter == nil {
			withFilter = &r
		}
		r.checkFilter(block, parsed.filter)
		r.checkActions(parsed, block.IsFullyKnown())
		r.checkTransitions(parsed)
		r.checkVersions(parsed)
		if directory {
			r.checkForDirectory(parsed)
		}
	}
	if withFilter != nil {
		for _, r := range withOldPrefix {
			r.addError("prefix", "Rules mix prefix and filter",
				"uses the old prefix argument, which S3 takes only if every rule does. %s does not. Move the prefix into a filter block.", withFilter.name)
		}
	}
	return diags
}

func (r ruleDiagnostics) checkFilter(block tfvalue.Value, parsed filter) {
	plain, and := predicatesOf(block.Block("filter")), predicatesOf(block.Block("filter").Block("and"))
	inFilter := plain.predicates() + count(and.predicates() > 0)
	if parsed.form == oldPrefix && inFilter > 0 {
		r.addError("prefix", "Rule has both prefix and filter", "can have only one of them. Move the prefix into the filter.")
	}
	if inFilter > 1 {
		r.addError("filter", "Filter has several predicates", "has more than one predicate directly in its filter. Put them all in one and block.")
	}
	if parsed.above != nil && parsed.below != 0 && *parsed.above >= parsed.below {
		r.addError("filter", "No object can match the sizes",
			"picks objects over %d and under %d bytes. Make %s the smaller number.", *parsed.above, parsed.below, aboveName)
	}
	if _, ok := parsed.tags[""]; ok {
		r.addError("filter", "Tag has no key", "has a tag with an empty key. Name the tag, or remove it.")
	}
}

func (r ruleDiagnostics) checkActions(parsed rule, known bool) {
	narrowed := parsed.filter.predicates() > count(parsed.filter.prefix != "")
	if e := parsed.expiration; e != nil {
		if !e.date.IsZero() && e.days != 0 {
			r.addError("expiration", "Expiration sets both days and a date", "can expire objects by only one of them. Remove the other.")
		}
		if e.marker && (!e.date.IsZero() || e.days != 0) {
			r.addError("expiration", "Expiration sets both a time and the delete marker",
				"can have only one of days, date and %[1]s. Move %[1]s to a rule of its own.", markerName)
		}
		if e.marker && narrowed {
			r.addError("expiration", "Delete markers have no tags or size",
				"filters by tag or size, so it cannot remove delete markers. Move %s to a rule of its own.", markerName)
		}
	}
	if parsed.abortDays != 0 && narrowed {
		r.addError(abortName, "Uploads have no tags or size", "filters by tag or size, so it cannot abort uploads. Move %s to a rule of its own.", abortName)
	}
	switch {
	case !known || parsed.hasAction():
	case parsed.expiration == nil:
		r.addError("id", "Rule has no action", "does nothing, and S3 refuses that. Add an expiration, a transition or another action, or remove the rule.")
	case narrowed:
		r.addWarning("expiration", "S3 may refuse an empty expiration here",
			"has no action, so it is sent with a false %s, which S3 may refuse beside a tag or a size.", markerName)
	}
}

func (r ruleDiagnostics) checkTransitions(parsed rule) {
	var ends expiration
	if parsed.expiration != nil {
		ends = *parsed.expiration
	}
	byDate, byDays := !ends.date.IsZero(), ends.days != 0
	mixed := false
	for _, t := range parsed.transitions {
		dated := !t.date.IsZero()
		if dated && t.days != 0 {
			r.addError("transition", "Transition sets both days and a date", "can move objects to %s by only one of them. Remove the other.", t.class)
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
		r.addError("transition", "Rule mixes dates and days",
			"must time its expiration and all its transitions in the same way. Use dates or days throughout, or split the rule.")
	}
	r.checkSequence("transition", parsed.transitions)
}

func (r ruleDiagnostics) checkVersions(parsed rule) {
	checkNewer := func(at string, newer int32) {
		if newer != 0 && parsed.filter.form == oldPrefix {
			r.addError(at, "Newer versions need a filter", "cannot have %s beside the old prefix argument. Move the prefix into a filter block.", newerName)
		}
		if newer > 100 {
			r.addWarning(at, "S3 may refuse more than 100 newer versions", "spares %d. Some of S3's documents allow at most 100.", newer)
		}
	}
	if e := parsed.noncurrentExpiration; e != nil {
		checkNewer(noncurrentExpirationName, e.newer)
	}
	var moves []transition
	for _, t := range parsed.noncurrentTransitions {
		checkNewer(noncurrentTransitionName, t.newer)
		r.checkInfrequentAccess(noncurrentTransitionName, t.class, t.days)
		if e := parsed.noncurrentExpiration; e != nil && e.days != 0 && e.days <= t.days {
			r.warnOfEarlyExpiry(noncurrentExpirationName, t.class)
		}
		moves = append(moves, transition{class: t.class, days: t.days})
	}
	r.checkSequence(noncurrentTransitionName, moves)
}

func (r ruleDiagnostics) checkInfrequentAccess(at, class string, days int32) {
	if (class == "STANDARD_IA" || class == "ONEZONE_IA") && days < 30 {
		r.addWarning(at, "S3 may refuse a move to infrequent access within 30 days",
			"moves objects to %s after %d days. Some of S3's documents ask for at least 30.", class, days)
	}
}

func (r ruleDiagnostics) warnOfEarlyExpiry(at, class string) {
	r.addWarning(at, "Objects expire before they move", "expires objects no later than it moves them to %s. S3 is reported to refuse that.", class)
}

// checkSequence takes transitions in the order in which an object meets them.
func (r ruleDiagnostics) checkSequence(at string, moves []transition) {
	coldness := func(t transition) int { return slices.Index(storageClasses(), t.class) }
	for i, move := range moves {
		if slices.ContainsFunc(moves[:i], func(t transition) bool { return t.class == move.class }) {
			r.addError(at, "Storage class used twice", "has more than one %s to %s. Keep one.", at, move.class)
		} else if i > 0 {
			if last := moves[i-1]; coldness(last) > coldness(move) || (last.days == move.days && last.date.Equal(move.date)) {
				r.addWarning(at, "Transitions are out of order",
					"moves objects to %s and to %s. S3 is reported to want the colder of the two later than the warmer.", last.class, move.class)
			}
		}
	}
}

func (r ruleDiagnostics) checkForDirectory(parsed rule) {
	for _, feature := range []struct {
		at, name string
		used     bool
	}{
		{"filter", "tags", len(parsed.filter.tags) > 0},
		{"transition", "transitions", len(parsed.transitions) > 0},
		{noncurrentTransitionName, "transitions", len(parsed.noncurrentTransitions) > 0},
		{noncurrentExpirationName, "versions", parsed.noncurrentExpiration != nil},
		{"expiration", "expiration by date", parsed.expiration != nil && !parsed.expiration.date.IsZero()},
		{"expiration", "delete markers", parsed.expiration != nil && parsed.expiration.marker},
	} {
		if feature.used {
			r.addError(feature.at, "Not available on a directory bucket", "uses %s, which a directory bucket does not have. Remove that part.", feature.name)
		}
	}
}
