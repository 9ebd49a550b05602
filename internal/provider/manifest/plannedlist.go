package manifest

import (
	"slices"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// planItems plans a list: the items that stay are known, each new one is unknown,
// and other people's stand where the server's merge will leave them.
func (c objectChange) planItems() (tree.Value, bool) {
	sources, ok := c.sources()
	if !ok {
		return tree.Value{}, false
	}
	held := c.layout.Pair(c.before.Items(), c.object.Items())
	declared := make([]bool, len(c.object.Items()))
	for i, index := range held {
		if c.before.Item(i).IsNull() {
			held[i] = drift.Unpaired
		} else if index != drift.Unpaired {
			declared[index] = true
		}
	}
	// places has, for each item of the new manifest, the index of its item in the object.
	places := slices.Repeat([]int{drift.Unpaired}, len(sources))
	if c.layout.IsKeyed() {
		places = c.layout.Partners(c.after.Items(), c.object.Items())
	}
	for i, source := range sources {
		if source != drift.Unpaired && held[source] != drift.Unpaired {
			places[i] = held[source]
		}
		if places[i] != drift.Unpaired {
			declared[places[i]] = true
		}
	}

	var items []tree.Value
	next := 0
	takeOthersUpTo := func(end int) {
		for ; next < len(declared) && (next < end || !declared[next]); next++ {
			if !declared[next] {
				items = append(items, c.object.Item(next))
			}
		}
	}
	for i, after := range c.after.Items() {
		before := c.before.Item(sources[i])
		takeOthersUpTo(places[i])
		switch {
		case places[i] != drift.Unpaired:
			next = max(next, places[i]+1)
			items = append(items, c.planItem(c.object.Item(places[i]), before, after))
		case before.Equal(after): // the server has dropped it, or it is a null
		default:
			items = append(items, c.object.NullMember().AsUnknown())
		}
	}
	takeOthersUpTo(len(declared))
	return c.object.WithItems(items), true
}

func (c objectChange) planItem(object, before, after tree.Value) tree.Value {
	if before.IsNull() { // the manifest takes over somebody else's item
		before = restricted(object, after, c.layout)
	}
	return objectChange{object, before, after, "", c.layout, c.typed}.plan()
}

// sources returns, for each item of the new manifest, the index of the old item
// that it continues. It fails where that depends on an unknown value.
func (c objectChange) sources() ([]int, bool) {
	before, after := c.before.Items(), c.after.Items()
	grows := len(before) < len(after) && slices.EqualFunc(before, after[:len(before)], tree.Value.Equal)
	switch {
	case c.layout.IsKeyed():
		return c.layout.Partners(after, before), c.layout.HasKnownKeys(after)
	case len(before) == len(after), grows:
		return inPlace(len(after), len(before)), true
	default:
		return c.layout.Pair(after, before), c.after.IsWhollyKnown()
	}
}

// inPlace pairs each of count items with the one at its index in a list of this length.
func inPlace(count, length int) []int {
	partners := slices.Repeat([]int{drift.Unpaired}, count)
	for i := range min(count, length) {
		partners[i] = i
	}
	return partners
}

func fulfilledItems(planned, prior, answer tree.Value, layout drift.Layout) tree.Value {
	partnersIn := func(list tree.Value) []int {
		if !layout.IsKeyed() && len(list.Items()) == len(planned.Items()) {
			return inPlace(len(planned.Items()), len(list.Items()))
		}
		return layout.Partners(planned.Items(), list.Items())
	}
	was, is := partnersIn(prior), partnersIn(answer)
	taken := map[int]bool{}
	for _, index := range is {
		taken[index] = true
	}
	items := slices.Clone(planned.Items())
	free := 0
	for i, item := range items {
		// A new item has no key yet, and takes the next of the answer's that nothing else stands for.
		if is[i] == drift.Unpaired && !item.IsWhollyKnown() {
			for taken[free] {
				free++
			}
			is[i], taken[free] = free, true
		}
		items[i] = fulfilled(item, prior.Item(was[i]), answer.Item(is[i]), layout)
	}
	return planned.WithItems(items)
}
