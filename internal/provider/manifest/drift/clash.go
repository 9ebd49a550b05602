package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Clashes reports whether there is drift that a plan did not see and that Spare cannot keep:
// somebody has written a value that the plan changes or removes, or an item that the plan
// changes has gone. The arguments are those of Spare.
func (l Layout) Clashes(planned, seen, current tree.Value, ignored []tree.Path) bool {
	return versions{planned, seen, current, l, nil}.clashes(ignored)
}

func (v versions) clashes(ignored []tree.Path) bool {
	switch {
	case v.path.Within(ignored), v.isUnchanged(), isSame(v.previous, v.live), isSame(v.declared, v.live):
		return false
	case v.live.IsNull():
		return v.layout.IsKeyed() && v.declared.Kind() == tree.Object && !v.previous.IsNull()
	case v.live.Kind() != v.previous.Kind():
		return true
	case v.live.Kind() == tree.Object:
		return slices.ContainsFunc(memberNames(v.previous, v.live), func(name string) bool {
			member := v.member(name)
			// Spare keeps a new member only while the plan keeps the object around it.
			isNew := member.previous.IsNull() && !member.live.IsNull() && !member.path.Within(ignored)
			return isNew && v.declared.IsNull() || member.clashes(ignored)
		})
	case v.live.Kind() == tree.List && v.layout.IsKeyed():
		return v.itemsClash(ignored)
	default:
		return true
	}
}

func (v versions) itemsClash(ignored []tree.Path) (found bool) {
	v.mapped(func(item versions) tree.Value {
		found = found || item.clashes(ignored)
		return item.declared
	})
	planned := v.layout.Partners(v.previous.Items(), v.declared.Items())
	live := v.layout.Partners(v.previous.Items(), v.live.Items())
	for i, item := range v.previous.Items() {
		if planned[i] == Unpaired && live[i] != Unpaired {
			removed := versions{tree.Value{}, item, v.live.Item(live[i]), v.layout, v.path.Index(i)}
			found = found || removed.clashes(ignored)
		}
	}
	// An ignored item is in the live version whether or not the server has it.
	return found || v.declared.IsNull() && !v.path.LeadsToAny(ignored) && len(v.newItems()) > 0
}

// isSame takes a null member for a missing one.
func isSame(a, b tree.Value) bool { return len(tree.Edits(a, b)) == 0 }

func memberNames(a, b tree.Value) []string {
	return slices.Concat(a.Names(), b.Without(a.Names()...).Names())
}

// RemadeItems returns the items of keyed lists that a planned manifest changes, and that the object has lost.
func (l Layout) RemadeItems(planned, previous, object tree.Value) (paths []tree.Path) {
	var visit func(versions) tree.Value
	visit = func(v versions) tree.Value {
		switch {
		case v.isUnchanged(), v.previous.IsNull():
		case !v.live.IsNull():
			v.mapped(visit)
		case v.layout.IsKeyed() && v.declared.Kind() == tree.Object:
			paths = append(paths, v.path)
		}
		return v.declared
	}
	visit(versions{planned, previous, object, l, nil})
	return paths
}

// MovesSparedItems reports whether an apply of what Spare made of a planned manifest
// would reorder a live list. Spare can only put the items that it keeps at the end.
func (l Layout) MovesSparedItems(spared, planned, live tree.Value) (moves bool) {
	var visit func(versions) tree.Value
	visit = func(v versions) tree.Value {
		if v.isUnchanged() || v.previous.IsNull() {
			return v.declared
		}
		if v.declared.Kind() == tree.List && v.layout.IsKeyed() && !slices.IsSorted(orderOf(v.partnersIn(v.live))) {
			unplanned := leftOver(v.declared.Items(), v.layout.Partners(v.previous.Items(), v.declared.Items()))
			moves = moves || len(slices.DeleteFunc(unplanned, tree.Value.IsNull)) > 0
		}
		return v.mapped(visit)
	}
	visit(versions{spared, planned, live, l, nil})
	return moves
}
