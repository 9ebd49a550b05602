package triage

import (
	"cmp"
	"slices"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Failure is a scenario that has broken a rule, with one of its violations.
type Failure struct {
	typ       *target.Type
	resource  *schema.Resource
	scenario  scenario.Scenario
	outcome   trace.Outcome
	violation trace.Violation
	// attributes lists those of the mismatches.
	attributes []string
	// consequences holds the further mismatches that follow from those of the violation.
	consequences []contract.Mismatch
	// size is the scenario's, and unusual lists its attributes with a value that few users would write.
	size    int
	unusual []string
	names   Names
	// reserves holds further scenarios in which the search met the same failure, the simplest first. They take
	// its place if its replays do not bear it out.
	reserves []*Failure
	// merged holds the other failures with the same cause, if this is the simplest.
	merged []*Failure
	// passes counts the replays that did not fail, out of replays.
	passes, replays int
	// stripped is set once it is known to need each unusual condition that it has.
	stripped bool
	// shrunk is set once shrinking has been tried, and minimal if that came to its end.
	shrunk, minimal bool
	// rechecked is set once a violation of the history rule has passed recheck.
	rechecked bool
	// draft is set once its confirming has begun.
	draft *draft
}

// NewFailure cuts a scenario off after the step that broke the rule. resource is the type's schema.
func NewFailure(typ *target.Type, resource *schema.Resource, s scenario.Scenario, outcome trace.Outcome, violation trace.Violation) *Failure {
	s.Steps = s.Steps[:outcome.Events[violation.Event].Step+1]
	s.History = violation.Rule == contract.History
	s.Import = outcome.Events[violation.Event].Command == trace.Import
	found := &Failure{typ: typ, resource: resource, scenario: s, outcome: outcome, violation: violation}
	found.attributes, found.size = found.attributesOf(violation.Mismatches), s.Size()
	found.unusual = found.unusualAttributes()
	return found
}

// Rule returns the rule that was broken.
func (f *Failure) Rule() contract.Rule { return f.violation.Rule }

// Tolerated reports whether Terraform only logs the violation.
func (f *Failure) Tolerated() bool { return f.violation.Tolerated }

// isChance reports whether replays have not borne the failure out.
func (f *Failure) isChance() bool { return f.passes > 0 && (f.passes == f.replays || f.isFragile()) }

// isFragile reports whether it must show in every replay, since a random value or a target's passing error explains it.
func (f *Failure) isFragile() bool {
	return f.Rule() == contract.History || f.violation.Kind == contract.CallFailed && f.Rule() != contract.Crash
}

func (f *Failure) isGone() bool {
	return f.violation.Rule == contract.Converge && f.violation.Kind == contract.ObjectGone
}

// crashesInACreate reports whether the provider ends once a new object has been planned.
func (f *Failure) crashesInACreate() bool {
	event := f.outcome.Events[f.violation.Event]
	return f.Rule() == contract.Crash && event.Command == trace.Apply &&
		(event.Action == contract.Create || event.Action == contract.Replace)
}

func (f *Failure) sameKind(other *Failure) bool {
	a, b := f.violation, other.violation
	return a.Kind == b.Kind && a.Site == b.Site && a.GuessedImportID == b.GuessedImportID
}

func (f *Failure) sameRule(other *Failure) bool {
	a, b := f.violation, other.violation
	return f.resource == other.resource && a.Rule == b.Rule && a.Severity == b.Severity && a.Tolerated == b.Tolerated
}

func shareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// sameFailure is the strict comparison that the search and the shrinker use: the same
// rule is broken in the same way, at the same place.
func (f *Failure) sameFailure(other *Failure) bool {
	return f.sameRule(other) && f.sameKind(other) && f.samePlace(other)
}

// samePlace requires each failure to have the attribute that the other's finding leads with. A computed
// attribute that also goes wrong without that one does not follow from it, and so is a finding of its own.
func (f *Failure) samePlace(other *Failure) bool {
	if len(f.attributes) == 0 || len(other.attributes) == 0 {
		return len(f.attributes) == len(other.attributes)
	}
	if len(f.attributes)+len(other.attributes) == 2 {
		return f.attributes[0] == other.attributes[0]
	}
	if f.violation.Kind == contract.UnknownAfterApply {
		return f.hasAttributesOf(other) || other.hasAttributesOf(f)
	}
	return slices.Contains(f.attributes, other.attributeAt(other.leading().Path)) && slices.Contains(other.attributes, f.attributeAt(f.leading().Path))
}

func (f *Failure) hasAttributesOf(other *Failure) bool {
	return !slices.ContainsFunc(other.attributes, func(attribute string) bool { return !slices.Contains(f.attributes, attribute) })
}

// leftUnknown counts the attributes that apply has left unknown. Each is a fault, so a failure
// is never given up for one with fewer.
func (f *Failure) leftUnknown() int {
	return rank(f.violation.Kind == contract.UnknownAfterApply) * len(f.attributes)
}

// leading returns the mismatch that shows the fault best. There must be one.
func (f *Failure) leading() contract.Mismatch {
	return slices.MaxFunc(f.violation.Mismatches, func(a, b contract.Mismatch) int { return displayRank(a) - displayRank(b) })
}

// conditions is a set of the unusual conditions in a scenario. If stripping leaves one
// in, it is part of the cause.
type conditions int

const (
	hasUnknown conditions = 1 << iota
	hasHugeNumber
	hasJump
	hasUpgrade
	hasLifecycle
)

func (f *Failure) conditions() (all conditions) {
	add := func(condition conditions, present bool) {
		if present {
			all |= condition
		}
	}
	add(hasUnknown, f.scenario.HasUnknowns())
	add(hasUpgrade, f.scenario.Upgrade)
	add(hasLifecycle, f.scenario.HasLifecycle())
	for i, step := range f.scenario.Steps {
		add(hasHugeNumber, len(step.Config.Where(generate.IsHuge)) > 0)
		// A jump before anything exists only makes the configured times earlier.
		add(hasJump, step.JumpBeforeApply > 0 || i > 0 && step.JumpBeforePlan > 0)
	}
	return all
}

func (f *Failure) needsMoreThan(other *Failure) bool {
	return f.stripped && f.conditions()&^other.conditions() != 0
}

// arguments lists the names in the last step. They tell failures apart that have no attribute.
func (f *Failure) arguments() []string {
	return f.scenario.Steps[len(f.scenario.Steps)-1].Config.Keys()
}

// mayDifferFrom reports whether two scenarios with the same failure could yet shrink to
// different causes, so that both are worth keeping.
func (f *Failure) mayDifferFrom(other *Failure) bool {
	lacksSome := func(a, b *Failure) bool {
		return slices.ContainsFunc(b.arguments(), func(name string) bool { return !slices.Contains(a.arguments(), name) })
	}
	switch {
	case f.violation.Rule == contract.Crash || f.violation.Rule == contract.Hang:
		return false
	case f.conditions() != other.conditions():
		return true
	default:
		return f.isGone() && f.conditions() == 0 && lacksSome(f, other) && lacksSome(other, f)
	}
}

// rank sorts false before true.
func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// simplerFirst orders failures by how well each shows its fault: reliable ones first, then those that count,
// those that leave more unknown, those that a CLI can show, plausible ones, those without a clock jump, and small ones.
func simplerFirst(a, b *Failure) int {
	return cmp.Or(rank(a.passes > 0)-rank(b.passes > 0), rank(a.isMinor())-rank(b.isMinor()),
		b.leftUnknown()-a.leftUnknown(), rank(a.violation.InvisibleToCLI)-rank(b.violation.InvisibleToCLI),
		rank(shareAny(a.unusual, a.attributes))-rank(shareAny(b.unusual, b.attributes)), rank(len(a.unusual) > 0)-rank(len(b.unusual) > 0),
		rank(a.scenario.HasJumps())-rank(b.scenario.HasJumps()), a.size-b.size)
}

// Keep adds each cause of a failure to a list, or joins it to the same one
// there. It keeps few for each rule at one attribute, which bounds memory and the time
// for shrinking, but it keeps every crash.
func Keep(failures []*Failure, found *Failure) []*Failure {
	for _, part := range found.byCause() {
		failures = keepOne(failures, part)
	}
	return failures
}

func keepOne(failures []*Failure, found *Failure) []*Failure {
	const most = 12
	count := 0
	for i, known := range failures {
		if known.sameFailure(found) && !known.mayDifferFrom(found) {
			failures[i] = known.joinedBy(found)
			return failures
		}
		if known.sameRule(found) && (known.samePlace(found) || shareAny(known.attributes, found.attributes)) {
			count++
		}
	}
	if count >= most && found.Rule() != contract.Crash {
		return failures
	}
	return append(failures, found)
}

// joinedBy returns the simpler of two that are the same failure, with the other among its reserves.
func (f *Failure) joinedBy(other *Failure) *Failure {
	const mostReserves = 7
	all := append(append([]*Failure{f}, f.reserves...), other)
	f.reserves = nil
	slices.SortStableFunc(all, simplerFirst)
	all = slices.CompactFunc(all, func(a, b *Failure) bool { return simplerFirst(a, b) == 0 })
	if !f.Tolerated() {
		all[0].reserves = all[1:min(len(all), 1+mostReserves)]
	}
	return all[0]
}
