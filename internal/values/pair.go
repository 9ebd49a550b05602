package values

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Leaves describe a value for pairing: a sorted text for each primitive in it that is
// known and not empty. Positions are left out, so the order of a list does not count.
type Leaves []string

// LeavesOf returns the leaves of a value as it is spelt.
func LeavesOf(v cty.Value) Leaves {
	var leaves Leaves
	var add func(path string, v cty.Value)
	add = func(path string, v cty.Value) {
		switch {
		case !v.IsKnown() || IsEmpty(v):
		case !v.CanIterateElements():
			leaves = append(leaves, path+"="+primitiveKey(v))
		case HasKeys(v):
			for key, element := range v.Elements() {
				add(path+"."+key.AsString(), element)
			}
		default:
			for _, element := range v.Elements() {
				add(path, element)
			}
		}
	}
	add("", v)
	slices.Sort(leaves)
	return leaves
}

// Fingerprint is the same for values that differ only in their order, in unknowns, and in one kind of empty for another.
func (l Leaves) Fingerprint() Fingerprint { return sha256.Sum256([]byte(strings.Join(l, "\x00"))) }

// Pair finds for each of own the index of the most similar of the others, or -1.
// No index is used twice.
func Pair(own, others []cty.Value) []int {
	describe := func(all []cty.Value) []Leaves {
		leaves := make([]Leaves, len(all))
		for i, v := range all {
			leaves[i] = LeavesOf(v)
		}
		return leaves
	}
	ownLeaves, otherLeaves := describe(own), describe(others)
	pairing := NewPairing(len(own), len(others))
	pairing.MatchEqual(ownLeaves, otherLeaves)
	pairing.MatchSimilar(ownLeaves, otherLeaves)
	return pairing.Partners
}

// A Pairing is Pair in steps, for a caller that has its own idea of which leaves are equal.
type Pairing struct {
	// Partners holds for each own element the index of one of the others, or -1.
	Partners []int
	taken    []bool
}

// NewPairing returns a pairing of so many elements, none of which has a partner yet.
func NewPairing(own, others int) Pairing {
	return Pairing{Partners: slices.Repeat([]int{-1}, own), taken: make([]bool, others)}
}

func (p Pairing) join(own, other int) { p.Partners[own], p.taken[other] = other, true }

// MatchEqual pairs the free elements that have the same leaves, in their order.
func (p Pairing) MatchEqual(own, others []Leaves) {
	free := map[Fingerprint][]int{}
	for j, other := range others {
		if !p.taken[j] {
			key := other.Fingerprint()
			free[key] = append(free[key], j)
		}
	}
	for i := range own {
		if key := own[i].Fingerprint(); p.Partners[i] < 0 && len(free[key]) > 0 {
			p.join(i, free[key][0])
			free[key] = free[key][1:]
		}
	}
}

// MatchSimilar pairs what is left, such as an element whose computed attributes are unknown
// with one in which they are known. Two elements can be paired if they share a leaf, or if one
// has none. The pair with the fewest conflicting leaves goes first.
//
// To keep the work linear, an element is compared only with the first few that have its rarest
// leaves. Elements that only common leaves describe are as good as each other, so those are
// paired in their order.
func (p Pairing) MatchSimilar(own, others []Leaves) {
	type candidate struct{ own, other, conflicts, shared int }
	index := newLeafIndex(others, p.taken)
	consider := func(i int) (found []candidate) {
		for _, j := range index.likeliest(own[i]) {
			shared := own[i].countShared(others[j])
			if conflicts := min(len(own[i]), len(others[j])) - shared; shared > 0 || conflicts == 0 {
				found = append(found, candidate{i, j, conflicts, shared})
			}
		}
		return found
	}
	takeBest := func(candidates []candidate) {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.conflicts-b.conflicts, b.shared-a.shared) })
		for _, c := range candidates {
			if p.Partners[c.own] < 0 && !p.taken[c.other] {
				p.join(c.own, c.other)
			}
		}
	}
	var all []candidate
	for i := range own {
		if p.Partners[i] < 0 {
			all = append(all, consider(i)...)
		}
	}
	takeBest(all)
	// Those whose few candidates all went to others now see the next few.
	for i := range own {
		if p.Partners[i] < 0 {
			takeBest(consider(i))
		}
	}
}

// A leafIndex finds the free elements that have a leaf.
type leafIndex struct {
	// holders lists the elements by leaf. Under "" are all of them.
	holders map[string][]int
	taken   []bool
}

func newLeafIndex(elements []Leaves, taken []bool) leafIndex {
	index := leafIndex{map[string][]int{}, taken}
	for j, leaves := range elements {
		if !taken[j] {
			for _, leaf := range slices.Compact(append([]string{""}, leaves...)) {
				index.holders[leaf] = append(index.holders[leaf], j)
			}
		}
	}
	return index
}

// likeliest returns a bounded number of free elements, those with the rarest of the leaves first.
func (x leafIndex) likeliest(leaves Leaves) []int {
	const most = 32
	byRarity := append(slices.Clone(leaves), "")
	slices.SortStableFunc(byRarity, func(a, b string) int { return len(x.holders[a]) - len(x.holders[b]) })
	var found []int
	for _, leaf := range byRarity {
		holders := x.holders[leaf]
		for len(holders) > 0 && x.taken[holders[0]] {
			holders = holders[1:]
			x.holders[leaf] = holders
		}
		for _, j := range holders {
			if len(found) == most {
				return found
			}
			if !x.taken[j] && !slices.Contains(found, j) {
				found = append(found, j)
			}
		}
	}
	return found
}

func (l Leaves) countShared(other Leaves) (shared int) {
	for len(l) > 0 && len(other) > 0 {
		order := strings.Compare(l[0], other[0])
		if order == 0 {
			shared++
		}
		if order <= 0 {
			l = l[1:]
		}
		if order >= 0 {
			other = other[1:]
		}
	}
	return shared
}
