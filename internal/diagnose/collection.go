package diagnose

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// reordering returns the change of a whole list, if changes only move its elements.
func reordering(o *timeline.Object, changes []Change) (Change, bool) {
	path := changes[0].Path
	for _, c := range changes {
		for !values.Within(c.Path, path) {
			path = path[:len(path)-1]
		}
	}
	whole := Change{path, values.At(o.Plan.Prior, path), values.At(o.Plan.Planned, path)}
	if len(changes) < 2 || !values.SameKind(whole.Before, whole.After) || values.HasKeys(whole.Before) {
		return whole, false
	}
	return whole, slices.Contains(mend.EquivalencesBetween(whole.After, whole.Before), mend.Order)
}

// wholeLists joins the changes of a list of primitives that is filled or emptied into one.
func wholeLists(o *timeline.Object, changes []Change) (joined []Change) {
	for _, c := range changes {
		list := c.container()
		before, after := values.At(o.Plan.Prior, list), values.At(o.Plan.Planned, list)
		if isPlainCollection(before) && isPlainCollection(after) && !values.HasKeys(before) &&
			before.LengthInt()*after.LengthInt() == 0 {
			c = Change{list, before, after}
		}
		if len(joined) == 0 || !joined[len(joined)-1].Path.Equals(c.Path) {
			joined = append(joined, c)
		}
	}
	return joined
}

// container is the path of the collection or the object that a change is in.
func (c Change) container() cty.Path { return c.Path[:max(0, len(c.Path)-1)] }

// pairSpellings joins an element or a key that goes with the one that comes in its place, if the two mean the same.
func pairSpellings(changes []Change) []Change {
	const most = 100 // each is compared with all others
	if len(changes) > most {
		return changes
	}
	paired := slices.Clone(changes)
	for i := 0; i < len(paired); i++ {
		gone := paired[i]
		j := slices.IndexFunc(paired, func(come Change) bool {
			if !gone.After.IsNull() || gone.Before.IsNull() || !come.Before.IsNull() || come.After.IsNull() ||
				!come.container().Equals(gone.container()) {
				return false
			}
			oldKey, oldIsKey := lastKey(gone)
			newKey, newIsKey := lastKey(come)
			if oldIsKey || newIsKey {
				return values.Identical(gone.Before, come.After) && strings.EqualFold(oldKey, newKey)
			}
			return len(mend.EquivalencesBetween(come.After, gone.Before)) > 0
		})
		if j < 0 {
			continue
		}
		paired[i].After = paired[j].After
		if oldKey, isKey := lastKey(gone); isKey {
			newKey, _ := lastKey(paired[j])
			paired[i] = Change{gone.container(), cty.ObjectVal(map[string]cty.Value{oldKey: gone.Before}),
				cty.ObjectVal(map[string]cty.Value{newKey: gone.Before})}
		}
		if paired = slices.Delete(paired, j, j+1); j < i {
			i--
		}
	}
	return paired
}

// lastKey returns the name or the key that a change is under. An element of a list or a set has none.
func lastKey(c Change) (string, bool) {
	if len(c.Path) == 0 {
		return "", true
	}
	key := values.KeyOf(c.Path[len(c.Path)-1])
	return values.Text(key), key.Type() == cty.String && !key.RawEquals(c.Before) && !key.RawEquals(c.After)
}

// joinExchanged takes a list or a set that lacks some elements and has others for one that holds other values.
func joinExchanged(found []Diagnosis) []Diagnosis {
	if len(found) != 2 || found[0].Cause != ServerAdds || found[1].Cause != NotReturned ||
		found[0].Certain != found[1].Certain {
		return found
	}
	changes := slices.Concat(found[0].Changes, found[1].Changes)
	for _, c := range changes {
		if _, isKey := lastKey(c); isKey || !c.container().Equals(changes[0].container()) {
			return found
		}
	}
	found[0].Cause, found[0].Changes = OtherValue, changes
	return found[:1]
}
