package drift

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Options narrow what counts as drift.
type Options struct {
	// Ignored are paths of the manifest whose changes do not count.
	Ignored []tree.Path
	// OtherVersion says that the object was read in another API version, where a
	// field that is missing may only have moved.
	OtherVersion bool
}

// Overlay returns the manifest with each value that has drifted replaced by the
// live one, so that Terraform shows an ordinary diff against the configuration.
// All else keeps its spelling and its type. A value that was removed becomes
// null, which ignore_changes can still address.
func (b Baseline) Overlay(manifest, live tree.Value, options Options) tree.Value {
	// An empty list tells nothing of its keys; a later writer's entry does.
	root := place{Options: &options, layout: LayoutOf(live).merged(b.Layout), rewrite: b.Rewrites}
	shown, _ := root.overlay(manifest, live)
	return shown
}

// A place is one path of the manifest, with what is known about it.
type place struct {
	*Options
	path    tree.Path
	layout  Layout
	rewrite rewrite
	// inCollection says that a Terraform map, list or set fixes the type here.
	inCollection bool
}

func (p place) field(name string) place {
	return place{p.Options, p.path.Field(name), p.layout.Field(name), p.rewrite.Below[name], p.inCollection}
}

func (p place) item(index int) place {
	return place{p.Options, p.path.Index(index), p.layout, p.rewrite.item(index), p.inCollection}
}

func (p place) overlay(declared, live tree.Value) (tree.Value, bool) {
	p.inCollection = p.inCollection || declared.IsCollection()
	switch rewritten := p.rewrite.Value; {
	case declared.IsNull(), p.path.Within(p.Ignored), live.IsNull() && (p.rewrite.Absent || p.OtherVersion):
		return declared, false
	case !rewritten.IsNull() && rewritten.Equal(live):
		return declared, false
	case rewritten.IsNull() && declared.Kind() == tree.Object && canHold(live, tree.Object):
		return p.overlayObject(declared, live)
	case declared.Equal(live):
		return declared, false
	case rewritten.IsNull() && declared.Kind() == tree.List && canHold(live, tree.List):
		if p.layout.IsKeyed() {
			return p.overlayKeyed(declared, live)
		}
		return p.overlayAtomic(declared, live)
	case live.IsNull():
		return declared.AsNull(), true
	default:
		return live, true
	}
}

func (p place) overlayObject(declared, live tree.Value) (tree.Value, bool) {
	if live.IsNull() && setsNothing(declared) {
		return declared.AsNull(), true
	}
	var fields tree.Fields
	for name, field := range declared.Fields() {
		if shown, drifted := p.field(name).overlay(field, live.Get(name)); drifted {
			if fields == nil {
				fields = maps.Clone(declared.Fields())
			}
			if p.inCollection {
				shown = keepingType(shown, field)
			}
			fields[name] = shown
		}
	}
	if fields == nil {
		return declared, false
	}
	return declared.WithFields(fields), true
}

// keepingType returns a drifted value in the declared one's type, or null if the
// drift cannot show in that type. Terraform crashes when ignore_changes puts a
// value of another type into a collection.
func keepingType(shown, declared tree.Value) tree.Value {
	if converted, ok := shown.InTypeOf(declared); ok && !converted.Equal(declared) {
		return converted
	}
	return declared.AsNull()
}

// overlayKeyed follows each item by its merge key. Order, and other people's
// items, do not count. A removed item leaves a null, since ignore_changes and
// sensitive() go by index, and must not pass to the item after it.
func (p place) overlayKeyed(declared, live tree.Value) (tree.Value, bool) {
	keys := p.layout.keysOf(live.Items())
	var items []tree.Value
	anyDrifted := false
	for i, item := range declared.Items() {
		below := p.item(i)
		partner := live.Item(below.find(p.layout.keyOf(item), keys))
		shown, drifted := below.overlay(item, partner)
		if drifted && partner.IsNull() {
			shown = item.AsNull()
		}
		items, anyDrifted = append(items, shown), anyDrifted || drifted
	}
	if !anyDrifted {
		return declared, false
	}
	for len(items) > 0 && items[len(items)-1].IsNull() {
		items = items[:len(items)-1]
	}
	return declared.WithItems(items), true
}

// find returns the index of the live item that a declared key stands for.
func (p place) find(declared tree.Value, keys []tree.Value) int {
	if index := slices.IndexFunc(keys, declared.Equal); index >= 0 {
		return index
	}
	if !p.rewrite.Key.IsNull() {
		return slices.IndexFunc(keys, p.rewrite.Key.Equal)
	}
	return slices.IndexFunc(keys, func(key tree.Value) bool { return covers(key, declared) })
}

// overlayAtomic handles a list without merge keys, which the manifest sets as a
// whole: here an item more, or another order, is drift.
func (p place) overlayAtomic(declared, live tree.Value) (tree.Value, bool) {
	var items []tree.Value
	if positions, ok := p.positions(declared, live); ok {
		items = slices.Clone(declared.Items())
		for i, position := range positions {
			if position != unpaired {
				items[i], _ = p.item(i).overlay(items[i], live.Item(position))
			}
		}
	} else {
		items = p.respell(declared, live)
	}
	if slices.EqualFunc(items, declared.Items(), tree.Value.Equal) {
		return declared, false
	}
	return declared.WithItems(items), true
}

// positions returns where each declared item is, provided that the list is as
// long as it was and the server's own items are as they were.
func (p place) positions(declared, live tree.Value) ([]int, bool) {
	positions := make([]int, len(declared.Items()))
	length := len(p.rewrite.Added)
	for i := range positions {
		below := p.rewrite.item(i)
		if below.Absent {
			positions[i] = unpaired
			continue
		}
		length++
		if positions[i] = i + below.Shift; positions[i] < 0 || positions[i] >= len(live.Items()) {
			return nil, false
		}
	}
	return positions, length == len(live.Items()) &&
		slices.EqualFunc(leftOver(live.Items(), positions), p.rewrite.Added, tree.Value.Equal)
}

// respell returns the live items in the manifest's terms: an item that is still
// a declared one gets that one's spelling, and the server's own are left out.
func (p place) respell(declared, live tree.Value) []tree.Value {
	used := make([]bool, len(declared.Items()))
	added := slices.Clone(p.rewrite.Added)
	var items []tree.Value
next:
	for _, item := range live.Items() {
		for i, candidate := range declared.Items() {
			// An item that the server dropped has no baseline to recognise it by.
			if used[i] || p.rewrite.item(i).Absent && !candidate.Equal(item) {
				continue
			}
			if _, drifted := p.item(i).overlay(candidate, item); !drifted {
				used[i], items = true, append(items, candidate)
				continue next
			}
		}
		if index := slices.IndexFunc(added, item.Equal); index >= 0 {
			added = slices.Delete(added, index, index+1)
		} else {
			items = append(items, item)
		}
	}
	return items
}
