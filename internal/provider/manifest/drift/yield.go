package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Yield returns what to send of a manifest so that other people's changes under
// the ignored paths stay, except where the manifest itself has changed since the
// previous one. A part that they have taken over is left out. One inside an
// atomic value cannot be, and goes back as the server has it. The null that
// stands for a removed item of a keyed list is left out too.
func Yield(manifest, previous, live tree.Value, manager string, ignored []tree.Path) tree.Value {
	if live.IsNull() {
		return manifest
	}
	kept, _ := versions{manifest, previous, live, LayoutOf(live), nil}.yield(OwnershipOf(live, manager), ignored)
	return kept
}

// versions are one part of an object as it is to be, as it was, and as it is.
type versions struct {
	declared, previous, live tree.Value

	layout Layout
	path   tree.Path
}

// mapped is rebuilt with nothing left out.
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
			member := versions{v.declared.Get(name), v.previous.Get(name), v.live.Get(name), v.layout.Field(name), v.path.Field(name)}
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
	return v.layout.pair(v.declared.Items(), list.Items())
}

func (v versions) isUnchanged() bool { return v.declared.Equal(v.previous) }

func (v versions) yield(owner Ownership, ignored []tree.Path) (tree.Value, bool) {
	switch {
	case v.declared.IsNull():
		return v.declared, !v.layout.IsKeyed()
	case owner.Theirs() && !owner.Ours() && v.path.Within(ignored) && v.isUnchanged():
		return tree.Value{}, false
	case owner.isWhole() && !v.declared.IsScalar():
		return v.borrow(ignored)
	}
	return v.rebuilt(func(part versions) (tree.Value, bool) {
		if v.declared.Kind() == tree.List {
			return part.yield(owner.item(part.declared), ignored)
		}
		return part.yield(owner.Field(part.path[len(v.path)]), ignored)
	}), true
}

// borrow is yield inside an atomic value.
func (v versions) borrow(ignored []tree.Path) (tree.Value, bool) {
	if v.path.Within(ignored) && v.isUnchanged() && !v.live.IsNull() {
		return v.live, true
	}
	return v.rebuilt(func(part versions) (tree.Value, bool) { return part.borrow(ignored) }), true
}

// NotTaken returns paths that cover all of a manifest but the values which
// another manager has taken over. No write of ours has caused drift outside them.
func NotTaken(manifest, live tree.Value, manager string) []tree.Path {
	return notTaken(manifest, OwnershipOf(live, manager), nil)
}

func notTaken(declared tree.Value, owner Ownership, path tree.Path) (paths []tree.Path) {
	switch {
	case !owner.Theirs(), owner.Ours() && owner.isWhole():
		return []tree.Path{path}
	case owner.isWhole():
		return nil
	}
	for name, field := range declared.Fields() {
		paths = append(paths, notTaken(field, owner.Field(name), path.Field(name))...)
	}
	for i, item := range declared.Items() {
		paths = append(paths, notTaken(item, owner.item(item), path.Index(i))...)
	}
	return paths
}

// Spare returns the planned manifest with drift that its plan did not see,
// wherever that plan changes nothing, and the paths of that drift. seen is the
// manifest that the plan started from, and current is seen with the later drift.
func (l Layout) Spare(planned, seen, current tree.Value) (spared tree.Value, paths []tree.Path) {
	var spare func(versions) tree.Value
	spare = func(v versions) tree.Value {
		switch {
		case v.previous.Equal(v.live), v.live.IsNull():
			return v.declared
		case v.isUnchanged() && (v.declared.Kind() != tree.Object || v.live.Kind() != tree.Object):
			paths = append(paths, v.path)
			return v.live
		default:
			return v.mapped(spare)
		}
	}
	spared = spare(versions{planned, seen, current, l, nil})
	return spared, paths
}
