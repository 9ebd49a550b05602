// Package history judges whether an updated object ends where a fresh create of the
// same configuration does. Unlike the rules of package contract, it rests on heuristics.
package history

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/schema"
	"terraform.local/asplanned/internal/values"
)

// A Transition is an object that was created from one configuration, and then
// updated in place to another. The history rule wants it to end where a fresh
// create of the second does.
type Transition struct {
	Object *schema.Object
	// From and To are the configurations, and Created and Updated the refreshed
	// states that they led to.
	From, To, Created, Updated cty.Value
	// Legacy is set for the SDK that cannot tell null from zero.
	Legacy bool
}

// The kinds of violation of the history rule: the ways in which an object's past shows in it.
const (
	Removed contract.Kind = "removed-argument-stays"
	Moved   contract.Kind = "moved-between-elements"
	Stale   contract.Kind = "stale-computed-value"
	// Astray is a value that the update changed, but to another than a create gives.
	Astray contract.Kind = "update-differs-from-create"
	// kept is no fault, but may explain a value that is astray.
	kept contract.Kind = "kept-from-creation"
)

// Describe puts one of those kinds into words.
func Describe(kind contract.Kind) string { return descriptions[kind] }

var descriptions = map[contract.Kind]string{
	Removed: "a removed argument stays",
	Moved:   "a value has moved between elements",
	Stale:   "a computed value is stale",
	Astray:  "the update computes another value",
}

// A Divergence is a place at which a fresh object has Want, and the updated one Got.
type Divergence struct {
	contract.Mismatch
	Trace contract.Kind
	key   string
}

// Diverge lists the places at which the updated object differs from a fresh one,
// both made between start and end. It leaves out what is merely spelt otherwise,
// and finds nothing where the two cannot be expected to agree:
//
//   - a write-only argument has changed, which no plan can see;
//   - the provider has kept an argument's old spelling, and all that derives from it;
//   - the fresh object starts from the clock, and the updated one from a given time.
func (t Transition) Diverge(fresh cty.Value, start, end time.Time) []Divergence {
	c := comparison{
		Transition: t, from: flatten(t.Object, t.From), to: flatten(t.Object, t.To),
		created: flatten(t.Object, t.Created), updated: flatten(t.Object, t.Updated), fresh: flatten(t.Object, fresh),
	}
	for key, l := range union(c.from, c.to) {
		if l.shape.Field.WriteOnly && !t.same(c.from.at(key), c.to.at(key)) {
			return nil
		}
	}
	var found []Divergence
	places := union(c.fresh, c.updated)
	for _, key := range slices.Sorted(maps.Keys(places)) {
		l, want, got := places[key], c.fresh.at(key), c.updated.at(key)
		switch {
		case t.same(want, got), values.KeyOf(l.path[0]).RawEquals(cty.StringVal("timeouts")), c.onlyReordered(l, fresh):
		case isBetween(want, start, end) && !isBetween(got, start, end) && !got.IsNull():
			return nil
		case c.to.has(key) && t.same(got, c.to.at(key)):
		case c.to.has(key), l.set != "" && c.to.hasBelow(l.set+"{") && (!c.fresh.hasBelow(l.member) || !c.updated.hasBelow(l.member)):
			return nil
		default:
			found = append(found, Divergence{contract.Mismatch{Path: l.path, Want: want, Got: got}, c.trace(key, l), key})
		}
	}
	return found
}

type comparison struct {
	Transition
	from, to, created, updated, fresh leaves
}

func union(a, b leaves) leaves {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// same takes an empty string for null, as most APIs do.
func (t Transition) same(a, b cty.Value) bool {
	absent := func(v cty.Value) bool { return v.IsNull() || isZero(v) && (t.Legacy || v.Type() == cty.String) }
	return absent(a) && absent(b) || a.RawEquals(b)
}

func (c comparison) trace(key string, l leaf) contract.Kind {
	got := c.updated.at(key)
	unchanged := c.same(got, c.created.at(key))
	switch {
	case unchanged && c.from.has(key) && !c.ownerLeft(l.path):
		return Removed
	case c.isBirthmark(key, l):
		return kept
	case unchanged && c.ownerLeft(l.path):
		return Moved
	}
	trace := Astray
	if unchanged {
		trace = Stale
	}
	for _, other := range slices.Sorted(maps.Keys(c.created)) {
		earlier := c.created[other]
		if other == key || earlier.slot != l.slot || l.set != "" || !earlier.value.RawEquals(got) {
			continue
		}
		was, _ := elementAt(c.From, earlier.path)
		if is, ok := elementAt(c.To, l.path); ok && was.RawEquals(is) {
			return kept // it has travelled with its element
		}
		if !unchanged && c.ownerLeft(earlier.path) {
			trace = Moved
		} else if trace == Astray {
			trace = kept
		}
	}
	return trace
}

// elementAt returns the element of the outermost list on a path.
func elementAt(config cty.Value, path cty.Path) (cty.Value, bool) {
	i := firstPosition(path)
	if i < 0 {
		return cty.NullVal(cty.DynamicPseudoType), false
	}
	return values.Follow(config, path[:i+1])
}

func firstPosition(path cty.Path) int {
	return slices.IndexFunc(path, func(step cty.PathStep) bool { return values.KeyOf(step).Type() == cty.Number })
}

// ownerLeft reports whether the list element that was on a path is now elsewhere
// in its list, or has made way for one that was.
func (c comparison) ownerLeft(path cty.Path) bool {
	was, existed := elementAt(c.From, path)
	is, _ := elementAt(c.To, path)
	if !existed || was.RawEquals(is) || !was.Type().IsObjectType() {
		return false
	}
	holds := func(config, element cty.Value) bool {
		list, _ := values.Follow(config, path[:firstPosition(path)])
		return !values.Opaque(list) && slices.ContainsFunc(list.AsValueSlice(), element.RawEquals)
	}
	return holds(c.To, was) || holds(c.From, is)
}

var (
	birthName        = regexp.MustCompile(`(?i)^(id|arn|urn|u?uid|guid|self_?link)$|(^|_)(created|creation|creator|create|initial|original|first|previous|prior|old|last|history)(_|$)`)
	birthDescription = regexp.MustCompile(`(?i)\b((at|on|upon|during|from|since) creation|creation time|(was|is|first) created|never changes)\b`)
)

// isBirthmark reports whether a value is meant to tell of the object's past: by
// its name, by its description, or because it differs only by the id in it.
func (c comparison) isBirthmark(key string, l leaf) bool {
	name := l.shape.Field.Name
	if last := values.KeyOf(l.path[len(l.path)-1]); l.set == "" && last.Type() == cty.String {
		name = last.AsString()
	}
	if birthName.MatchString(name) || birthName.MatchString(l.shape.Field.Name) || birthDescription.MatchString(l.shape.Field.Description) {
		return true
	}
	const idKey = `."id"`
	oldID, newID, got := values.Text(c.updated.at(idKey)), values.Text(c.fresh.at(idKey)), values.Text(c.updated.at(key))
	if oldID == "" || oldID == newID {
		return false
	}
	// The id may also occur by chance, so each occurrence is tried by itself.
	for i := range got {
		if rest, ok := strings.CutPrefix(got[i:], oldID); ok && got[:i]+newID+rest == values.Text(c.fresh.at(key)) {
			return true
		}
	}
	return false
}

// onlyReordered reports whether a leaf is in a list that is not configured, and
// has the same elements in both objects.
func (c comparison) onlyReordered(l leaf, fresh cty.Value) bool {
	for i, step := range l.path {
		if values.KeyOf(step).Type() != cty.Number {
			continue
		}
		configured, _ := values.Follow(c.To, l.path[:i])
		a, _ := values.Follow(c.Updated, l.path[:i])
		b, _ := values.Follow(fresh, l.path[:i])
		if configured.IsNull() && !values.Opaque(a) && !values.Opaque(b) && values.SameKeys(a, b) && slices.Equal(sortedElements(a), sortedElements(b)) {
			return true
		}
	}
	return false
}

func sortedElements(list cty.Value) (spellings []string) {
	for _, element := range list.Elements() {
		spellings = append(spellings, element.GoString())
	}
	slices.Sort(spellings)
	return spellings
}

func isBetween(v cty.Value, start, end time.Time) bool {
	moment, err := time.Parse(time.RFC3339, values.Text(v))
	return err == nil && !moment.Before(start.Truncate(time.Second)) && !moment.After(end)
}

// Repeated keeps the divergences at which two objects that were made in the same
// way agree. The others come from chance or from the clock.
func (t Transition) Repeated(divergences []Divergence, one, another cty.Value) []Divergence {
	a, b := flatten(t.Object, one), flatten(t.Object, another)
	return slices.DeleteFunc(slices.Clone(divergences), func(d Divergence) bool { return !t.same(a.at(d.key), b.at(d.key)) })
}

// Reversible takes the states after a further update back to the first
// configuration, and forth again. It keeps only those values astray that follow the
// configuration, and so drops counters and marks of having been updated.
func (t Transition) Reversible(divergences []Divergence, back, forth cty.Value) []Divergence {
	then, again := flatten(t.Object, back), flatten(t.Object, forth)
	return slices.DeleteFunc(slices.Clone(divergences), func(d Divergence) bool {
		return d.Trace == Astray && (t.same(d.Got, then.at(d.key)) || !t.same(d.Got, again.at(d.key)))
	})
}

// Suspect returns the trace that would explain the others, if any is a fault.
func Suspect(divergences []Divergence) contract.Kind {
	for _, trace := range []contract.Kind{Removed, Moved, Stale, Astray} {
		if len(placesOf(trace, divergences)) > 0 {
			return trace
		}
	}
	return ""
}

// Blame returns the suspect trace with its places. There is none if all may follow
// from what is kept from creation.
func Blame(divergences []Divergence) (contract.Kind, []contract.Mismatch) {
	trace := Suspect(divergences)
	if trace == Astray && len(placesOf(kept, divergences)) > 0 {
		return "", nil
	}
	return trace, placesOf(trace, divergences)
}

func placesOf(trace contract.Kind, divergences []Divergence) (places []contract.Mismatch) {
	for _, d := range divergences {
		if d.Trace == trace {
			places = append(places, d.Mismatch)
		}
	}
	return places
}

// Differ reports whether two objects differ at the place of any of the
// mismatches. A set, in which there are no places, is compared as a whole.
func Differ(a, b cty.Value, places []contract.Mismatch) bool {
	return slices.ContainsFunc(places, func(m contract.Mismatch) bool {
		x, y := a, b
		for _, step := range m.Path {
			if x.Type().IsSetType() || y.Type().IsSetType() {
				break
			}
			x, _ = values.Child(x, values.KeyOf(step))
			y, _ = values.Child(y, values.KeyOf(step))
		}
		return !values.Identical(x, y)
	})
}
