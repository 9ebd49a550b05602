package drift

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// Ownership says who manages one part of an object, and what lies below it.
type Ownership struct {
	ours   tree.Value // a FieldsV1 set, or null
	theirs []tree.Value
}

// OwnershipOf reads an object's managedFields. Ours is what manager has applied.
func OwnershipOf(object tree.Value, manager string) Ownership {
	var o Ownership
	for _, entry := range object.Get("metadata", "managedFields").Items() {
		if IsApplyBy(entry, manager) {
			o.ours = entry.Get("fieldsV1")
		} else {
			o.theirs = append(o.theirs, entry.Get("fieldsV1"))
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

// isWhole reports whether this part is managed as one value, as a scalar or an
// atomic list is.
func (o Ownership) isWhole() bool {
	hasMembers := func(set tree.Value) bool { return len(set.Fields()) > 0 }
	return (o.Ours() || o.Theirs()) && !hasMembers(o.ours) && !slices.ContainsFunc(o.theirs, hasMembers)
}

// Field returns the ownership of a member.
func (o Ownership) Field(name string) Ownership {
	return o.below(func(set tree.Value) tree.Value { return set.Get("f:" + name) })
}

// item returns the ownership of an item of a keyed list.
func (o Ownership) item(item tree.Value) Ownership {
	return o.below(func(set tree.Value) (found tree.Value) {
		for _, member := range set.Names() {
			marker, text, _ := strings.Cut(member, ":")
			key, err := tree.ParseJSON([]byte(text))
			switch {
			case err != nil, marker != "k" && marker != "v":
			case covers(item, key):
				return set.Get(member)
			// The item may leave part of its key to the server's defaults.
			case marker == "k" && found.IsNull() && covers(key, Layout{Keys: key.Names()}.keyOf(item)):
				found = set.Get(member)
			}
		}
		return found
	})
}

func (o Ownership) below(step func(set tree.Value) tree.Value) Ownership {
	next := Ownership{ours: step(o.ours)}
	for _, set := range o.theirs {
		if set = step(set); !set.IsNull() {
			next.theirs = append(next.theirs, set)
		}
	}
	return next
}

// Presume reconstructs the answer to an apply that was not recorded, because
// another provider made it. Whoever changes a field takes it over, so one that
// manager still owns is as that apply left it. For the others there is only
// predicted: a dry run, or failing that the manifest itself.
func Presume(live, predicted tree.Value, manager string) tree.Value {
	answer := presume(live, predicted, OwnershipOf(live, manager), LayoutOf(live))
	return answer.With("metadata", answer.Get("metadata").With("managedFields", live.Get("metadata", "managedFields")))
}

func presume(live, predicted tree.Value, owner Ownership, layout Layout) tree.Value {
	switch {
	case owner.Ours() && owner.isWhole():
		return live
	case !owner.Ours():
		return predicted
	case predicted.Kind() == tree.List:
		partners := layout.pair(predicted.Items(), live.Items())
		var items []tree.Value
		for i, item := range predicted.Items() {
			partner, itemOwner := live.Item(partners[i]), owner.item(item)
			if droppedByServer := partner.IsNull() && itemOwner.Ours(); !droppedByServer {
				items = append(items, presume(partner, item, itemOwner, layout))
			}
		}
		return tree.NewList(items...)
	case predicted.Kind() == tree.Object && !live.IsNull():
		fields := tree.Fields{}
		for _, name := range append(predicted.Names(), live.Names()...) {
			if _, done := fields[name]; !done {
				fields[name] = presume(live.Get(name), predicted.Get(name), owner.Field(name), layout.Field(name))
			}
		}
		return tree.NewObject(fields)
	default:
		return live
	}
}
