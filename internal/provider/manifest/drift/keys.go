package drift

import (
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// A keyIndex finds a list's items by their keys, in constant time.
type keyIndex struct {
	keys  []tree.Value
	whole map[string][]int
	// partial has an index for each set of names that was asked for.
	partial map[string]map[string][]int
}

func newKeyIndex(keys []tree.Value) *keyIndex {
	return &keyIndex{keys, indexBy(keys, func(key tree.Value) tree.Value { return key }), map[string]map[string][]int{}}
}

func indexBy(keys []tree.Value, part func(tree.Value) tree.Value) map[string][]int {
	index := make(map[string][]int, len(keys))
	for i, key := range keys {
		text := part(key).String()
		index[text] = append(index[text], i)
	}
	return index
}

// equalTo returns the indexes of the items with this key.
func (x *keyIndex) equalTo(key tree.Value) []int {
	if !key.IsWhollyKnown() {
		return nil
	}
	return x.whole[key.String()]
}

// completing returns the indexes of the items whose key has all of this one's
// fields. A manifest may leave part of a key to the server's defaults.
func (x *keyIndex) completing(key tree.Value) []int {
	names := key.Names()
	if len(names) == 0 || !key.IsWhollyKnown() {
		return nil
	}
	id := strings.Join(names, ",")
	if x.partial[id] == nil {
		x.partial[id] = indexBy(x.keys, Layout{Keys: names}.keyOf)
	}
	return x.partial[id][key.String()]
}

// find returns the index of the item that a key stands for, or Unpaired.
func (x *keyIndex) find(key tree.Value) int {
	if found := x.equalTo(key); len(found) > 0 {
		return found[0]
	}
	if found := x.completing(key); len(found) > 0 {
		return found[0]
	}
	return Unpaired
}
