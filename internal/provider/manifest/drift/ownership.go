package drift

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// Ownership says who manages one part of an object, and what lies below it.
type Ownership struct {
	ours   tree.Value // a FieldsV1 set, or null
	theirs []claim
}

// A claim is another manager's FieldsV1 set.
type claim struct {
	manager string
	set     tree.Value
}

// OwnershipOf reads an object's managedFields. Ours is what manager has applied.
func OwnershipOf(object tree.Value, manager string) Ownership {
	var o Ownership
	for _, entry := range object.Get("metadata", "managedFields").Items() {
		if IsApplyBy(entry, manager) {
			o.ours = entry.Get("fieldsV1")
		} else {
			o.theirs = append(o.theirs, claim{entry.Get("manager").Text(), entry.Get("fieldsV1")})
		}
	}
	return o
}

// IsApplyBy reports whether an entry of managedFields is a manager's apply to
// the object itself.
func IsApplyBy(entry tree.Value, manager string) bool {
	return entry.Get("manager").Text() == manager && entry.Get("operation").Text() == "Apply" && entry.Get("subresource").IsNull()
}

// Ours reports whether we manage this part, or something below it.
func (o Ownership) Ours() bool { return !o.ours.IsNull() }

// Theirs reports whether another manager does.
func (o Ownership) Theirs() bool { return len(o.theirs) > 0 }

// Others names the other managers, sorted.
func (o Ownership) Others() []string {
	var names []string
	for _, other := range o.theirs {
		names = append(names, other.manager)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func hasMembers(set tree.Value) bool { return len(set.Fields()) > 0 }

// isWhole reports whether this part is managed as one value, as a scalar, an
// atomic list and an atomic map are.
func (o Ownership) isWhole() bool {
	return (o.Ours() || o.Theirs()) && !hasMembers(o.ours) && !slices.ContainsFunc(o.theirs, func(c claim) bool { return hasMembers(c.set) })
}

// ownsItself reports whether a set claims the part itself, and not only what is below it.
func ownsItself(set tree.Value) bool { return !set.IsNull() && (!hasMembers(set) || set.Has(".")) }

// isOnlyOurItem reports whether an item of a keyed list leaves if we stop sending it.
func (o Ownership) isOnlyOurItem() bool {
	return ownsItself(o.ours) && !slices.ContainsFunc(o.theirs, func(c claim) bool { return ownsItself(c.set) })
}

// Field returns the ownership of a member.
func (o Ownership) Field(name string) Ownership {
	member := "f:" + name
	next := Ownership{ours: o.ours.Get(member)}
	for _, other := range o.theirs {
		if set := other.set.Get(member); !set.IsNull() {
			next.theirs = append(next.theirs, claim{other.manager, set})
		}
	}
	return next
}

// items returns a function that gives the ownership of an item of a keyed list.
func (o Ownership) items() func(item tree.Value) Ownership {
	ours := itemSets(o.ours)
	var theirs []func(tree.Value) tree.Value
	for _, other := range o.theirs {
		theirs = append(theirs, itemSets(other.set))
	}
	return func(item tree.Value) Ownership {
		next := Ownership{ours: ours(item)}
		for i, other := range o.theirs {
			if set := theirs[i](item); !set.IsNull() {
				next.theirs = append(next.theirs, claim{other.manager, set})
			}
		}
		return next
	}
}

// itemSets returns a function that finds an item's part of a list's FieldsV1 set.
func itemSets(list tree.Value) func(item tree.Value) tree.Value {
	var keys, sets []tree.Value
	var layout Layout
	for _, member := range list.Names() {
		marker, text, _ := strings.Cut(member, ":")
		if marker != "k" && marker != "v" {
			continue
		}
		key, err := tree.ParseJSON([]byte(text))
		if err != nil {
			continue
		}
		if marker == "k" && len(key.Fields()) > len(layout.Keys) {
			layout.Keys = key.Names()
		}
		keys, sets = append(keys, key), append(sets, list.Get(member))
	}
	if len(keys) == 0 {
		return func(tree.Value) tree.Value { return tree.Value{} }
	}
	index, found := newKeyIndex(keys), tree.NewList(sets...)
	return func(item tree.Value) tree.Value { return found.Item(index.find(layout.keyOf(item))) }
}

// ownedPart returns what only we own of a value, or null.
func ownedPart(value tree.Value, owner Ownership, layout Layout) tree.Value {
	switch {
	case !owner.Ours(), !hasMembers(owner.ours) && owner.Theirs():
		return tree.Value{}
	case !hasMembers(owner.ours):
		return value
	case value.Kind() == tree.List:
		if items := ownedItems(value.Items(), owner.items(), layout); len(items) > 0 {
			return tree.NewList(items...)
		}
		return tree.Value{}
	}
	fields := tree.Fields{}
	for name, field := range value.Fields() {
		if part := ownedPart(field, owner.Field(name), layout.Field(name)); !part.IsNull() && !slices.Contains(layout.Keys, name) {
			fields[name] = part
		}
	}
	if len(fields) == 0 {
		return tree.Value{}
	}
	return tree.NewObject(fields)
}

// ownedItems returns what only we own of the items of a keyed list, each with its key.
func ownedItems(items []tree.Value, owners func(tree.Value) Ownership, layout Layout) (owned []tree.Value) {
	for _, item := range items {
		owner := owners(item)
		if owner.isOnlyOurItem() {
			owned = append(owned, item)
		} else if part := ownedPart(item, owner, layout); !part.IsNull() {
			for name, value := range layout.keyOf(item).Fields() {
				part = part.With(name, value)
			}
			owned = append(owned, part)
		}
	}
	return owned
}
