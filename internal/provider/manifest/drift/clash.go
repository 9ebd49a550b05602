package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Clashes reports whether there is drift that a plan did not see and that Spare
// cannot keep: an item that the plan changes has gone, or a map or a list that the
// plan removes has grown. The arguments are those of Spare.
func (l Layout) Clashes(planned, seen, current tree.Value, ignored []tree.Path) bool {
	return versions{planned, seen, current, l, nil}.clashes(ignored)
}

func (v versions) clashes(ignored []tree.Path) (found bool) {
	switch {
	case v.previous.Equal(v.live), v.path.Within(ignored), v.isUnchanged(), v.previous.IsScalar(), v.previous.IsNull():
		return false
	case v.live.IsNull():
		return v.layout.IsKeyed() && v.declared.Kind() == tree.Object
	case v.declared.IsNull():
		return v.hasGrown(ignored)
	case v.declared.Kind() == tree.Object:
		return slices.ContainsFunc(v.previous.Names(), func(name string) bool { return v.member(name).clashes(ignored) })
	case v.layout.IsKeyed():
		v.mapped(func(item versions) tree.Value {
			found = found || item.clashes(ignored)
			return item.declared
		})
	}
	return found
}

// hasGrown reports whether the live version has a member or a keyed item that the previous one lacks.
func (v versions) hasGrown(ignored []tree.Path) bool {
	switch {
	case v.live.IsNull(), v.path.Within(ignored):
		return false
	case v.previous.IsNull():
		return true
	case v.live.Kind() == tree.List:
		// An ignored item is in the live version whether or not the server has it.
		hasIgnored := v.path.LeadsToAny(ignored)
		return v.layout.IsKeyed() && !hasIgnored && len(v.newItems()) > 0
	default:
		return slices.ContainsFunc(v.live.Names(), func(name string) bool { return v.member(name).hasGrown(ignored) })
	}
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
