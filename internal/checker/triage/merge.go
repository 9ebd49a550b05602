package triage

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
)

// sameCause is the loose comparison that merges a stripped failure into the simplest
// one of a cause. In general, two that need the same conditions are merged if they
// are at the same place. Two without any are merged if they fail in the same way, both on
// create or both on update.
func (f *Failure) sameCause(other *Failure) bool {
	if !f.sameRule(other) || !f.samePlace(other) {
		return false
	}
	sameKind, overlap := f.sameKind(other), len(f.attributes) > 0
	switch rule := f.violation.Rule; {
	case rule == contract.Crash || rule == contract.Hang || rule == contract.History:
		return sameKind
	case rule == contract.PlanValid && sameKind && overlap:
		// The kind says whether that value was unknown. Other unknowns only trigger the plan, and are not the cause.
		return true
	case f.isGone() && other.isGone() && f.isOverdue() && other.isOverdue():
		return true
	case f.needsMoreThan(other) || other.needsMoreThan(f):
		return false
	case f.isGone() && other.isGone() && f.conditions()&hasHugeNumber == 0:
		return len(f.arguments())+len(other.arguments()) == 0 || shareAny(f.arguments(), other.arguments())
	default:
		return overlap || sameKind && (len(f.scenario.Steps) > 1) == (len(other.scenario.Steps) > 1)
	}
}

// isOverdue reports whether the last step holds a time that the provider's clock
// has passed. Whichever argument that is, the cause is the same.
func (f *Failure) isOverdue() bool {
	now := time.Now().Add(f.outcome.Events[f.violation.Event].Clock)
	return len(f.scenario.Steps[len(f.scenario.Steps)-1].Config.Where(func(v scenario.Value) bool {
		moment, err := time.Parse(time.RFC3339, v.Text)
		return err == nil && moment.Before(now)
	})) > 0
}

// merge returns the simplest failure of each cause.
func merge(failures []*Failure) []*Failure {
	var causes []*Failure
	for _, s := range slices.SortedStableFunc(slices.Values(failures), simplerFirst) {
		s.merged = nil
		if i := slices.IndexFunc(causes, s.sameCause); i >= 0 {
			causes[i].merged = append(causes[i].merged, s)
		} else {
			causes = append(causes, s)
		}
	}
	return causes
}
