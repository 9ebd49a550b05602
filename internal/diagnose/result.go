package diagnose

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// explainResult explains an object that is not as planned, after its apply or after a refresh.
// A computed value usually differs because an argument does, so an argument decides.
func (d *Diagnosis) explainResult() {
	o := d.Object()
	var config cty.Value
	if d.Rule == contract.Converge {
		config = o.Plan.Config
	} else {
		config = o.Apply.Config
	}
	// Each of these leads from what is wanted to what is held.
	var arguments []Change
	for _, c := range d.Changes {
		if d.Rule == contract.Converge {
			c = c.reversed()
		}
		if !isComputed(o.Schema, config, c.Path) || mirrorsArgument(o.Schema, config, c) {
			arguments = append(arguments, c)
		}
	}
	switch {
	case len(arguments) == 0 && d.Rule == contract.Converge:
		d.Cause = AlwaysUnknown
	case len(arguments) == 0:
		d.Cause = StaleComputed
	case d.explainSpelling(arguments):
	default:
		i := slices.IndexFunc(arguments, func(c Change) bool {
			_, isSpelling := spellingOf([]Change{c})
			return !isSpelling
		})
		d.Cause = d.causeOfValue(arguments[i])
	}
}

// causeOfValue explains a change that leads from a wanted value to a held one of another meaning.
func (d *Diagnosis) causeOfValue(c Change) Cause {
	call := cmp.Or(applied(d.Object()), d.Object().Apply)
	cause, _ := compare(c, false)
	if cause == OtherValue && call != nil && !call.Prior.IsNull() && values.At(call.Prior, c.Path).RawEquals(c.After) {
		return OldValueStays
	}
	return cause
}

// mirrorsArgument reports whether a computed attribute holds the object as the server has it, of which an
// argument gives the configured part. Then a change in it is one of that argument, and not a stale value.
func mirrorsArgument(root *schema.Object, config cty.Value, c Change) bool {
	const depth = 2
	if len(c.Path) < depth || !root.Shape().At(c.Path[:1]).Field.Optional {
		return false
	}
	return slices.ContainsFunc(root.Fields, func(f *schema.Field) bool {
		argument := values.Attribute(config, f.Name)
		isAlike := f.Type.Equals(root.Field(c.argument()).Type) && values.IsContainer(argument) &&
			values.HasKeys(argument)
		return isAlike && isSet(values.At(argument, c.Path[1:depth]))
	})
}

// explainSpelling sets the cause if every change, from a wanted value to a held one, is one of spelling.
func (d *Diagnosis) explainSpelling(changes []Change) bool {
	equivalences, ok := spellingOf(changes)
	if !ok && isReordered(changes) {
		equivalences, ok = []mend.Equivalence{mend.Order}, true
	}
	if ok {
		d.Cause, d.Equivalences = Respelt, equivalences
	}
	return ok
}

func spellingOf(changes []Change) (all []mend.Equivalence, ok bool) {
	for _, c := range changes {
		found := mend.EquivalencesBetween(c.Before, c.After)
		if len(found) == 0 {
			return nil, false
		}
		all = append(all, found...)
	}
	slices.Sort(all)
	return slices.Compact(all), len(all) > 0
}

// isReordered reports whether the changes only move values between the positions of lists.
func isReordered(changes []Change) bool {
	var before, after []cty.Value
	for _, c := range changes {
		hasPosition := slices.ContainsFunc(c.Path, func(step cty.PathStep) bool {
			return values.KeyOf(step).Type() == cty.Number
		})
		if !hasPosition {
			return false
		}
		before, after = append(before, c.Before), append(after, c.After)
	}
	return len(changes) > 1 && slices.Equal(values.LeavesOf(cty.TupleVal(before)), values.LeavesOf(cty.TupleVal(after)))
}
