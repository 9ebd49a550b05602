package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Spare returns the planned manifest with drift that its plan did not see,
// wherever that plan changes nothing, and the paths of that drift. seen is the
// manifest that the plan started from, and current is the one that a refresh
// would give now. That says nothing of the ignored paths.
func (l Layout) Spare(planned, seen, current tree.Value, ignored []tree.Path) (spared tree.Value, paths []tree.Path) {
	var spare func(versions) tree.Value
	spare = func(v versions) tree.Value {
		bothObjects := v.declared.Kind() == tree.Object && v.live.Kind() == tree.Object
		switch {
		case v.previous.Equal(v.live), v.path.Within(ignored):
			return v.declared
		case v.isUnchanged() && !bothObjects:
			paths = append(paths, v.path)
			return v.live
		case v.previous.IsNull():
			return v.declared
		case bothObjects:
			merged := v.mapped(spare)
			for _, name := range v.live.Names() {
				member := v.member(name)
				if !v.declared.Has(name) && member.previous.IsNull() && !member.live.IsNull() && !member.path.Within(ignored) {
					merged = merged.With(name, spare(member))
				}
			}
			return merged
		case v.declared.Kind() != v.live.Kind() || v.declared.IsScalar():
			return v.declared
		case v.layout.IsKeyed():
			added := v.newItems()
			if len(added) > 0 {
				paths = append(paths, v.path)
			}
			items := slices.Concat(v.mapped(spare).Items(), added)
			// Once the list is empty, nothing tells later steps that a null stands for a removed item.
			if len(v.live.Items()) == 0 {
				items = slices.DeleteFunc(items, tree.Value.IsNull)
			}
			return v.declared.WithItems(items)
		default:
			// A null cannot stand for a removed item of an atomic list.
			return v.mapped(func(item versions) tree.Value {
				if item.live.IsNull() {
					return item.declared
				}
				return spare(item)
			})
		}
	}
	spared = spare(versions{planned, seen, current, l, nil})
	return spared, paths
}
