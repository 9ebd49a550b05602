package mend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// A trigger is an argument whose change an attribute waits for.
type trigger struct {
	path, argument string
	legacy         bool
}

// edit changes the attribute where it is unset, if the argument differs between the prior state and the plan.
// Where the two paths start with the same block, each block goes by its own argument.
func (t trigger) edit(p place, change func(place) cty.Value) cty.Value {
	name, restOfPath, _ := strings.Cut(t.path, ".")
	restOfArgument, shared := strings.CutPrefix(t.argument, name+".")
	switch {
	case !values.IsContainer(p.value):
		return p.value
	case p.shape.IsSequence() || isMapOfObjects(p.shape) || !values.HasKeys(p.value):
		return p.edit(func(element place) cty.Value { return t.edit(element, change) })
	case shared && restOfPath != "":
		inner := trigger{restOfPath, restOfArgument, t.legacy}
		return p.edit(func(child place) cty.Value { return inner.edit(child, change) })
	case !changesAt(p, t.argument, t.legacy):
		return p.value
	}
	return p.editTargets(func(p place) cty.Value {
		if !p.unset {
			return p.value
		}
		return change(p)
	})
}

// changesAt reports whether a plan changes the value at a path inside a place, or leaves it unknown.
func changesAt(p place, path string, legacy bool) bool {
	var spellOut func(place) []string
	spellOut = func(at place) (found []string) {
		switch {
		case at.isIdle() || at.value.IsNull() || legacy && values.IsBlank(at.value):
			return nil
		case !at.value.IsKnown():
			return []string{"unknown"}
		case len(at.active) > 0 && (isPrimitive(at.value) || values.IsBlank(at.value)):
			return []string{fmt.Sprint(values.FingerprintOf(at.value))}
		}
		for _, child := range at.children() {
			for _, text := range spellOut(child) {
				if !at.value.Type().IsSetType() {
					text = strconv.Quote(textOf(child.key)) + text
				}
				found = append(found, text)
			}
		}
		slices.Sort(found)
		return found
	}
	before, after := newPlace(p.shape, p.prior, cursorAt(path)), newPlace(p.shape, p.planned, cursorAt(path))
	return !slices.Equal(spellOut(before), spellOut(after))
}

// checkTriggers checks the paths that an argument of a mend lists, and returns what they lead to.
func checkTriggers(a attribute, argument string, paths []string) (all []attribute, err error) {
	for _, path := range paths {
		found, err := resolve(a.root, path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("in %s, %w", argument, err)
		case path == a.path:
			return nil, fmt.Errorf("%s lists the attribute itself. List the arguments that it derives from", argument)
		case found.writeOnly:
			return nil, fmt.Errorf("in %s, %q is write-only, so no plan shows its change", argument, path)
		}
		all = append(all, found)
	}
	return all, nil
}
