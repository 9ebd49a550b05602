package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// versions are one part of an object as it is to be, as it was, and as it is.
type versions struct {
	declared, previous, live tree.Value

	layout Layout
	path   tree.Path
}

// mapped returns the declared value with each member or item replaced by what choose makes of it.
func (v versions) mapped(choose func(versions) tree.Value) tree.Value {
	return v.rebuilt(func(part versions) (tree.Value, bool) { return choose(part), true })
}

// rebuilt returns the declared value with each member or item replaced by what
// choose makes of it, or left out if choose returns false.
func (v versions) rebuilt(choose func(versions) (tree.Value, bool)) tree.Value {
	switch v.declared.Kind() {
	case tree.Object:
		fields := tree.Fields{}
		for _, name := range v.declared.Names() {
			member := v.member(name)
			if slices.Contains(v.layout.Keys, name) {
				fields[name] = member.declared
			} else if chosen, ok := choose(member); ok {
				fields[name] = chosen
			}
		}
		return v.declared.WithFields(fields)
	case tree.List:
		was, is := v.partnersIn(v.previous), v.partnersIn(v.live)
		var items []tree.Value
		for i, item := range v.declared.Items() {
			if chosen, ok := choose(versions{item, v.previous.Item(was[i]), v.live.Item(is[i]), v.layout, v.path.Index(i)}); ok {
				items = append(items, chosen)
			}
		}
		return v.declared.WithItems(items)
	default:
		return v.declared
	}
}

func (v versions) partnersIn(list tree.Value) []int {
	if v.layout.IsKeyed() {
		return v.layout.Partners(v.declared.Items(), list.Items())
	}
	return v.layout.Pair(v.declared.Items(), list.Items())
}

func (v versions) isUnchanged() bool { return v.declared.Equal(v.previous) }

func (v versions) member(name string) versions {
	return versions{v.declared.Get(name), v.previous.Get(name), v.live.Get(name), v.layout.Field(name), v.path.Field(name)}
}

// newItems returns the live items of a keyed list that neither other version has.
func (v versions) newItems() []tree.Value {
	known := slices.Concat(v.partnersIn(v.live), v.layout.Partners(v.previous.Items(), v.live.Items()))
	return slices.DeleteFunc(leftOver(v.live.Items(), known), tree.Value.IsNull)
}

// LostEmptyValue reports whether an apply removed a map or a list that it only
// emptied. The server prunes such a value, and keeps it when it is sent again.
func LostEmptyValue(sent, before, answer tree.Value) (lost bool) {
	var visit func(versions) tree.Value
	visit = func(v versions) tree.Value {
		switch {
		case v.declared.IsNull(), v.declared.IsScalar(), v.previous.IsNull():
		case v.live.IsNull():
			lost = true
		default:
			v.mapped(visit)
		}
		return v.declared
	}
	visit(versions{sent, before, answer, LayoutOf(before), nil})
	return lost
}
