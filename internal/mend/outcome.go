package mend

import "slices"

// An Outcome tells what the mends did with a call.
type Outcome struct {
	// Acted lists each mend that changed it, once.
	Acted []*Mend
	// Aside lists those that would have, and why they did not.
	Aside []Aside
}

// An Aside is a mend that stood aside.
type Aside struct {
	Mend   *Mend
	Reason Reason
}

// A Reason says what a mend would have done if it had not stood aside.
type Reason string

// The reasons.
const (
	WouldChange     Reason = "it would have turned a plan with no change into a change"
	WouldReplace    Reason = "it would have turned an update into a replacement"
	WouldNotReplace Reason = "it would have kept an object that the provider wants to replace"
	WouldBeInvalid  Reason = "it would have made a plan that Terraform refuses"
	WouldHideDrift  Reason = "the refresh changed the object, which the planned update may be there to put right"
	HasMovedOn      Reason = "another value is planned now. Remove the mend, or it will hide an edit back to the " +
		"old value"
	CouldNotRead Reason = "the object could not be read after its apply"
	WouldLoseID  Reason = "the provider left the id unknown too, so the object may not be found again"
)

func (o *Outcome) credit(mends ...*Mend) {
	for _, m := range mends {
		if !slices.Contains(o.Acted, m) {
			o.Acted = append(o.Acted, m)
		}
	}
}

// creditNeeded credits the fewest of the mends for which something still holds.
func (o *Outcome) creditNeeded(mends []*Mend, holds func([]*Mend) bool) {
	for i := len(mends) - 1; i >= 0 && len(mends) > 1; i-- {
		if fewer := slices.Delete(slices.Clone(mends), i, i+1); holds(fewer) {
			mends = fewer
		}
	}
	o.credit(mends...)
}

// Add merges another outcome into this one.
func (o *Outcome) Add(other Outcome) {
	o.credit(other.Acted...)
	o.Aside = append(o.Aside, other.Aside...)
}

// stoodAside returns an outcome in which each mend that acted here has stood aside instead.
func (o *Outcome) stoodAside(reason Reason) Outcome {
	var aside Outcome
	for _, m := range o.Acted {
		aside.Aside = append(aside.Aside, Aside{m, reason})
	}
	return aside
}
