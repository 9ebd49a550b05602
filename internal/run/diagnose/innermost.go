package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
)

// innermost narrows mismatches to the attributes that differ. The contract stops at
// a set, and at a dynamic value whose type has changed, as Terraform's messages do.
func innermost(mismatches []contract.Mismatch) []contract.Mismatch {
	var found []contract.Mismatch
	for _, m := range mismatches {
		inner := knownDifferences(m.Want, m.Got, m.Path)
		if len(inner) == 0 {
			inner = []contract.Mismatch{m}
		}
		found = append(found, inner...)
	}
	return found
}

func knownDifferences(before, after cty.Value, path cty.Path) []contract.Mismatch {
	var found []contract.Mismatch
	for _, m := range contract.Differences(before, after) {
		m.Path = slices.Concat(path, m.Path)
		switch {
		case !m.Want.IsKnown() || !m.Got.IsKnown():
		case canPair(m.Want, m.Got):
			found = append(found, setDifferences(m)...)
		default:
			found = append(found, m)
		}
	}
	return found
}

// canPair reports whether two values are sets of objects, of one size, and small
// enough to compare each element with each.
func canPair(a, b cty.Value) bool {
	const largest = 64
	return !a.IsNull() && !b.IsNull() && a.Type().IsSetType() && b.Type().IsSetType() && a.Type().ElementType().IsObjectType() &&
		a.LengthInt() == b.LengthInt() && a.LengthInt() <= largest
}

// setDifferences pairs the elements of two sets, the most alike first, and returns
// the differences within the pairs.
func setDifferences(sets contract.Mismatch) []contract.Mismatch {
	type pair struct {
		before, after int
		differences   []contract.Mismatch
	}
	var pairs []pair
	anyElement, afterwards := sets.Path.Index(cty.DynamicVal), sets.Got.AsValueSlice()
	for i, before := range sets.Want.AsValueSlice() {
		for j, after := range afterwards {
			pairs = append(pairs, pair{i, j, knownDifferences(before, after, anyElement)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return len(a.differences) - len(b.differences) })
	var found []contract.Mismatch
	usedBefore, usedAfter := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if !usedBefore[p.before] && !usedAfter[p.after] {
			usedBefore[p.before], usedAfter[p.after] = true, true
			found = append(found, p.differences...)
		}
	}
	return found
}
