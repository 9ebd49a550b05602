// Package drift tells what the server made of a manifest from what somebody
// changed later, with no knowledge of any kind or field.
//
// Record notes where the server's answer to an apply, or to a dry run, departs
// from the manifest. That answer is what the manifest means. Overlay later
// compares the live object with it, wherever an apply of the manifest would reach.
// Ownership decides only which fields are compared, never whether a value is right.
package drift

import (
	"slices"
	"strconv"

	"terraform.local/asplanned/internal/provider/tree"
)

// A Baseline is the server's answer to one manifest. It is stored in private
// state, so its JSON must stay readable.
type Baseline struct {
	Layout   Layout  `json:"layout,omitzero"`
	Rewrites rewrite `json:"rewrites,omitzero"`
	// Verified is false in a baseline of release 0.1.0, which may hold values that
	// were inferred from ownership, and lacks Extra and Order.
	Verified bool `json:"verified,omitempty"`
}

// A rewrite is how the answer departs from the manifest at one path. The zero
// rewrite, which most paths have, says that it does not.
type rewrite struct {
	// Absent says that the object may lack the value.
	Absent bool `json:"absent,omitempty"`
	// Value is what the server put in its place.
	Value tree.Value `json:"value,omitzero"`
	// Below holds the rewrites of members by name, and of items by their index
	// in the manifest.
	Below map[string]rewrite `json:"below,omitempty"`
	// Key is the merge key under which an item of a keyed list went.
	Key tree.Value `json:"key,omitzero"`
	// Shift is how far an item of an atomic list moved.
	Shift int `json:"shift,omitempty"`
	// Added are the items that the server put into an atomic list, and the
	// undeclared items of ours that it keeps in a keyed one.
	Added []tree.Value `json:"added,omitempty"`
	// Extra are the undeclared members that the server puts into an atomic value,
	// and the undeclared fields of ours that it keeps elsewhere.
	Extra tree.Fields `json:"extra,omitempty"`
	// Order holds the indexes of a keyed list's items, if the server gave them another order.
	Order []int `json:"order,omitempty"`
}

func (r rewrite) isZero() bool {
	return !r.Absent && r.Value.IsNull() && r.Key.IsNull() && r.Shift == 0 && len(r.Below)+len(r.Added)+len(r.Extra)+len(r.Order) == 0
}

func (r rewrite) item(index int) rewrite { return r.Below[strconv.Itoa(index)] }

func (r *rewrite) add(step string, below rewrite) {
	if below.isZero() {
		return
	}
	if r.Below == nil {
		r.Below = map[string]rewrite{}
	}
	r.Below[step] = below
}

// Record returns the baseline for a manifest and the object that the server
// answered it with. It notes nothing at the ignored paths, where the answer may
// hold other people's values.
func Record(manifest, answer tree.Value, options Options) Baseline {
	root := rootOf(answer, LayoutOf(answer), options)
	return Baseline{Layout: root.layout, Rewrites: root.record(manifest, answer), Verified: true}
}

// RecordDryRun is Record for the answer to a dry run on live. That answer no longer
// says which undeclared fields are ours, so their ownership is taken from live.
func RecordDryRun(manifest, answer, live tree.Value, options Options) Baseline {
	root := rootOf(live, LayoutOf(answer).Merged(LayoutOf(live)), options)
	return Baseline{Layout: root.layout, Rewrites: root.record(manifest, answer), Verified: true}
}

func (p place) record(declared, answer tree.Value) rewrite {
	switch {
	case declared.IsNull(), p.isIgnored():
		return rewrite{}
	case declared.Kind() == tree.Object && canHold(answer, tree.Object):
		return p.entering(declared).recordObject(declared, answer)
	case declared.Kind() == tree.List && canHold(answer, tree.List):
		return p.entering(declared).recordList(declared, answer)
	case declared.Equal(answer):
		return rewrite{}
	default:
		return rewrite{Absent: answer.IsNull(), Value: answer}
	}
}

// canHold reports whether a value is a container of this kind, or a missing one.
func canHold(value tree.Value, kind tree.Kind) bool { return value.Kind() == kind || value.IsNull() }

func (p place) recordObject(declared, answer tree.Value) rewrite {
	r := rewrite{Absent: answer.IsNull(), Extra: p.extraMembers(declared, answer)}
	for name, field := range declared.Fields() {
		r.add(name, p.field(name).record(field, answer.Get(name)))
	}
	return r
}

func (p place) recordList(declared, answer tree.Value) rewrite {
	r := rewrite{Absent: answer.IsNull()}
	partners, owners := p.layout.Pair(declared.Items(), answer.Items()), p.owner.items()
	for i, item := range declared.Items() {
		partner := answer.Item(partners[i])
		at := p.item(i, owners(partner))
		below := at.record(item, partner)
		below.Absent = partners[i] == Unpaired
		switch {
		case p.layout.IsKeyed() && at.isIgnored():
			continue
		case below.Absent:
		case !p.layout.IsKeyed():
			below.Shift = partners[i] - i
		case !p.layout.keyOf(item).Equal(p.layout.keyOf(partner)):
			below.Key = p.layout.keyOf(partner)
		}
		r.add(strconv.Itoa(i), below)
	}
	r.Added = leftOver(answer.Items(), partners)
	if p.layout.IsKeyed() {
		r.Added = ownedItems(r.Added, owners, p.layout)
		if order := orderOf(partners); !slices.IsSorted(order) {
			r.Order = order
		}
	}
	return r
}

// orderOf returns the indexes of the paired items, in the order of their partners.
func orderOf(partners []int) []int {
	var order []int
	for i, partner := range partners {
		if partner != Unpaired {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return partners[a] - partners[b] })
	return order
}

// leftOver returns the items that are nobody's partner.
func leftOver(items []tree.Value, partners []int) []tree.Value {
	taken := make([]bool, len(items))
	for _, partner := range partners {
		if partner != Unpaired {
			taken[partner] = true
		}
	}
	var rest []tree.Value
	for i, item := range items {
		if !taken[i] {
			rest = append(rest, item)
		}
	}
	return rest
}
