package diagnose

import (
	"regexp"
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
		if d.Cause, d.Certain = Due, true; wasJustCreated(o) {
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
func (r *reading) explainRenewal(o *timeline.Object) (Diagnosis, bool) {
	var computed []Change
	isDue := o.Action() == contract.Replace && r.hasExpired(o.Plan.Prior)
	for _, c := range differences(*o.Plan) {
		configured := values.At(o.Plan.Config, c.Path[:min(1, len(c.Path))])
		switch {
		case !values.IsBlank(configured) && isSubstantial(c) && (o.Action() != contract.Replace || overlapsAny(c.Path, o.Plan.RequiresReplace)):
			return Diagnosis{}, false // an argument changes
		case renewal.MatchString(c.argument()) && len(c.Path) == 1:
			computed = append(computed, c)
			isDue = isDue || c.Before.RawEquals(cty.True) && (!c.After.IsKnown() || o.Action() == contract.Replace) && o.Read != nil ||
				overlapsAny(c.Path, o.Plan.RequiresReplace) && c.Before.Type() == cty.Bool
		}
	}
	d := r.diagnosis(o, Due, preferring(computed, func(c Change) bool { return overlapsAny(c.Path, o.Plan.RequiresReplace) })...)
	if d.Certain = true; wasJustCreated(o) {
		d.Cause = DueAtCreate
	}
	return d, isDue && len(computed) > 0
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

// isPlanTime reports whether a text holds the very second in which the plan was made.
func isPlanTime(v cty.Value, planned time.Time) bool {
	return strings.Contains(values.Text(v), planned.UTC().Format(time.RFC3339))
}
