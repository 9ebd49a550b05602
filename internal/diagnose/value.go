package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// explainArgument explains the known changes of one top-level argument.
func (r *reading) explainArgument(o *timeline.Object, changes []Change) {
	// Each change is compared with the whole argument, so of very many only a sample is, and the rest stay in doubt.
	const fewest, budget = 5, 20_000
	sample := len(changes)
	if sample > fewest {
		size := len(values.LeavesOf(values.At(o.Plan.Prior, changes[0].Path[:1]))) + len(changes)
		sample = max(fewest, budget/size)
	}
	if len(changes) > sample {
		cause, _ := compare(changes[sample].reversed(), false)
		rest := r.diagnosis(o, cause, changes[sample:]...)
		rest.MayBeEdit, changes = !r.AfterApply, changes[:sample]
		r.add(rest)
	}
	var own []Change
	for _, c := range changes {
		if !r.explainByInput(o, c) {
			own = append(own, c)
		}
	}
	switch {
	case len(own) == 0:
	case o.Type == planjson.OutputType:
		r.intended(o, OutputChanges)
	default:
		r.found = append(r.found, r.explainValues(o, own)...)
	}
}

// explainValues explains why an object does not hold what one of its arguments asks for.
func (r *reading) explainValues(o *timeline.Object, changes []Change) (found []Diagnosis) {
	if whole, ok := reordering(o, changes); ok {
		changes = []Change{whole}
	}
	for _, c := range pairSpellings(changes) {
		found = append(found, r.explainValue(o, c))
	}
	found = joinExchanged(joinAlike(found))
	if len(found) == 1 {
		found[0].Changes = wholeLists(o, found[0].Changes)
	}
	return found
}

// joinAlike makes one of the diagnoses that say the same about several values of one object.
func joinAlike(all []Diagnosis) (joined []Diagnosis) {
	for _, d := range all {
		i := slices.IndexFunc(joined, func(other Diagnosis) bool {
			return other.Cause == d.Cause && other.Object() == d.Object() && other.Certain == d.Certain &&
				other.MayBeEdit == d.MayBeEdit &&
				other.Refreshed == d.Refreshed && other.Origin == d.Origin &&
				slices.Equal(other.CausedBy, d.CausedBy) &&
				(other.argument() == d.argument() || slices.Equal(other.Equivalences, d.Equivalences))
		})
		if i < 0 {
			joined = append(joined, d)
			continue
		}
		joined[i].Changes = append(joined[i].Changes, d.Changes...)
		joined[i].Equivalences = distinct(slices.Concat(joined[i].Equivalences, d.Equivalences))
	}
	return joined
}

func (r *reading) explainValue(o *timeline.Object, c Change) Diagnosis {
	d := r.diagnosis(o, Cause{}, c)
	d.Refreshed = cameWithRefresh(o, c)
	d.Cause, d.Equivalences = compare(c.reversed(), keyIsAbsent(c, o.Plan.Prior, o.Plan.Planned))
	if d.Cause != Respelt {
		if rivalry, ok := r.findRival(o, c, d.Refreshed); ok {
			return rivalry.apply(d)
		}
	}
	if d.Cause == OtherValue && isSet(c.Before) && isUnsetArgument(o, c) && (r.AfterApply || d.Refreshed) {
		d.Cause = ServerAdds // the planned value is just the provider's default
	}
	switch {
	case o.Previous != nil:
		r.judgeAfterOwnApply(&d, c)
	case d.Cause == Respelt:
		d.Certain = isStrict(d.Equivalences) && (d.Refreshed || !isKeptAsWritten(o, c, d.Equivalences))
		d.MayBeEdit = !d.Certain && !d.Refreshed && !r.AfterApply
	case d.Refreshed && d.Cause == OtherValue && !isRewriteOf(c):
		// The legacy SDK reads an object right after writing it, so what a later refresh finds is news.
		d.Cause, d.Certain = Drift, o.Plan.Legacy && !differAt(o, c, o.Read.Prior, o.Plan.Planned)
	default:
		d.MayBeEdit = !d.Refreshed && !r.AfterApply
	}
	return d
}

// judgeAfterOwnApply says how sure it is that a change has outlived the object's apply.
func (r *reading) judgeAfterOwnApply(d *Diagnosis, c Change) {
	o := d.Object()
	applied := o.Previous.Apply
	isOld := !applied.Prior.IsNull() && !differAt(o, c, applied.Prior, o.Plan.Prior)
	if isOld && d.Cause == OtherValue {
		d.Cause = OldValueStays
	}
	switch {
	case d.Cause == Respelt || !d.Refreshed:
		d.Certain = true
	case isOld:
		d.Cause = NotYetVisible
	default:
		// It was as planned after its own apply, so anything that came later may have changed it.
		d.Certain = !r.wasFollowed(o)
	}
}

// compare names the difference between a wanted value and a held one. A key, an element or a block
// that only one of them has counts even if its value is empty.
func compare(c Change, keyIsAbsent bool) (Cause, []mend.Equivalence) {
	wanted, held := c.Before, c.After
	keyIsAbsent = keyIsAbsent || values.Difference(c).ComesOrGoes()
	switch {
	case keyIsAbsent && held.IsNull():
		return NotReturned, nil
	case keyIsAbsent:
		return ServerAdds, nil
	case values.IsEmpty(wanted) && values.IsEmpty(held) && !values.IsBlank(wanted):
		return NotReturned, nil // a configured 0 or false has a meaning
	case values.IsEmpty(wanted) && values.IsEmpty(held):
		return Respelt, []mend.Equivalence{mend.Empty}
	case values.IsBlank(wanted):
		return ServerAdds, nil
	case values.IsBlank(held) || held.RawEquals(cty.Zero):
		return NotReturned, nil
	case wanted.Type().Equals(held.Type()) && (held.Type() == cty.Number || held.Type() == cty.Bool):
		return OtherValue, nil
	}
	if equivalences := mend.EquivalencesBetween(wanted, held); len(equivalences) > 0 {
		return Respelt, equivalences
	}
	if values.SameKind(wanted, held) && values.HasKeys(wanted) &&
		strings.EqualFold(wanted.GoString(), held.GoString()) {
		return Respelt, nil // the keys are in another case
	}
	if inner := c.InDocument(); len(inner) > 0 {
		return compareDocuments(c, inner), nil
	}
	if text := values.Text(wanted); text != "" && strings.Trim(text, "/") == strings.Trim(values.Text(held), "/") {
		return Respelt, nil
	}
	return OtherValue, nil
}

func keyIsAbsent(c Change, before, after cty.Value) bool {
	if len(c.Path) == 0 || !c.Before.IsNull() && !c.After.IsNull() {
		return false
	}
	return values.At(before, c.Path[:len(c.Path)-1]).Type().IsMapType() &&
		values.At(after, c.Path[:len(c.Path)-1]).Type().IsMapType()
}

func isSet(v cty.Value) bool { return !values.Opaque(v) }

func isUnsetArgument(o *timeline.Object, c Change) bool {
	configured, found := values.Follow(o.Plan.Config, c.Path)
	return found && configured.IsNull()
}

func isStrict(equivalences []mend.Equivalence) bool {
	return len(equivalences) > 0 && !slices.ContainsFunc(equivalences, func(e mend.Equivalence) bool {
		return !e.IsStrict()
	})
}

// freeText matches the names of attributes in which servers may keep any text byte for byte.
var freeText = regexp.MustCompile(`(^|_)(data|metadata|content|text|script|input|tags|labels|` +
	`annotations|variables|triggers|keepers|description|comment|name|password|secret|` +
	`values?|body|string|payload|args|arguments|command|env|environment)(_all|_replace)?$`)

// isKeptAsWritten reports whether a change of spelling may be an edit that matters, because nothing parses the text.
func isKeptAsWritten(o *timeline.Object, c Change, equivalences []mend.Equivalence) bool {
	fields := fieldsOn(o.Schema, c.Path)
	if len(fields) == 0 {
		return true
	}
	field := fields[len(fields)-1]
	// Under keys of the user's choice, servers mostly parse nothing but amounts, as in limits and quotas.
	isInMap := field.Type.IsMapType() && !slices.Contains(equivalences, mend.Quantity)
	return isInMap || freeText.MatchString(field.Name)
}

// isRewriteOf reports whether one text holds the other, as a full identifier holds a name.
func isRewriteOf(c Change) bool {
	const shortest = 4
	a, b := strings.ToLower(values.Text(c.Before)), strings.ToLower(values.Text(c.After))
	isDelimited := func(whole, part string) bool {
		return len(part) >= shortest && (strings.Contains(whole, "/"+part) || strings.Contains(whole, ":"+part))
	}
	return isDelimited(a, b) || isDelimited(b, a)
}

func distinct[T ~string](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
