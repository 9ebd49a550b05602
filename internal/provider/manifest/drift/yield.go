package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Yield returns what to send of a manifest so that the object stays as it is under
// the ignored paths, except where the manifest itself has changed since the
// previous one. A part that others have taken over or removed is left out. Any
// other goes back as the server has it. The null that stands for a removed item of
// a keyed list is left out too.
func Yield(manifest, previous, live tree.Value, manager string, ignored []tree.Path) tree.Value {
	if live.IsNull() {
		return manifest
	}
	kept, _ := versions{manifest, previous, live, LayoutOf(live), nil}.yield(OwnershipOf(live, manager), ignored)
	return kept
}

// staysAsItIs reports whether the apply must not touch this part.
func (v versions) staysAsItIs(ignored []tree.Path) bool {
	return v.path.Within(ignored) && v.isUnchanged()
}

func (v versions) yield(owner Ownership, ignored []tree.Path) (tree.Value, bool) {
	stays := v.staysAsItIs(ignored)
	switch {
	case v.declared.IsNull():
		return v.declared, !v.layout.IsKeyed()
	case stays && (v.live.IsNull() || owner.Theirs() && !owner.Ours()):
		return tree.Value{}, false
	case stays && v.declared.IsScalar():
		return v.live, true
	case v.declared.Kind() == tree.List && v.layout.IsKeyed():
		return v.yieldItems(owner, ignored), true
	case v.declared.Kind() == tree.List, v.declared.Kind() == tree.Object && owner.isWhole():
		return v.yieldAtomic(ignored)
	}
	kept := v.rebuilt(func(part versions) (tree.Value, bool) {
		return part.yield(owner.Field(part.path[len(v.path)]), ignored)
	})
	// Leaving out an undeclared field of ours would remove it.
	return v.withUndeclared(kept, ignored, func(name string) tree.Value {
		return ownedPart(v.live.Get(name), owner.Field(name), v.layout.Field(name))
	}), true
}

func (v versions) yieldItems(owner Ownership, ignored []tree.Path) tree.Value {
	owners := owner.items()
	kept := v.rebuilt(func(part versions) (tree.Value, bool) {
		if part.live.IsNull() && !part.path.Within(ignored) {
			// An item that is made anew needs all of its fields.
			return part.yield(Ownership{}, nil)
		}
		return part.yield(owners(part.live), ignored)
	})
	if !v.path.Within(ignored) {
		return kept
	}
	items := slices.Concat(kept.Items(), ownedItems(v.newItems(), owners, v.layout))
	partners := v.layout.Partners(items, v.live.Items())
	if reorderedByUs := !slices.IsSorted(orderOf(v.partnersIn(v.previous))); reorderedByUs || slices.Contains(partners, Unpaired) {
		return tree.NewList(items...)
	}
	inLiveOrder := make([]tree.Value, 0, len(items))
	for _, i := range orderOf(partners) {
		inLiveOrder = append(inLiveOrder, items[i])
	}
	return tree.NewList(inLiveOrder...)
}

// yieldAtomic is yield inside an atomic value, which is always sent whole.
func (v versions) yieldAtomic(ignored []tree.Path) (tree.Value, bool) {
	if v.staysAsItIs(ignored) {
		return v.live, !v.live.IsNull()
	}
	kept := v.rebuilt(func(part versions) (tree.Value, bool) {
		if v.declared.Kind() == tree.List && part.live.IsNull() {
			return part.declared, true
		}
		return part.yieldAtomic(ignored)
	})
	return v.withUndeclared(kept, ignored, func(name string) tree.Value { return v.live.Get(name) }), true
}

// withUndeclared adds to an object the ignored live members that no manifest has set.
func (v versions) withUndeclared(object tree.Value, ignored []tree.Path, keep func(name string) tree.Value) tree.Value {
	if object.Kind() != tree.Object || len(ignored) == 0 {
		return object
	}
	for name := range v.live.Fields() {
		if member := v.member(name); member.declared.IsNull() && member.staysAsItIs(ignored) && !keep(name).IsNull() {
			object = object.With(name, keep(name))
		}
	}
	return object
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
	owners := owner.items()
	for i, item := range declared.Items() {
		paths = append(paths, notTaken(item, owners(item), path.Index(i))...)
	}
	return paths
}
