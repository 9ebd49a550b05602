// Package diagnose says what went wrong in the lives of objects, and why. It is pure: it reads
// timelines, and makes no call. `run`, `why` and the checker all take their causes from its table.
package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
)

// A Diagnosis is one cause, with all objects of one type that have it at the same attributes.
// It holds values. Object.MayShow says which of them a report may show.
type Diagnosis struct {
	Cause Cause
	Rule  contract.Rule
	// Objects are those at fault. There is at least one, and Changes are those of the first.
	Objects []*timeline.Object
	// Changes is empty if the fault is not at any one attribute.
	Changes []Change
	// Parts holds the diagnoses that were joined into this one. Each has one object, with its own Changes and Edits.
	Parts []Diagnosis
	// CausedBy holds the addresses of the other resources or data sources that cause it, and
	// Follows those of the resources that change or fail only because of it.
	CausedBy, Follows []string
	// Followers are those of Follows that are in a plan. Rivals are the other resources of a conflict,
	// and Sources the data sources of a deferred read.
	Followers, Rivals, Sources []*timeline.Object

	// Block declares the first object. It is nil if the configuration is not at hand.
	Block *tracer.Block
	// Origin is where a changing or unknown input starts, or nil.
	Origin *tracer.Origin
	// Dependency is the depends_on that defers a data source, or nil. WaitsFor names a change that it waits for.
	Dependency *tracer.Dependency
	WaitsFor   string
	// Place is that of the dynamic block that was unknown.
	Place hcl.Range

	// Certain is false where a pending edit, or a server that is merely slow, would look the same.
	Certain bool
	// MayBeEdit is set if nothing tells it from an edit that has not been applied yet.
	MayBeEdit bool
	// Outlived is set if the changes were still there after an apply of the same arguments.
	Outlived bool
	// Refreshed is set if the refresh has changed the value, or has not found the object.
	Refreshed bool
	// Tolerated is set if the CLI lets it pass, so that it harms only what refers to the value.
	Tolerated bool
	// Harmless is set for a tolerated fault from which nothing was seen to follow. It is only in the report.
	Harmless  bool
	Aftermath Aftermath

	// Equivalences says how the values of a Respelt mean the same.
	Equivalences []mend.Equivalence
	// Edits cure it with no wrapper. They are for all of Objects.
	Edits []Edit
	// Route is set if a route for the type is a better cure than Mends, if there are any.
	Route bool
	Mends []mend.Mend
}

// Object returns the first of the objects at fault.
func (d Diagnosis) Object() *timeline.Object { return d.Objects[0] }

// Addresses lists the objects at fault, as far as their addresses are known.
func (d Diagnosis) Addresses() []string {
	addresses := []string{}
	for _, o := range d.Objects {
		if address := o.Address(); address != "" {
			addresses = append(addresses, address)
		}
	}
	if len(addresses) == 0 && d.Block != nil && len(d.Objects) == 1 && !d.Block.HasInstances() {
		return []string{d.Block.Address}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// Count is the number of the plan's changes that it explains.
func (d Diagnosis) Count() int { return len(d.Changed()) }

// Changed lists the objects that a plan changes because of it.
func (d Diagnosis) Changed() []*timeline.Object {
	if d.IsWarning() {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(d.Objects, d.Sources, d.Followers), func(o *timeline.Object) bool {
		return o.Listing == nil || o.Next != nil || !isListed(o) || d.Rule != contract.Converge && !d.Tolerated
	})
}

// Replacements counts those of the changed objects that are replaced.
func (d Diagnosis) Replacements() (count int) {
	for _, o := range d.Changed() {
		if o.Action() == contract.Replace {
			count++
		}
	}
	return count
}

// IsWarning reports whether it warns of a fault that is not itself a change of the plan.
func (d Diagnosis) IsWarning() bool { return d.Cause.Kind == KindKnownFault }

// IsNoise reports whether it certainly makes changes that nobody has asked for, and that an apply does not end.
func (d Diagnosis) IsNoise() bool {
	switch d.Cause.Kind {
	case KindIntended, KindDrift, KindDue, KindKnownFault, KindUntraced:
		return false
	case KindDeferredRead:
		// A data source's own depends_on is mostly meant to make it wait. A module's is not.
		return d.Certain && d.Dependency.IsModules
	default:
		return d.Certain
	}
}

// An Aftermath is what a failed create has left behind.
type Aftermath int

// The aftermaths.
const (
	NothingLeft Aftermath = iota
	// Tainted is an object that the CLI will replace only because of the fault.
	Tainted
	// NotInState is an object that may exist although the CLI has not recorded it.
	NotInState
)
