// Package drift tells what the server made of a manifest from what somebody
// changed later, with no knowledge of any kind or field.
//
// After an apply, Record notes where the server's answer departs from the
// manifest. Whatever that answer was is by definition what the manifest means.
// Overlay later compares the live object with it, at the manifest's paths only.
package drift

import (
	"strconv"

	"terraform.local/asplanned/internal/provider/tree"
)

// A Baseline is the server's answer to one manifest. It is stored in private
// state, so its JSON must stay readable.
type Baseline struct {
	Layout   Layout  `json:"layout,omitzero"`
	Rewrites rewrite `json:"rewrites,omitzero"`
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
	// Added are the items that the server put into an atomic list.
	Added []tree.Value `json:"added,omitempty"`
}

func (r rewrite) item(index int) rewrite { return r.Below[strconv.Itoa(index)] }

func (r *rewrite) add(step string, below rewrite) {
	if !below.Absent && below.Value.IsNull() && below.Below == nil && below.Key.IsNull() && below.Shift == 0 && below.Added == nil {
		return
	}
	if r.Below == nil {
		r.Below = map[string]rewrite{}
	}
	r.Below[step] = below
}

// Record returns the baseline for a manifest and the object that the server
// answered it with.
func Record(manifest, answer tree.Value) Baseline {
	layout := LayoutOf(answer)
	return Baseline{Layout: layout, Rewrites: record(manifest, answer, layout)}
}

func record(declared, answer tree.Value, layout Layout) rewrite {
	switch {
	case declared.IsNull():
		return rewrite{}
	case declared.Kind() == tree.Object && canHold(answer, tree.Object):
		return recordObject(declared, answer, layout)
	case declared.Kind() == tree.List && canHold(answer, tree.List):
		return recordList(declared, answer, layout)
	case declared.Equal(answer):
		return rewrite{}
	default:
		return rewrite{Absent: answer.IsNull(), Value: answer}
	}
}

// canHold reports whether a value is a container of this kind, or a missing one.
func canHold(value tree.Value, kind tree.Kind) bool { return value.Kind() == kind || value.IsNull() }

func recordObject(declared, answer tree.Value, layout Layout) rewrite {
	var r rewrite
	for name, field := range declared.Fields() {
		r.add(name, record(field, answer.Get(name), layout.Field(name)))
	}
	// An empty object that the server keeps, such as emptyDir, means something.
	// One that holds only other people's fields goes when they do.
	r.Absent = answer.IsNull() || len(answer.Fields()) > 0 && setsNothing(declared)
	return r
}

func setsNothing(object tree.Value) bool {
	for _, field := range object.Fields() {
		if !field.IsNull() {
			return false
		}
	}
	return true
}

func recordList(declared, answer tree.Value, layout Layout) rewrite {
	r := rewrite{Absent: answer.IsNull()}
	partners := layout.pair(declared.Items(), answer.Items())
	for i, item := range declared.Items() {
		partner := answer.Item(partners[i])
		below := record(item, partner, layout)
		switch below.Absent = partners[i] == unpaired; {
		case below.Absent:
		case !layout.IsKeyed():
			below.Shift = partners[i] - i
		case !layout.keyOf(item).Equal(layout.keyOf(partner)):
			below.Key = layout.keyOf(partner)
		}
		r.add(strconv.Itoa(i), below)
	}
	if !layout.IsKeyed() {
		r.Added = leftOver(answer.Items(), partners)
	}
	return r
}

// leftOver returns the items that are nobody's partner.
func leftOver(items []tree.Value, partners []int) []tree.Value {
	taken := make([]bool, len(items))
	for _, partner := range partners {
		if partner != unpaired {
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
