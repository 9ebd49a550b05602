package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// WholeObject stands for an argument where an object is gone.
const WholeObject = ""

// Arguments names the top-level attributes and blocks of the changes.
func (d Diagnosis) Arguments() []string {
	if d.Cause == ExpiredAtCreate {
		return []string{WholeObject}
	}
	return argumentsOf(d.Changes)
}

func argumentsOf(changes []Change) (names []string) {
	for _, c := range changes {
		if len(c.Path) > 0 {
			names = append(names, c.argument())
		}
	}
	return distinct(names)
}

// ArgumentsNotKept names the top-level attributes and blocks in which
// an apply has returned an argument otherwise than it was planned.
func ArgumentsNotKept(call contract.ApplyCall) []string {
	if call.Failed || values.Opaque(call.Planned) || values.Opaque(call.Result) {
		return nil
	}
	return argumentsOf(slices.DeleteFunc(diff(call.Planned, call.Result), func(c Change) bool {
		isFilledIn := call.Legacy && values.IsBlank(c.Before) && values.IsEmpty(c.After)
		return !c.Before.IsKnown() || isFilledIn ||
			isComputed(call.Schema, call.Config, c.Path) && !mirrorsArgument(call.Schema, call.Config, c)
	}))
}

// noteOutlived settles the doubt about an edit, if an earlier apply was given the same arguments.
func (d *Diagnosis) noteOutlived(in Input) {
	arguments, o := d.Arguments(), d.Object()
	isNew := func(argument string) bool { return in.Outlived == nil || !in.Outlived(o, argument) }
	d.Outlived = in.AfterApply || len(arguments) > 0 && !slices.ContainsFunc(arguments, isNew)
	if d.Outlived && !in.AfterApply && (d.MayBeEdit || d.Cause == AlwaysUnknown || d.Cause == ExpiredAtCreate) {
		d.Certain, d.MayBeEdit = true, false
	}
}

// IsNoEdit reports whether the planned changes of one object hold no edit of meaning that is yet to be applied.
//
// That the refresh has brought a change about does not prove this: the legacy SDK stores an edit also if its
// update fails, and the next refresh then takes it out again. It counts only where another resource explains it.
func (d Diagnosis) IsNoEdit() bool {
	o := d.Object()
	if d.Outlived || d.IsSpellingOnly() || d.Cause.Kind == KindMissing {
		return true
	}
	return o.Plan != nil && !slices.ContainsFunc(d.Changes, func(c Change) bool {
		isProviders := !c.After.IsKnown() && values.At(o.Plan.Config, c.Path).IsNull()
		isRivals := d.Cause.Kind == KindConflict && d.Certain && d.Refreshed && o.Read != nil &&
			!differAt(o, c, o.Read.Prior, o.Plan.Planned)
		return !isProviders && !isRivals
	})
}

// MayKeepHeld reports whether it would be a cure to keep what an object of a plan holds, if that is right.
func (d Diagnosis) MayKeepHeld() bool {
	if o := d.Object(); d.Rule != contract.Converge || o.Listing == nil || o.Plan == nil || len(d.Changes) == 0 {
		return false
	}
	switch d.Cause.Kind {
	case KindRespelt, KindServerAdds, KindNotReturned, KindOtherValue, KindUnstablePlan:
		return d.Cause != NotYetVisible && d.Cause != DueAtCreate
	case KindDrift:
		return d.Outlived && d.Cause == Drift
	case KindConflict:
		// Where the other resource has taken something away, the server lacks what was meant.
		return !slices.ContainsFunc(d.Changes, func(c Change) bool { return len(c.Path) == 0 || !onlyRemoves(c) })
	default:
		return false
	}
}

func onlyRemoves(c Change) bool {
	return values.IsBlank(c.After) && !c.Before.IsNull()
}

// IsSpellingOnly reports whether the values of one object's changes mean the same to any server that parses them.
func (d Diagnosis) IsSpellingOnly() bool {
	return d.Cause == Respelt && isStrict(d.Equivalences) && !slices.ContainsFunc(d.Changes, func(c Change) bool {
		return isKeptAsWritten(d.Object(), c, d.Equivalences)
	})
}

// Paths lists those of the changes.
func (d Diagnosis) Paths() (paths []cty.Path) {
	for _, c := range d.Changes {
		paths = append(paths, c.Path)
	}
	return paths
}
