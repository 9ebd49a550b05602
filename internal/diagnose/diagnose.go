package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
)

// Input is all that is known of one root module.
type Input struct {
	// OpenTofu is set if that is the CLI, which treats a few faults otherwise than Terraform.
	OpenTofu bool
	// Watched holds the objects of the user's own command, as far as it got.
	Watched []*timeline.Object
	// WatchedReads holds the data sources that waited for that command, if it applied a saved plan.
	WatchedReads []*timeline.Object
	// Planned holds the objects of a plan whose every change is to be explained: the one
	// that `why` is about, or the next plan of `run --verify`. Each has a Listing.
	Planned []*timeline.Object
	// Deferred holds that plan's actions and the data sources that wait for the apply.
	// Outputs holds its outputs that change.
	Deferred, Outputs []*timeline.Object
	// AfterApply is set if the plan was made right after an apply, so that nothing in it is an edit.
	AfterApply bool
	// Outlived reports whether an earlier apply was given a top-level argument as it is now, and left it
	// otherwise. It may be nil.
	Outlived func(o *timeline.Object, argument string) bool
	// Now is when the plan was made.
	Now time.Time
	// Config reads the configuration, and is called only if there is something to explain.
	// It may be nil, or return nil.
	Config func() *tracer.Config
	// PreferRoute reports whether a route is the cure for a type, given whether a mend is known. It may be nil.
	PreferRoute func(o *timeline.Object, hasMend bool) bool
}

func (in Input) readConfig() *tracer.Config {
	if in.Config == nil {
		return nil
	}
	return in.Config()
}

// SetPlan takes a plan whose changes are to be explained, with its objects.
func (in *Input) SetPlan(plan *planjson.Plan, objects []*timeline.Object) {
	in.Planned, in.Deferred, in.Outputs = objects, plan.Deferred(), plan.ChangedOutputs()
	if made, err := time.Parse(time.RFC3339, plan.Timestamp); err == nil {
		in.Now = made
	}
}

// All returns the diagnoses, the worst first, in an order that does not depend on timing.
// Among them are the changes that the user has asked for, with the kind KindIntended.
func All(in Input) []Diagnosis {
	found := ofWatched(in)
	if len(in.Planned)+len(in.Deferred)+len(in.Outputs) > 0 {
		r := readPlan(in, found)
		for i := range r.found {
			r.found[i].noteOutlived(in)
			r.found[i].Edits = editsFor(r.found[i], r.graph)
		}
		for i, d := range found {
			if d.Tolerated && d.Object().Next != nil {
				found[i].Follows = nil // the next plan shows what does follow
			}
		}
		found = r.spread(merge(append(found, r.found...)))
	} else {
		found = merge(found)
	}
	for i := range found {
		found[i].finish(in)
	}
	return sortedBy(found, func(d Diagnosis) int { return d.rank()<<24 - d.Count() })
}

// sortedBy is a stable sort that works out each key once.
func sortedBy[K cmp.Ordered](found []Diagnosis, keyOf func(Diagnosis) K) (sorted []Diagnosis) {
	keys, order := make([]K, len(found)), make([]int, len(found))
	for i, d := range found {
		keys[i], order[i] = keyOf(d), i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j) })
	for _, i := range order {
		sorted = append(sorted, found[i])
	}
	return sorted
}

// ofWatched explains what the calls of the user's own command show.
func ofWatched(in Input) (found []Diagnosis) {
	var g *graph
	graphOf := func() *graph {
		if g == nil {
			g = newGraph(in.readConfig(), slices.Concat(in.Watched, in.WatchedReads))
		}
		return g
	}
	for _, o := range in.Watched {
		own := ofCalls(o, in.OpenTofu, graphOf)
		// A real next plan says better than the wire what is left to do.
		if in.Planned == nil {
			own = append(own, provedByWire(o)...)
		}
		found = append(append(found, own...), knownFaultsOf(o, in.readConfig)...)
	}
	if len(found) == 0 {
		return nil
	}
	found = followStaleValues(found, graphOf())
	for i, d := range found {
		if found[i].Block = g.blocks[d.Object()]; d.Object().Next != nil {
			found[i].Block = g.config.Block(d.Object().Address())
		}
		found[i].Edits = editsFor(d, g)
	}
	return found
}

// finish adds what is worked out once for all the objects of a diagnosis.
func (d *Diagnosis) finish(in Input) {
	for _, o := range d.Followers {
		if o.Type != planjson.OutputType {
			d.Follows = append(d.Follows, o.Address())
		}
	}
	d.Follows, d.CausedBy, d.Edits = distinct(d.Follows), distinct(d.CausedBy), agreeing(d.Edits)
	if d.Cause == TwoOwners && len(d.Objects) == 2 {
		d.CausedBy = slices.DeleteFunc(d.CausedBy, func(address string) bool { return address == d.Object().Address() })
	}
	d.Harmless = d.Harmless && len(d.Followers) == 0
	o := d.Object()
	if !slices.Contains(mendableKinds, d.Cause.Kind) || o.GuessedSchema || o.Provider.Address == planjson.BuiltIn {
		return
	}
	if d.Rule == contract.Converge && d.Mends == nil && o.Apply == nil && !d.IsWarning() &&
		(!d.MayBeEdit || d.Cause == Respelt) {
		d.Mends = mendsFor(*d)
	}
	if d.Mends = withoutSecretKeys(*d); in.PreferRoute != nil && !d.MayBeEdit && d.Cause != Vanished {
		d.Route = in.PreferRoute(o, len(d.Mends) > 0)
	}
	if d.IsWarning() && d.Rule == contract.ApplyResult && !d.Route {
		d.Cause.Remedy = strings.TrimSpace(d.Cause.Remedy + " " + adoptInstead)
	}
}

// adoptInstead is the cure of a known error under a version of the provider whose schema allows no route.
const adoptInstead = "This version of the provider allows no route. Switch the resource to asplanned's corrected " +
	"version with `terraform-provider-asplanned install` and `asplanned adopt --write`, and run init again."

var mendableKinds = []Kind{
	KindRespelt, KindServerAdds, KindNotReturned, KindOtherValue, KindMissing, KindStaleComputed,
	KindUnknownMisread, KindUnstablePlan, KindInvalidReply, KindCrash, KindKnownFault,
}

// merge joins the diagnoses that differ only in their objects, and those that start at one place.
func merge(found []Diagnosis) []Diagnosis {
	var merged []Diagnosis
	positions := map[string]int{}
	for _, d := range sortedBy(found, func(d Diagnosis) string { return d.Object().Address() }) {
		key, o := d.mergeKey(), d.Object()
		i, seen := positions[key]
		if !seen {
			d.Parts = []Diagnosis{d}
			positions[key], merged = len(merged), append(merged, d)
			continue
		}
		same := &merged[i]
		same.Parts = append(same.Parts, d)
		switch last := same.Objects[len(same.Objects)-1]; {
		case last != o:
			same.Objects = append(same.Objects, o)
		case len(same.Objects) == 1:
			same.Changes = slices.Concat(same.Changes, d.Changes)
		}
		same.Follows, same.Followers = append(same.Follows, d.Follows...), append(same.Followers, d.Followers...)
		same.CausedBy, same.Rivals = append(same.CausedBy, d.CausedBy...), append(same.Rivals, d.Rivals...)
		same.Edits, same.Certain = append(same.Edits, d.Edits...), same.Certain || d.Certain
	}
	return sortedBy(merged, Diagnosis.mergeKey)
}

func (d Diagnosis) mergeKey() string {
	o := d.Object()
	switch {
	case d.Cause.Kind == KindIntended:
		return d.Cause.Title
	case d.Cause == NewEveryTime && d.Origin.Range.Filename != "":
		return d.Cause.Title + d.Origin.Range.String()
	case d.Dependency != nil:
		return d.Cause.Title + d.Dependency.Holder
	case d.Cause.Kind == KindDeferredRead:
		return d.Cause.Title + planjson.BlockAddress(o.Address())
	case d.Cause == TwoOwners && len(d.Rivals) == 1 && d.Rivals[0].Type == o.Type:
		// Each of the two finds the other.
		return fmt.Sprint(d.Cause.Title, distinct([]string{o.Address(), d.Rivals[0].Address()}))
	case d.Cause.Kind == KindConflict && d.Block != nil:
		return fmt.Sprint(d.Cause.Title, d.Block.Address, d.Certain, d.argument())
	}
	var paths []string
	for _, change := range d.Changes {
		paths = append(paths, PublicPath(o, change.Path))
	}
	return fmt.Sprint(o.Provider, o.Type, d.Rule, slices.Compact(paths), d.Cause.Title, d.Equivalences, o.Action(),
		d.Certain, d.MayBeEdit, d.Refreshed, d.Harmless, d.Aftermath, strings.Join(d.CausedBy, " "),
		mend.Format(d.Mends))
}

func (d Diagnosis) argument() string {
	if len(d.Changes) == 0 {
		return ""
	}
	return d.Changes[0].argument()
}

// rank puts a failed apply first, then replacements, and last what the user has asked for.
func (d Diagnosis) rank() int {
	return slices.Index([]bool{
		d.Rule != contract.Converge && !d.Tolerated,
		d.Replacements() > 0 && d.Cause.Kind != KindIntended && !d.MayBeEdit,
		d.Replacements() > 0,
		d.Certain && d.Cause.Kind != KindIntended,
		!d.MayBeEdit && d.Cause.Kind != KindIntended,
		d.MayBeEdit,
		true,
	}, true)
}
