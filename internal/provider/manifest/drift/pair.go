package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Unpaired is the index of a partner that does not exist.
const Unpaired = -1

// A pairing gives each declared item at most one item of the server's list.
type pairing struct {
	partners []int
	taken    []bool
}

// Pair finds what became of each declared item. The server may have completed,
// respelt, moved, dropped and added items, so it pairs by key, then by likeness, then by position.
func (l Layout) Pair(declared, answer []tree.Value) []int {
	p := l.pairByKey(declared, answer)
	p.pairBy(func(i, j int) int { return likeness(declared[i], answer[j]) })
	if len(declared) == len(answer) {
		// What is left has nothing in common, and goes in order. A wrong guess would
		// hide an atomic item's fields, where no guess has the item compared whole.
		onlyOne := len(leftOver(answer, p.partners)) == 1
		p.pairIf(func(i, _ int) bool { return onlyOne || l.IsKeyed() || declared[i].IsScalar() })
	}
	return p.partners
}

// Partners returns, for each declared item, the index of the item that has its
// merge key, or Unpaired.
func (l Layout) Partners(declared, actual []tree.Value) []int {
	return l.pairByKey(declared, actual).partners
}

// HasKnownKeys reports whether the list is keyed, and each item's key is known.
func (l Layout) HasKnownKeys(items []tree.Value) bool {
	return l.IsKeyed() && tree.NewList(l.keysOf(items)...).IsWhollyKnown()
}

func (l Layout) pairByKey(declared, answer []tree.Value) pairing {
	p := pairing{slices.Repeat([]int{Unpaired}, len(declared)), make([]bool, len(answer))}
	want, have := l.keysOf(declared), l.keysOf(answer)
	p.pairInPlace(func(i, j int) bool { return want[i].Equal(have[j]) })
	if !slices.Contains(p.partners, Unpaired) {
		return p
	}
	index := newKeyIndex(have)
	p.pairAmong(func(i int) []int { return index.equalTo(want[i]) })
	completes := func(i, j int) bool { return covers(have[j], want[i]) && likeness(have[j], want[i]) > 0 }
	if len(l.Keys) == 0 {
		p.pairIf(completes)
		return p
	}
	p.pairInPlace(completes)
	p.pairAmong(func(i int) []int { return index.completing(want[i]) })
	return p
}

func (p pairing) join(i, j int) { p.partners[i], p.taken[j] = j, true }

// pairInPlace joins free items that have the same position and fit.
func (p pairing) pairInPlace(fit func(i, j int) bool) {
	for i := range min(len(p.partners), len(p.taken)) {
		if p.partners[i] == Unpaired && !p.taken[i] && fit(i, i) {
			p.join(i, i)
		}
	}
}

// pairAmong joins each free item with the first of its candidates that is free.
func (p pairing) pairAmong(candidates func(i int) []int) {
	for i, partner := range p.partners {
		if partner != Unpaired {
			continue
		}
		for _, j := range candidates(i) {
			if !p.taken[j] {
				p.join(i, j)
				break
			}
		}
	}
}

// pairIf joins free items that fit, those in the same position first.
func (p pairing) pairIf(fit func(i, j int) bool) {
	p.pairInPlace(fit)
	for i := range p.partners {
		for j := 0; j < len(p.taken) && p.partners[i] == Unpaired; j++ {
			if !p.taken[j] && fit(i, j) {
				p.join(i, j)
			}
		}
	}
}

// pairBy joins each free item, in order, with the free one that scores highest.
func (p pairing) pairBy(score func(i, j int) int) {
	for i, partner := range p.partners {
		if partner != Unpaired {
			continue
		}
		best := 0
		for j, taken := range p.taken {
			if taken {
				continue
			}
			if points := score(i, j); points > best {
				best, partner = points, j
			}
		}
		if partner != Unpaired {
			p.join(i, partner)
		}
	}
}

// covers reports whether whole has every field that part sets.
func covers(whole, part tree.Value) bool {
	switch {
	case part.Kind() != whole.Kind():
		return false
	case part.Kind() == tree.Object:
		for name, field := range part.Fields() {
			if !field.IsNull() && !covers(whole.Get(name), field) {
				return false
			}
		}
		return true
	case part.Kind() == tree.List:
		return slices.EqualFunc(whole.Items(), part.Items(), covers)
	default:
		return whole.Equal(part)
	}
}

// likeness counts the scalars that two values have in common at the same path.
func likeness(a, b tree.Value) int {
	count := 0
	if a.IsScalar() && a.Equal(b) {
		count++
	}
	for name, field := range a.Fields() {
		count += likeness(field, b.Get(name))
	}
	for i, item := range a.Items() {
		count += likeness(item, b.Item(i))
	}
	return count
}
