package checker

import (
	"cmp"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/schema"
)

// A suspect is a scenario that has broken a rule.
type suspect struct {
	resource  *schema.Resource
	scenario  scenario.Scenario
	outcome   trace.Outcome
	violation trace.Violation
	// slots lists the attributes at fault.
	slots []string
	// kin holds the other suspects of its cause, if it is the plainest.
	kin []*suspect
	// misses counts the replays that did not fail, out of replays.
	misses, replays int
	// stripped is set if it is known to need each unusual condition that it has, and
	// shrunk once it has had its turn at being shrunk.
	stripped, shrunk bool
	// upheld is set once a breach of the history rule has passed a patient replay.
	upheld bool
}

func newSuspect(resource *schema.Resource, s scenario.Scenario, outcome trace.Outcome, violation trace.Violation) *suspect {
	s.Steps = s.Steps[:outcome.Events[violation.Event].Step+1]
	s.History = violation.Rule == contract.History
	s.Import = outcome.Events[violation.Event].Command == trace.Import
	found := &suspect{resource: resource, scenario: s, outcome: outcome, violation: violation}
	for _, mismatch := range violation.Mismatches {
		if slot := scenario.PathFromCty(mismatch.Path).SchemaPath(resource.Object); !slices.Contains(found.slots, slot) {
			found.slots = append(found.slots, slot)
		}
	}
	return found
}

// allSlots lists in order the attributes at fault in the suspect and its kin.
func (s *suspect) allSlots() []string {
	slots := slices.Clone(s.slots)
	for _, other := range s.kin {
		slots = append(slots, other.slots...)
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

func (s *suspect) isGone() bool {
	return s.violation.Rule == contract.Converge && s.violation.Kind == contract.ObjectGone
}

func (s *suspect) sameKind(other *suspect) bool {
	a, b := s.violation, other.violation
	return a.Kind == b.Kind && a.Site == b.Site && a.GuessedImportID == b.GuessedImportID
}

func (s *suspect) sameRule(other *suspect) bool {
	a, b := s.violation, other.violation
	return s.resource == other.resource && a.Rule == b.Rule && a.Severity == b.Severity && a.Tolerated == b.Tolerated
}

func shareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// sameFailure is the strict likeness, which the search and shrinking go by: the
// same rule broken in the same way, at some attribute in common.
func (s *suspect) sameFailure(other *suspect) bool {
	return s.sameRule(other) && s.sameKind(other) && (len(s.slots)+len(other.slots) == 0 || shareAny(s.slots, other.slots))
}

// sameCause is the loose likeness between a stripped suspect and the plainest of a
// cause. With the same needs, they are taken for one cause if they spoil an attribute
// in common, or go wrong in the same way at different ones, both on create or both
// on update.
func (s *suspect) sameCause(other *suspect) bool {
	if !s.sameRule(other) {
		return false
	}
	sameKind, overlap := s.sameKind(other), shareAny(s.slots, other.allSlots())
	switch rule := s.violation.Rule; {
	case rule == contract.Crash || rule == contract.Hang:
		return sameKind
	case rule == contract.History:
		// Each stale value has a cause of its own, and all that stay when removed have one.
		return sameKind && (overlap || len(s.slots) == 0 || s.violation.Kind == history.RemovedArgumentStays)
	case rule == contract.PlanValid && sameKind && overlap:
		// The kind tells whether that value was unknown. Any other only brings the plan about.
		return true
	case s.isGone() && other.isGone() && s.isOverdue() && other.isOverdue():
		return true
	case s.needsMoreThan(other) || other.needsMoreThan(s):
		return false
	case s.isGone() && other.isGone() && s.needs()&needsHugeNumber == 0:
		return len(s.arguments())+len(other.arguments()) == 0 || shareAny(s.arguments(), other.arguments())
	default:
		return overlap || sameKind && (len(s.scenario.Steps) > 1) == (len(other.scenario.Steps) > 1)
	}
}

// needs is a set of the unusual conditions in a scenario. If stripping leaves one
// in, it is part of the cause.
type needs int

const (
	needsUnknown needs = 1 << iota
	needsHugeNumber
	needsJump
	needsUpgrade
)

func (s *suspect) needs() (all needs) {
	add := func(need needs, present bool) {
		if present {
			all |= need
		}
	}
	add(needsUnknown, s.scenario.HasUnknowns())
	add(needsUpgrade, s.scenario.Upgrade)
	for i, step := range s.scenario.Steps {
		add(needsHugeNumber, len(step.Config.Where(generate.IsHuge)) > 0)
		// A jump before anything exists only makes the configured times earlier.
		add(needsJump, step.JumpBeforeApply > 0 || i > 0 && step.JumpBeforePlan > 0)
	}
	return all
}

func (s *suspect) needsMoreThan(other *suspect) bool {
	return s.stripped && s.needs()&^other.needs() != 0
}

// isOverdue reports whether the last step holds a time that the provider's clock
// has passed. Whichever argument that is, the cause is the same.
func (s *suspect) isOverdue() bool {
	now := time.Now().Add(s.outcome.Events[s.violation.Event].Clock)
	return len(s.scenario.Steps[len(s.scenario.Steps)-1].Config.Where(func(v scenario.Value) bool {
		moment, err := time.Parse(time.RFC3339, v.Text)
		return err == nil && moment.Before(now)
	})) > 0
}

// arguments stands in for the attributes at fault where the whole object is.
func (s *suspect) arguments() []string {
	return s.scenario.Steps[len(s.scenario.Steps)-1].Config.Keys()
}

// mayDifferFrom reports whether two witnesses of one failure could yet shrink to
// different causes, so that both are worth keeping.
func (s *suspect) mayDifferFrom(other *suspect) bool {
	lacksSome := func(a, b *suspect) bool {
		return slices.ContainsFunc(b.arguments(), func(name string) bool { return !slices.Contains(a.arguments(), name) })
	}
	switch {
	case s.violation.Rule == contract.Crash || s.violation.Rule == contract.Hang:
		return false
	case s.needs() != other.needs():
		return true
	default:
		return s.isGone() && s.needs() == 0 && lacksSome(s, other) && lacksSome(other, s)
	}
}

// plainer orders suspects by how good a witness each is.
func plainer(a, b *suspect) int {
	rank := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a.misses > 0)-rank(b.misses > 0), rank(a.violation.InvisibleToCLI)-rank(b.violation.InvisibleToCLI),
		rank(a.scenario.HasJumps())-rank(b.scenario.HasJumps()), a.scenario.Size()-b.scenario.Size())
}

// note keeps the plainest witness of each failure, and only so many failures of
// one rule that memory and the time for shrinking stay bounded.
func note(suspects []*suspect, found *suspect) []*suspect {
	const mostOfARule = 12
	count := 0
	for i, known := range suspects {
		if known.sameFailure(found) && !known.mayDifferFrom(found) {
			if plainer(found, known) < 0 {
				suspects[i] = found
			}
			return suspects
		}
		if known.sameRule(found) {
			count++
		}
	}
	if count == mostOfARule {
		return suspects
	}
	return append(suspects, found)
}

// merge returns the plainest suspect of each cause.
func merge(suspects []*suspect) []*suspect {
	var causes []*suspect
	for _, s := range slices.SortedStableFunc(slices.Values(suspects), plainer) {
		s.kin = nil
		if i := slices.IndexFunc(causes, s.sameCause); i >= 0 {
			causes[i].kin = append(causes[i].kin, s)
		} else {
			causes = append(causes, s)
		}
	}
	return causes
}
