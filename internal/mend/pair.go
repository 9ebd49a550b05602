package mend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// pair finds for each element of the place's value the index of the most similar of
// the others, or -1. No index is used twice.
//
// A wrong guess cannot hide anything: a mend still replaces a value only by one that
// means the same. It can only make a mend miss.
func (p place) pair(others []cty.Value) []int {
	own := p.value.AsValueSlice()
	shape, c := step(p.shape, p.cursor, p.value.Type(), cty.Zero)
	pairs := pairing{partners: slices.Repeat([]int{-1}, len(own)), taken: make([]bool, len(others))}
	// Elements that are spelt alike go first, in case several mean the same.
	pairs.matchEqual(leavesOfEach(own, shape, cursor{}), leavesOfEach(others, shape, cursor{}))
	if slices.Contains(pairs.partners, -1) {
		ownLeaves, otherLeaves := leavesOfEach(own, shape, c), leavesOfEach(others, shape, c)
		pairs.matchEqual(ownLeaves, otherLeaves)
		pairs.matchSimilar(ownLeaves, otherLeaves)
	}
	return pairs.partners
}

// leaves lists, in order, the primitives in a value that are known and not empty, each
// as its path and its standard spelling.
type leaves []string

func leavesOfEach(values []cty.Value, shape schema.Shape, c cursor) []leaves {
	all := make([]leaves, len(values))
	for i, value := range values {
		all[i].add("", value, shape, c)
		slices.Sort(all[i])
	}
	return all
}

func (l *leaves) add(path string, value cty.Value, shape schema.Shape, c cursor) {
	switch {
	case !value.IsKnown() || isZero(value):
	case isContainer(value):
		for key, element := range value.Elements() {
			innerShape, inner := step(shape, c, value.Type(), key)
			if hasKeys(value) {
				l.add(path+"."+key.AsString(), element, innerShape, inner)
			} else {
				l.add(path, element, innerShape, inner)
			}
		}
	default:
		*l = append(*l, path+"="+standardSpelling(value, c.active))
	}
}

func (l leaves) countShared(other leaves) (shared int) {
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

type pairing struct {
	partners []int
	taken    []bool
}

func (p pairing) join(own, other int) { p.partners[own], p.taken[other] = other, true }

func (p pairing) matchEqual(own, others []leaves) {
	free := map[string][]int{}
	for j, other := range others {
		if !p.taken[j] {
			key := strings.Join(other, "\x00")
			free[key] = append(free[key], j)
		}
	}
	for i := range own {
		key := strings.Join(own[i], "\x00")
		if p.partners[i] < 0 && len(free[key]) > 0 {
			p.join(i, free[key][0])
			free[key] = free[key][1:]
		}
	}
}

// matchSimilar pairs what is left, such as an element whose computed attributes are
// unknown with one in which they are known.
func (p pairing) matchSimilar(own, others []leaves) {
	type candidate struct{ own, other, conflicts, shared int }
	// Each element keeps only its best few, so that memory does not grow with the square.
	const kept = 64
	better := func(a, b candidate) int { return cmp.Or(a.conflicts-b.conflicts, b.shared-a.shared) }
	for {
		var candidates []candidate
		for i := range own {
			if p.partners[i] >= 0 {
				continue
			}
			var row []candidate
			for j := range others {
				if p.taken[j] {
					continue
				}
				shared := own[i].countShared(others[j])
				if conflicts := min(len(own[i]), len(others[j])) - shared; shared > 0 || conflicts == 0 {
					row = append(row, candidate{i, j, conflicts, shared})
				}
			}
			slices.SortStableFunc(row, better)
			candidates = append(candidates, row[:min(kept, len(row))]...)
		}
		if len(candidates) == 0 {
			return
		}
		slices.SortStableFunc(candidates, better)
		for _, c := range candidates {
			if p.partners[c.own] < 0 && !p.taken[c.other] {
				p.join(c.own, c.other)
			}
		}
	}
}
