package checker

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/schema"
)

// A suspect is a scenario that has broken a rule.
type suspect struct {
	resource  *schema.Resource
	scenario  scenario.Scenario
	outcome   engine.Outcome
	violation engine.Violation
	// slots lists the attributes at fault, with those of merged suspects.
	slots []string
	// misses counts the replays that did not fail, out of replays.
	misses, replays int
	// shrunk is set if shrinking came to its end, so that all that is left is needed.
	shrunk bool
	// upheld is set once a breach of the history rule has passed a patient replay.
	upheld bool
}

func newSuspect(resource *schema.Resource, s scenario.Scenario, outcome engine.Outcome, violation engine.Violation) *suspect {
	s.Steps = s.Steps[:outcome.Events[violation.Event].Step+1]
	s.History = violation.Rule == contract.History
	s.Import = outcome.Events[violation.Event].Command == engine.Import
	found := &suspect{resource: resource, scenario: s, outcome: outcome, violation: violation}
	for _, mismatch := range violation.Mismatches {
		found.addSlots(scenario.PathFromCty(mismatch.Path).Slot(resource.Object))
	}
	return found
}

func (s *suspect) addSlots(slots ...string) {
	for _, slot := range slots {
		if !slices.Contains(s.slots, slot) {
			s.slots = append(s.slots, slot)
		}
	}
}

func (s *suspect) sameRule(other *suspect) bool {
	a, b := s.violation, other.violation
	return s.resource == other.resource && a.Rule == b.Rule && a.Severity == b.Severity && a.Tolerated == b.Tolerated
}

func (s *suspect) overlaps(other *suspect) bool {
	return slices.ContainsFunc(s.slots, func(slot string) bool { return slices.Contains(other.slots, slot) })
}

// sameFailure is the strict likeness, which the search and shrinking go by: the
// same rule broken in the same way, at some attribute in common.
func (s *suspect) sameFailure(other *suspect) bool {
	return s.sameRule(other) && s.violation.Kind == other.violation.Kind && (len(s.slots)+len(other.slots) == 0 || s.overlaps(other))
}

// sameCause is the loose likeness between shrunk suspects. With the same needs,
// they are taken for one cause if they spoil an attribute in common, or go wrong in
// the same way at different ones, both on create or both on update.
func (s *suspect) sameCause(other *suspect) bool {
	if !s.sameRule(other) {
		return false
	}
	if s.violation.Rule == contract.Crash || s.violation.Rule == contract.Hang {
		return s.violation.Kind == other.violation.Kind
	}
	if s.violation.Rule == contract.History {
		// Each stale value has a cause of its own, and all that stay when removed have one.
		return s.violation.Kind == other.violation.Kind && (s.overlaps(other) || len(s.slots) == 0 || s.violation.Kind == string(contract.Removed))
	}
	if s.needs() != other.needs() && s.shrunk && other.shrunk {
		return false
	}
	if s.violation.Kind == engine.KindGone && other.violation.Kind == engine.KindGone && !s.needs().hugeNumber {
		return len(s.arguments())+len(other.arguments()) == 0 || slices.ContainsFunc(s.arguments(), func(name string) bool { return slices.Contains(other.arguments(), name) })
	}
	return s.overlaps(other) || s.violation.Kind == other.violation.Kind && (len(s.scenario.Steps) > 1) == (len(other.scenario.Steps) > 1)
}

// needs holds the unusual conditions in a scenario. If shrinking leaves one in,
// it is part of the cause.
type needs struct{ unknown, hugeNumber, jump, upgrade bool }

func (s *suspect) needs() needs {
	const digits = 7
	huge := func(v scenario.Value) bool {
		whole, _, _ := strings.Cut(v.Text, ".")
		return v.Kind == scenario.Number && len(whole) >= digits
	}
	return needs{s.scenario.HasUnknowns(), slices.ContainsFunc(s.scenario.Steps, func(step scenario.Step) bool { return len(step.Config.Where(huge)) > 0 }),
		s.scenario.HasJumps(), s.scenario.Upgrade}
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
		return s.violation.Kind == engine.KindGone && s.needs() == needs{} && lacksSome(s, other) && lacksSome(other, s)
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
	return cmp.Or(rank(a.misses > 0)-rank(b.misses > 0), rank(a.violation.Invisible)-rank(b.violation.Invisible), a.scenario.Size()-b.scenario.Size())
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
		if i := slices.IndexFunc(causes, s.sameCause); i >= 0 {
			causes[i].addSlots(s.slots...)
		} else {
			causes = append(causes, s)
		}
	}
	return causes
}
