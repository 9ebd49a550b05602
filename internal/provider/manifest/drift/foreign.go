package drift

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// A ForeignPart is a part of an object that other managers hold.
type ForeignPart struct {
	// Path leads to the part or, for an item that the manifest lacks, to its list.
	Path tree.Path
	// Key is the merge key of such an item, and otherwise null.
	Key      tree.Value
	Managers []string
}

// String returns the part's path and its managers, for a warning.
func (p ForeignPart) String() string {
	path := p.Path.String()
	if !p.Key.IsNull() {
		path += "[" + p.Key.String() + "]"
	}
	return fmt.Sprintf("%s, set by %q", path, strings.Join(p.Managers, ", "))
}

// Additions returns the members and the items that others have added to the maps
// and keyed lists of a manifest. An addition to an atomic value is drift instead.
func Additions(manifest, live tree.Value, options Options) []ForeignPart {
	return rootOf(live, LayoutOf(live), options).additions(manifest, live)
}

func (p place) additions(declared, live tree.Value) (parts []ForeignPart) {
	if p.isIgnored() || !p.owner.Theirs() || p.owner.isWhole() || declared.Kind() != live.Kind() {
		return nil
	}
	for _, name := range live.Names() {
		member := p.field(name)
		switch {
		case !declared.Get(name).IsNull():
			parts = append(parts, member.additions(declared.Get(name), live.Get(name))...)
		// Controllers give most objects annotations or finalizers, and metadata is not a map.
		case slices.Equal(p.path, tree.Path{"metadata"}), slices.Contains(p.layout.Keys, name):
		case member.owner.Theirs() && !member.isIgnored():
			parts = append(parts, ForeignPart{Path: member.path, Managers: member.owner.Others()})
		}
	}
	partners, owners := p.layout.Partners(declared.Items(), live.Items()), p.owner.items()
	for i, partner := range partners {
		parts = append(parts, p.item(i, owners(live.Item(partner))).additions(declared.Item(i), live.Item(partner))...)
	}
	for _, item := range leftOver(live.Items(), partners) {
		if owner := owners(item); owner.Theirs() {
			parts = append(parts, ForeignPart{p.path, p.layout.keyOf(item), owner.Others()})
		}
	}
	return parts
}

// NotRemoved returns what a manifest drops from the previous one, and the server's
// answer still has because other managers have set it too.
func NotRemoved(manifest, previous, answer tree.Value, manager string) []ForeignPart {
	// The walk follows the previous manifest, since that has the removed parts.
	return notRemoved(versions{previous, manifest, answer, LayoutOf(answer), nil}, OwnershipOf(answer, manager))
}

func notRemoved(v versions, owner Ownership) (parts []ForeignPart) {
	was, is := v.declared, v.previous
	switch {
	case was.IsNull(), v.live.IsNull(), !owner.Theirs(), v.isUnchanged():
		return nil
	case is.IsNull() && (owner.isWhole() || was.IsScalar()):
		return []ForeignPart{{Path: v.path, Managers: owner.Others()}}
	case owner.isWhole():
		return nil
	}
	owners := owner.items()
	v.mapped(func(part versions) tree.Value {
		switch {
		case was.Kind() == tree.Object:
			parts = append(parts, notRemoved(part, owner.Field(part.path[len(v.path)]))...)
		case part.previous.IsNull() && !part.live.IsNull() && owners(part.live).Theirs():
			parts = append(parts, ForeignPart{v.path, v.layout.keyOf(part.live), owners(part.live).Others()})
		default:
			parts = append(parts, notRemoved(part, owners(part.live))...)
		}
		return part.declared
	})
	return parts
}
