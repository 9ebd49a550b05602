package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// unpaired is the index of a partner that does not exist.
const unpaired = -1

// A pairing gives each declared item at most one item of the server's list.
type pairing struct {
	partners []int
	taken    []bool
}

// pair finds what became of each declared item. The server may have completed,
// respelt, moved, dropped and added items, so it goes from sure signs to weak ones.
func (l Layout) pair(declared, answer []tree.Value) []int {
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
// merge key, or -1.
func (l Layout) Partners(declared, actual []tree.Value) []int {
	return l.pairByKey(declared, actual).partners
}

// SameKeys reports whether two lists have merge keys, and the same ones in the
// same order.
func (l Layout) SameKeys(a, b []tree.Value) bool {
	return len(l.Keys) > 0 && slices.EqualFunc(l.keysOf(a), l.keysOf(b), tree.Value.Equal)
}

func (l Layout) pairByKey(declared, answer []tree.Value) pairing {
	p := pairing{slices.Repeat([]int{unpaired}, len(declared)), make([]bool, len(answer))}
	want, have := l.keysOf(declared), l.keysOf(answer)
	p.pairIf(func(i, j int) bool { return want[i].Equal(have[j]) })
	p.pairIf(func(i, j int) bool { return covers(have[j], want[i]) && likeness(have[j], want[i]) > 0 })
	return p
}

func (p pairing) join(i, j int) { p.partners[i], p.taken[j] = j, true }

// pairIf joins free items that fit, those in the same position first.
func (p pairing) pairIf(fit func(i, j int) bool) {
	for i := range min(len(p.partners), len(p.taken)) {
		if p.partners[i] == unpaired && !p.taken[i] && fit(i, i) {
			p.join(i, i)
		}
	}
	for i := range p.partners {
		for j := 0; j < len(p.taken) && p.partners[i] == unpaired; j++ {
			if !p.taken[j] && fit(i, j) {
				p.join(i, j)
			}
		}
	}
}

// pairBy joins each free item, in order, with the free one that scores highest.
func (p pairing) pairBy(score func(i, j int) int) {
	for i, partner := range p.partners {
		if partner != unpaired {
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
		if partner != unpaired {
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
