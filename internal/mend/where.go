package mend

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Where names objects by their arguments. It maps a path to the text of the value that
// must stand there, in the state or in the configuration. An empty one names every object.
type Where map[string]string

func decodeWhere(value cty.Value) (Where, *ArgumentError) {
	mistake := invalid(whereArgument, `where takes one or more arguments with plain values, as in { name = "web" }.`)
	if !values.IsContainer(value) || !values.HasKeys(value) || value.LengthInt() == 0 {
		return nil, mistake
	}
	w := Where{}
	for key, element := range value.Elements() {
		if !isPrimitive(element) {
			return nil, mistake
		}
		if detail := PathMistake(key.AsString()); detail != "" {
			return nil, &ArgumentError{whereArgument, detail}
		}
		w[key.AsString()] = textOf(element)
	}
	return w, nil
}

func (w Where) encode() cty.Value {
	entries := map[string]cty.Value{}
	for path, text := range w {
		entries[path] = cty.StringVal(text)
	}
	return cty.ObjectVal(entries)
}

func (w Where) paths() []string { return slices.Sorted(maps.Keys(w)) }

func (w Where) check(object *schema.Object) error {
	for _, path := range w.paths() {
		found, err := resolve(object, path)
		switch shape := found.shape; {
		case err != nil:
			return fmt.Errorf("in where, %w", err)
		case found.writeOnly:
			return fmt.Errorf("in where, %q is write-only, so it is in no state", path)
		case !shape.Type.IsPrimitiveType() && !shape.IsDynamic():
			return fmt.Errorf("in where, %q is not a string, a number or a bool. Name a value inside it", path)
		}
	}
	return nil
}

// A subject is the object that a call is about, as a Where sees it.
type subject struct {
	shape         schema.Shape
	state, config cty.Value
}

// textsAt returns what the object holds at a path. For one that is yet to be created, open reports
// that the value is not known. Such an object counts as named, since the final plan must keep what
// the first one knew, and a mend that stops acting can do so, unlike one that starts.
func (s subject) textsAt(path string) (texts []string, open bool) {
	for _, v := range slices.Concat(valuesAt(s.shape, s.state, path), valuesAt(s.shape, s.config, path)) {
		if isPrimitive(v) {
			texts = append(texts, textOf(v))
		}
		open = open || !v.IsKnown() && s.state.IsNull()
	}
	return texts, open
}

func (w Where) names(s subject) bool {
	for path, text := range w {
		if texts, open := s.textsAt(path); !open && !slices.Contains(texts, text) {
			return false
		}
	}
	return true
}

// A whereIndex finds the mends for an object without trying each. It holds
// their positions in a list, by the first path of their Where and its text.
type whereIndex struct {
	general []int
	byValue map[string]map[string][]int
}

func newWhereIndex(mends []*Mend) whereIndex {
	index := whereIndex{byValue: map[string]map[string][]int{}}
	for i, m := range mends {
		if len(m.Where) == 0 {
			index.general = append(index.general, i)
			continue
		}
		path := m.Where.paths()[0]
		if index.byValue[path] == nil {
			index.byValue[path] = map[string][]int{}
		}
		index.byValue[path][m.Where[path]] = append(index.byValue[path][m.Where[path]], i)
	}
	return index
}

// candidates returns, in order, the positions of the mends that may name an object.
func (x whereIndex) candidates(s subject) []int {
	found := slices.Clone(x.general)
	for path, byText := range x.byValue {
		texts, open := s.textsAt(path)
		if open {
			texts = slices.Collect(maps.Keys(byText))
		}
		for _, text := range texts {
			found = append(found, byText[text]...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
