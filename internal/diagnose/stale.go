package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// StaleValues keeps those of the legacy SDK's tolerated mismatches that can mislead a dependent: computed
// values that were planned as known. One empty value for another is how that SDK writes "nothing".
func StaleValues(call contract.ApplyCall, mismatches []contract.Mismatch) []contract.Mismatch {
	var stale []contract.Mismatch
	for _, c := range innermost(mismatches) {
		saysNothing := len(values.LeavesOf(c.Before))+len(values.LeavesOf(c.After)) == 0
		if c.Before.IsKnown() && !saysNothing && isComputed(call.Schema, call.Config, c.Path) {
			stale = append(stale, contract.Mismatch{Path: c.Path, Want: c.Before, Got: c.After})
		}
	}
	return stale
}

// followStaleValues gives the failure of a dependent to the stale value that it was planned with. Its
// own provider did nothing wrong, so it gets no diagnosis.
func followStaleValues(found []Diagnosis) []Diagnosis {
	type transition [2]values.Fingerprint
	transitionOf := func(c Change) transition {
		return transition{values.FingerprintOf(c.Before), values.FingerprintOf(c.After)}
	}
	sources := map[transition][]int{}
	for i, d := range found {
		if d.Tolerated {
			for _, c := range d.Changes {
				sources[transitionOf(c)] = append(sources[transitionOf(c)], i)
			}
		}
	}
	follows := map[int]bool{}
	for i, d := range found {
		if d.Cause != InputChanged {
			continue
		}
		for _, c := range d.Changes {
			for _, source := range sources[transitionOf(c)] {
				follows[i], found[source].Harmless = true, false
				found[source].Follows = slices.Compact(append(found[source].Follows, d.Addresses()...))
			}
		}
	}
	var kept []Diagnosis
	for i, d := range found {
		if !follows[i] {
			kept = append(kept, d)
		}
	}
	return kept
}
