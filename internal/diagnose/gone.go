package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// explainGone explains an object that is in the state, and that the refresh has not found.
func (r *reading) explainGone(o *timeline.Object) Diagnosis {
	d := r.diagnosis(o, Vanished)
	d.Refreshed = true
	if r.hasExpired(o.Read.Prior) {
		// A time that is counted from a configured start is the same after the next create.
		hasFixedStart := !r.AfterApply && slices.ContainsFunc(atomsOf(o.Plan.Config).sorted(), isTime)
		if d.Cause, d.Certain = Due, r.AfterApply; wasJustCreated(o) || hasFixedStart {
			d.Cause = ExpiredAtCreate
		}
		return d
	}
	if rivalry, ok := r.findRemover(o); ok {
		return rivalry.apply(d)
	}
	switch {
	case o.Previous != nil:
		d.Cause = ObjectNotFound
	case d.Block != nil && d.Block.Lifecycle("create_before_destroy") != nil:
		d.Cause = VanishedAfterReplacement
	}
	return d
}

// renewal matches the names of the attributes by which a resource says when it is to be made anew.
var renewal = regexp.MustCompile(`rotat|renew|expir|validity_end|not_after`)

// explainRenewal explains a change that the provider plans on purpose, because the object's time is up.
func (r *reading) explainRenewal(o *timeline.Object, changes []Change) (Diagnosis, bool) {
	d := r.diagnosis(o, Due)
	for _, c := range changes {
		if !values.IsBlank(values.At(o.Plan.Config, c.Path[:min(1, len(c.Path))])) {
			if isSubstantial(c) {
				return d, false // an argument changes
			}
			continue
		}
		// A flag that says that it is time either forces the replacement, or is set and is to be cleared.
		isFlag := c.Before.Type() == cty.Bool &&
			(o.Action() == contract.Replace || c.Before.RawEquals(cty.True) && !c.After.IsNull())
		isRenewal := len(c.Path) == 1 && renewal.MatchString(c.argument())
		isProviders := isComputed(o.Schema, o.Plan.Config, c.Path) && !c.After.RawEquals(cty.False) || !c.isChange() ||
			cameWithRefresh(o, c)
		hasRunOut := o.Action() == contract.Replace && !c.After.IsKnown() && r.hasExpired(o.Plan.Prior) &&
			!slices.ContainsFunc(r.origins(o, c.Path), mayHaveChanged)
		if isRenewal && isFlag && isProviders || hasRunOut {
			d.Changes = append(d.Changes, c)
		}
	}
	wasDueWhenStored := func(c Change) bool { return c.Before.RawEquals(cty.True) && !cameWithRefresh(o, c) }
	if d.Certain = r.AfterApply; wasJustCreated(o) ||
		!r.AfterApply && slices.ContainsFunc(d.Changes, wasDueWhenStored) {
		d.Cause = DueAtCreate
	}
	return d, len(d.Changes) > 0
}

func wasJustCreated(o *timeline.Object) bool {
	return o.Previous != nil && o.Previous.Apply.Prior.IsNull()
}

// hasExpired reports whether an object holds a time for its renewal that has passed.
func (r *reading) hasExpired(object cty.Value) bool {
	if !values.IsContainer(object) || !values.HasKeys(object) {
		return false
	}
	for name, v := range object.Elements() {
		at, err := time.Parse(time.RFC3339, values.Text(v))
		isPast := strings.Contains(name.AsString(), "last") // such as the time of the last rotation
		if err == nil && at.Unix() > 0 && !at.After(r.Now) && renewal.MatchString(name.AsString()) && !isPast {
			return true
		}
	}
	return false
}

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

// isPlanTime reports whether a text holds the very second in which the plan was made.
func isPlanTime(v cty.Value, planned time.Time) bool {
	return strings.Contains(values.Text(v), planned.UTC().Format(time.RFC3339))
}
