package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
)

// Input is all that is known of one root module.
type Input struct {
	// OpenTofu is set if that is the CLI, which treats a few faults otherwise than Terraform.
	OpenTofu bool
	// Watched holds the objects of the user's own command, as far as it got.
	Watched []*timeline.Object
	// Planned holds the objects of a plan whose every change is to be explained: the one
	// that `why` is about, or the next plan of `run --verify`. Each has a Listing.
	Planned []*timeline.Object
	// PreferRoute reports whether a route is the cure for a type, given whether a mend is known. It may be nil.
	PreferRoute func(o *timeline.Object, hasMend bool) bool
}

// All returns the diagnoses, the worst first, in an order that does not depend on timing.
func All(in Input) []Diagnosis {
	var found []Diagnosis
	explained := map[*timeline.Object]bool{}
	for _, o := range in.Planned {
		if inPlan := ofChange(o); len(inPlan) > 0 {
			found = append(found, inPlan...)
			explained[o.Previous] = true
		}
	}
	for _, o := range in.Watched {
		found = append(found, ofCalls(o, in.OpenTofu)...)
		// A real next plan says better than the wire what is left to do.
		if in.Planned == nil && !explained[o] {
			found = append(found, provedByWire(o)...)
		}
	}
	found = followStaleValues(found)
	for i := range found {
		d := &found[i]
		if in.PreferRoute != nil && d.Cause.Kind != KindOtherSettings && d.Cause.Kind != KindChangingInput {
			d.Route = in.PreferRoute(d.Object(), len(d.Mends) > 0)
		}
	}
	return merge(found)
}

// merge joins the diagnoses that differ only in their objects.
func merge(found []Diagnosis) []Diagnosis {
	slices.SortStableFunc(found, func(a, b Diagnosis) int { return cmp.Compare(a.Object().Address(), b.Object().Address()) })
	merged := map[string]*Diagnosis{}
	for _, d := range found {
		o := d.Object()
		var paths []string
		for _, change := range d.Changes {
			paths = append(paths, PublicPath(o, change.Path))
		}
		isMinor := d.Tolerated || d.Rule == contract.Converge && o.Action() != contract.Replace
		key := fmt.Sprint(isMinor, o.Provider, o.Type, d.Rule, slices.Compact(paths), d.Cause.Title, d.Equivalences,
			d.Certain, d.Harmless, d.Aftermath, d.CausedBy, mend.Format(d.Mends))
		if same := merged[key]; same != nil {
			same.Objects, same.Follows = append(same.Objects, o), append(same.Follows, d.Follows...)
		} else {
			merged[key] = &d
		}
	}
	var sorted []Diagnosis
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		sorted = append(sorted, *merged[key])
	}
	return sorted
}
