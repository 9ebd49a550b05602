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
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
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
	RemovedArgumentStays contract.Kind = "removed-argument-stays"
	MovedBetweenElements contract.Kind = "moved-between-elements"
	StaleComputedValue   contract.Kind = "stale-computed-value"
	// UpdateDiffersFromCreate is a value that the update changed, but not to what a create gives.
	UpdateDiffersFromCreate contract.Kind = "update-differs-from-create"
	// keptFromCreation is not a fault, but may explain an UpdateDiffersFromCreate.
	keptFromCreation contract.Kind = "kept-from-creation"
)

// Descriptions puts those kinds into words.
var Descriptions = map[contract.Kind]string{
	RemovedArgumentStays:    "a removed argument stays",
	MovedBetweenElements:    "a value has moved between elements",
	StaleComputedValue:      "a computed value is stale",
	UpdateDiffersFromCreate: "the update computes another value",
}

// A Difference is a place at which a fresh object has Want, and the updated one Got.
type Difference struct {
	contract.Mismatch
	Kind contract.Kind
	key  string
}

// Compare lists the places at which the updated object differs from a fresh one,
// both made between start and end. It leaves out what is merely spelt otherwise,
// and finds nothing where the two cannot be expected to agree:
//
//   - a write-only argument has changed, which no plan can see;
//   - the provider has kept an argument's old spelling, and all that derives from it;
//   - the fresh object starts from the clock, and the updated one from a given time.
func (t Transition) Compare(fresh cty.Value, start, end time.Time) []Difference {
	c := comparison{
		Transition: t, from: flatten(t.Object, t.From), to: flatten(t.Object, t.To),
		created: flatten(t.Object, t.Created), updated: flatten(t.Object, t.Updated), fresh: flatten(t.Object, fresh),
	}
	for key, l := range union(c.from, c.to) {
		if l.shape.Field.WriteOnly && !t.same(c.from.at(key), c.to.at(key)) {
			return nil
		}
	}
	var found []Difference
	all := union(c.fresh, c.updated)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		l, want, got := all[key], c.fresh.at(key), c.updated.at(key)
		switch {
		case t.same(want, got), values.KeyOf(l.path[0]).RawEquals(cty.StringVal("timeouts")), c.onlyReordered(l, fresh):
			// No difference that matters.
		case !c.to.has(key) && !c.from.has(key) && want.RawEquals(c.created.at(key)) && isRaised(want, got):
			// A counter: every create starts it at the same value, and the update has raised it.
		case isBetween(want, start, end) && !isBetween(got, start, end) && !got.IsNull():
			// The fresh object starts from the clock.
			return nil
		case c.to.has(key) && t.same(got, c.to.at(key)):
			// The updated object has what is configured.
		case c.to.has(key), l.set != "" && c.to.hasBelow(l.set+"{") && (!c.fresh.hasBelow(l.member) || !c.updated.hasBelow(l.member)):
			// The provider has kept an old spelling.
			return nil
		default:
			found = append(found, Difference{contract.Mismatch{Path: l.path, Want: want, Got: got}, c.classify(key, l), key})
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

// same treats an empty string as null, as most APIs do.
func (t Transition) same(a, b cty.Value) bool {
	absent := func(v cty.Value) bool { return values.IsBlank(v) || t.Legacy && values.IsEmpty(v) }
	return absent(a) && absent(b) || a.RawEquals(b)
}

func (c comparison) classify(key string, l leaf) contract.Kind {
	got := c.updated.at(key)
	unchanged := c.same(got, c.created.at(key))
	switch {
	case unchanged && c.from.has(key) && !c.elementMoved(l.path):
		return RemovedArgumentStays
	case c.isCreationMetadata(key, l):
		return keptFromCreation
	case unchanged && c.elementMoved(l.path):
		return MovedBetweenElements
	case unchanged && c.wasRemoved(got):
		return RemovedArgumentStays // the server still holds it, and a computed attribute shows that
	}
	kind := UpdateDiffersFromCreate
	if unchanged {
		kind = StaleComputedValue
	}
	for _, other := range slices.Sorted(maps.Keys(c.created)) {
		earlier := c.created[other]
		if other == key || earlier.schemaPath != l.schemaPath || l.set != "" || !earlier.value.RawEquals(got) {
			continue
		}
		was, _ := elementAt(c.From, earlier.path)
		if is, ok := elementAt(c.To, l.path); ok && was.RawEquals(is) {
			return keptFromCreation // it has moved together with its element
		}
		if !unchanged && c.elementMoved(earlier.path) {
			kind = MovedBetweenElements
		} else if kind == UpdateDiffersFromCreate {
			kind = keptFromCreation
		}
	}
	return kind
}

// wasRemoved reports whether a string is that of an argument which only the first configuration sets.
func (c comparison) wasRemoved(v cty.Value) bool {
	kept := slices.Collect(maps.Values(c.to))
	return values.Text(v) != "" && slices.ContainsFunc(slices.Collect(maps.Values(c.from)), func(was leaf) bool {
		return was.value.RawEquals(v) && !slices.ContainsFunc(kept, func(is leaf) bool { return is.schemaPath == was.schemaPath })
	})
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

// elementMoved reports whether the list element that was on a path has moved to another
// position, or another element has moved into its position.
func (c comparison) elementMoved(path cty.Path) bool {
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
	creationName = regexp.MustCompile(`(?i)^(id|arn|urn|u?uid|guid|self_?link)$|` +
		`(^|_)(created|creation|creator|create|initial|original|first|previous|prior|old|last|history)(_|$)`)
	creationDescription = regexp.MustCompile(`(?i)\b((at|on|upon|during|from|since) creation|creation time|(was|is|first) created|never changes)\b`)
)

// isCreationMetadata reports whether a value is meant to record the object's creation. Its
// name or its description may say so, or it may differ only in the id that it contains.
func (c comparison) isCreationMetadata(key string, l leaf) bool {
	name := l.shape.Field.Name
	if last := values.KeyOf(l.path[len(l.path)-1]); l.set == "" && last.Type() == cty.String {
		name = last.AsString()
	}
	if creationName.MatchString(name) || creationName.MatchString(l.shape.Field.Name) || creationDescription.MatchString(l.shape.Field.Description) {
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
		configured, a, b := values.At(c.To, l.path[:i]), values.At(c.Updated, l.path[:i]), values.At(fresh, l.path[:i])
		if configured.IsNull() && values.IsContainer(a) && values.IsContainer(b) &&
			slices.Equal(sortedElements(a), sortedElements(b)) {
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

func isRaised(from, to cty.Value) bool {
	a, errA := convert.Convert(from, cty.Number)
	b, errB := convert.Convert(to, cty.Number)
	return errA == nil && errB == nil && !a.IsNull() && !b.IsNull() && b.GreaterThan(a).True()
}

func isBetween(v cty.Value, start, end time.Time) bool {
	moment, err := time.Parse(time.RFC3339, values.Text(v))
	return err == nil && !moment.Before(start.Truncate(time.Second)) && !moment.After(end)
}

// KeepRepeatable keeps the differences at which two objects that were made in the same
// way agree. The others come from chance or from the clock.
func (t Transition) KeepRepeatable(differences []Difference, one, another cty.Value) []Difference {
	a, b := flatten(t.Object, one), flatten(t.Object, another)
	return slices.DeleteFunc(slices.Clone(differences), func(d Difference) bool { return !t.same(a.at(d.key), b.at(d.key)) })
}

// KeepReversible takes the states after a further update back to the first
// configuration, and to the second again. Of the UpdateDiffersFromCreate values it keeps only
// those that follow the configuration, which drops counters and update timestamps.
func (t Transition) KeepReversible(differences []Difference, back, forth cty.Value) []Difference {
	then, again := flatten(t.Object, back), flatten(t.Object, forth)
	return slices.DeleteFunc(slices.Clone(differences), func(d Difference) bool {
		return d.Kind == UpdateDiffersFromCreate && (t.same(d.Got, then.at(d.key)) || !t.same(d.Got, again.at(d.key)))
	})
}

// MainKind returns the kind of fault that would explain all the differences, or nothing.
func MainKind(differences []Difference) contract.Kind {
	for _, kind := range []contract.Kind{RemovedArgumentStays, MovedBetweenElements, StaleComputedValue, UpdateDiffersFromCreate} {
		if len(mismatchesOf(kind, differences)) > 0 {
			return kind
		}
	}
	return ""
}

// Verdict returns the main kind with its mismatches. It returns nothing if all
// differences may follow from a value that is kept from creation.
func Verdict(differences []Difference) (contract.Kind, []contract.Mismatch) {
	kind := MainKind(differences)
	if kind == UpdateDiffersFromCreate && len(mismatchesOf(keptFromCreation, differences)) > 0 {
		return "", nil
	}
	return kind, mismatchesOf(kind, differences)
}

func mismatchesOf(kind contract.Kind, differences []Difference) (mismatches []contract.Mismatch) {
	for _, d := range differences {
		if d.Kind == kind {
			mismatches = append(mismatches, d.Mismatch)
		}
	}
	return mismatches
}

// Differ reports whether two objects differ at the path of any of the
// mismatches. A set, whose elements have no paths, is compared as a whole.
func Differ(a, b cty.Value, mismatches []contract.Mismatch) bool {
	return slices.ContainsFunc(mismatches, func(m contract.Mismatch) bool {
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
