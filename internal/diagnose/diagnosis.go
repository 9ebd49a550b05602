// Package diagnose says what went wrong in the lives of objects, and why. It is pure: it reads
// timelines, and makes no call. `run`, `why` and the checker all take their causes from its table.
package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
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
	// CausedBy holds the addresses of the other resources or data sources that cause it, and
	// Follows those of the resources that change or fail only because of it.
	CausedBy, Follows []string

	// Certain is false where a pending edit, or a server that is merely slow, would look the same.
	Certain bool
	// Tolerated is set if the CLI lets it pass, so that it harms only what refers to the value.
	Tolerated bool
	// Harmless is set for a tolerated fault from which nothing was seen to follow. It is only in the report.
	Harmless  bool
	Aftermath Aftermath

	// Equivalences says how the values of a Respelt mean the same.
	Equivalences []mend.Equivalence
	// Route is set if a route for the type is the better cure. Otherwise Mends are, if there are any.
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
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// A Change is what went wrong at one place. The rule says which two values are compared.
type Change struct {
	Path          cty.Path
	Before, After cty.Value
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
