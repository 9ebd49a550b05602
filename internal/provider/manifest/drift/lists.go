package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// overlayKeyed follows each item by its merge key. Other people's items do not
// count. Each declared item keeps its index, and a removed one leaves a null,
// since ignore_changes and sensitive() go by index and must not pass to another.
func (p place) overlayKeyed(declared, live tree.Value) (tree.Value, bool) {
	partners, owners := p.findItems(declared, live), p.owner.items()
	if p.isReordered(partners) {
		*p.reordered = append(*p.reordered, p.path)
	}
	var items []tree.Value
	anyDrifted := false
	for i, item := range declared.Items() {
		partner := live.Item(partners[i])
		shown, drifted := p.item(i, owners(partner)).overlay(item, partner)
		if drifted && partner.IsNull() {
			shown = item.AsNull()
		}
		items = append(items, shown)
		anyDrifted = anyDrifted || drifted
	}
	for _, extra := range ownedItems(leftOver(live.Items(), partners), owners, p.layout) {
		if !slices.ContainsFunc(p.rewrite.Added, extra.Equal) {
			items = append(items, extra)
			anyDrifted = true
		}
	}
	if !anyDrifted {
		return declared, false
	}
	for len(items) > 0 && items[len(items)-1].IsNull() {
		items = items[:len(items)-1]
	}
	return declared.WithItems(items), true
}

// findItems returns the index of the live item that each declared one stands for.
func (p place) findItems(declared, live tree.Value) []int {
	index := newKeyIndex(p.layout.keysOf(live.Items()))
	partners := p.layout.Partners(declared.Items(), live.Items())
	for i, item := range declared.Items() {
		if rewritten := p.rewrite.item(i).Key; !rewritten.IsNull() && len(index.equalTo(p.layout.keyOf(item))) == 0 {
			partners[i] = index.find(rewritten)
		}
	}
	return partners
}

// isReordered reports whether the declared items have another order among
// themselves than in the manifest and in the answer. An apply would restore it.
func (p place) isReordered(partners []int) bool {
	order := orderOf(partners)
	if slices.IsSorted(order) {
		return false
	}
	answered := slices.DeleteFunc(slices.Clone(p.rewrite.Order), func(i int) bool { return i < 0 || i >= len(partners) || partners[i] == Unpaired })
	return !slices.Equal(order, answered)
}

// overlayAtomic handles a list without merge keys, which the manifest sets as a
// whole: here an item more, or another order, is drift.
func (p place) overlayAtomic(declared, live tree.Value) (tree.Value, bool) {
	var items []tree.Value
	if positions, ok := p.positions(declared, live); ok {
		items = slices.Clone(declared.Items())
		for i, position := range positions {
			if position != Unpaired {
				items[i], _ = p.item(i, Ownership{}).overlay(items[i], live.Item(position))
			}
		}
	} else {
		items = p.respell(declared, live)
	}
	if slices.EqualFunc(items, declared.Items(), tree.Value.Equal) {
		return declared, false
	}
	return declared.WithItems(items), true
}

// positions returns where each declared item is, provided that the list is as
// long as it was and the server's own items are as they were.
func (p place) positions(declared, live tree.Value) ([]int, bool) {
	positions := make([]int, len(declared.Items()))
	length := len(p.rewrite.Added)
	for i := range positions {
		below := p.rewrite.item(i)
		if below.Absent {
			positions[i] = Unpaired
			continue
		}
		length++
		positions[i] = i + below.Shift
		if positions[i] < 0 || positions[i] >= len(live.Items()) {
			return nil, false
		}
	}
	return positions, length == len(live.Items()) &&
		slices.EqualFunc(leftOver(live.Items(), positions), p.rewrite.Added, tree.Value.Equal)
}

// respell returns the live items in the manifest's terms: an item that is still
// a declared one gets that one's spelling, and the server's own are left out.
func (p place) respell(declared, live tree.Value) []tree.Value {
	used := make([]bool, len(declared.Items()))
	added := slices.Clone(p.rewrite.Added)
	var items []tree.Value
	next := 0
	for _, item := range live.Items() {
		if i := p.findUnchanged(declared.Items(), used, next, item); i != Unpaired {
			used[i], next = true, i+1
			items = append(items, declared.Item(i))
		} else if index := slices.IndexFunc(added, item.Equal); index >= 0 {
			added = slices.Delete(added, index, index+1)
		} else {
			items = append(items, item)
		}
	}
	return items
}

// findUnchanged returns the index of an unused declared item that a live one still
// is, or Unpaired. It looks at start first, which keeps the usual case linear.
func (p place) findUnchanged(declared []tree.Value, used []bool, start int, live tree.Value) int {
	for offset := range declared {
		i := (start + offset) % len(declared)
		// An item that the server dropped has no baseline to recognise it by.
		if used[i] || p.rewrite.item(i).Absent && !declared[i].Equal(live) {
			continue
		}
		if _, drifted := p.item(i, Ownership{}).overlay(declared[i], live); !drifted {
			return i
		}
	}
	return Unpaired
}
