package drift

import (
	"maps"
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// A Layout says which lists of an object have merge keys. It is read from
// managedFields, which every object carries, so no schema is needed. The items
// of a list share the list's Layout.
type Layout struct {
	// Keys names the merge keys. It is empty for a list that is a set of values,
	// and nil for an atomic list and for anything else.
	Keys   []string          `json:"keys,omitzero"`
	Fields map[string]Layout `json:"fields,omitempty"`
}

// LayoutOf returns what an object's managedFields tell of its lists.
func LayoutOf(object tree.Value) Layout {
	var layout Layout
	for _, entry := range object.Get("metadata", "managedFields").Items() {
		layout.learn(entry.Get("fieldsV1").Without("f:status"))
	}
	return layout
}

// learn reads a FieldsV1 set, whose members are named "f:NAME" for a field,
// "k:KEY" for a keyed item and "v:VALUE" for an item of a set.
func (l *Layout) learn(set tree.Value) {
	for member, below := range set.Fields() {
		switch marker, text, _ := strings.Cut(member, ":"); marker {
		case "f":
			field := l.Field(text)
			field.learn(below)
			if field.IsKeyed() || field.Fields != nil {
				if l.Fields == nil {
					l.Fields = map[string]Layout{}
				}
				l.Fields[text] = field
			}
		case "k":
			l.learnKey(text)
			l.learn(below)
		case "v":
			l.Keys = []string{}
		}
	}
}

// learnKey keeps the names of the longest key.
func (l *Layout) learnKey(text string) {
	// Most keys can be seen to be no longer without being parsed.
	if strings.Count(text, `":`) <= len(l.Keys) {
		return
	}
	if key, err := tree.ParseJSON([]byte(text)); err == nil && len(key.Fields()) > len(l.Keys) {
		l.Keys = key.Names()
	}
}

// Merged returns the layout, completed by another.
func (l Layout) Merged(other Layout) Layout {
	if !l.IsKeyed() {
		l.Keys = other.Keys
	}
	fields := map[string]Layout{}
	maps.Copy(fields, l.Fields)
	for name, field := range other.Fields {
		fields[name] = fields[name].Merged(field)
	}
	l.Fields = fields
	return l
}

// Field returns the layout of a member, or of that member in each item.
func (l Layout) Field(name string) Layout { return l.Fields[name] }

// IsKeyed reports whether this is a list whose items are merged one by one.
func (l Layout) IsKeyed() bool { return l.Keys != nil }

// keyOf returns what identifies an item: its merge keys, or all of it.
func (l Layout) keyOf(item tree.Value) tree.Value {
	if len(l.Keys) == 0 {
		return item.WithoutNulls()
	}
	key := tree.Fields{}
	for _, name := range l.Keys {
		if value := item.Get(name); !value.IsNull() {
			key[name] = value
		}
	}
	return tree.NewObject(key)
}

func (l Layout) keysOf(items []tree.Value) []tree.Value {
	keys := make([]tree.Value, len(items))
	for i, item := range items {
		keys[i] = l.keyOf(item)
	}
	return keys
}
