package tree

import (
	"slices"
	"strconv"
)

// An Edit is a new value for one path.
type Edit struct {
	Path  Path  `json:"path"`
	Value Value `json:"value"`
}

// Edits returns what turns one value into another, at the deepest paths that can
// say it. A null member counts as a missing one.
func Edits(from, to Value) []Edit { return appendEdits(nil, nil, from, to) }

func appendEdits(edits []Edit, path Path, from, to Value) []Edit {
	switch {
	case from.Equal(to):
	case from.kind == Object && to.kind == Object:
		for _, name := range memberNames(from, to) {
			edits = appendEdits(edits, path.Field(name), from.fields[name], to.fields[name])
		}
	case from.kind == List && to.kind == List && len(from.items) == len(to.items):
		for i := range from.items {
			edits = appendEdits(edits, path.Index(i), from.items[i], to.items[i])
		}
	default:
		edits = append(edits, Edit{path, to})
	}
	return edits
}

// memberNames returns the names that any of the objects has, sorted.
func memberNames(objects ...Value) []string {
	var names []string
	for _, object := range objects {
		for name := range object.fields {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// WithAt returns the value with the part at a path replaced. Missing objects on
// the way are made. An index past a list's end changes nothing.
func (v Value) WithAt(path Path, part Value) Value {
	if len(path) == 0 {
		return part
	}
	if v.kind != List {
		return v.With(path[0], v.fields[path[0]].WithAt(path[1:], part))
	}
	index, err := strconv.Atoi(path[0])
	if err != nil || index < 0 || index >= len(v.items) {
		return v
	}
	items := slices.Clone(v.items)
	items[index] = items[index].WithAt(path[1:], part)
	return v.WithItems(items)
}

// Only returns the value less the members that no path leads to or through. A
// list that a path leads into is kept whole.
func (v Value) Only(paths []Path) Value {
	if v.kind != Object || slices.ContainsFunc(paths, func(path Path) bool { return len(path) == 0 }) {
		return v
	}
	below := map[string][]Path{}
	for _, path := range paths {
		if v.Has(path[0]) {
			below[path[0]] = append(below[path[0]], path[1:])
		}
	}
	fields := make(Fields, len(below))
	for name, rest := range below {
		fields[name] = v.fields[name].Only(rest)
	}
	return v.WithFields(fields)
}
