package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Change is what went wrong at one place. The rule says which two values are compared.
type Change struct {
	Path          cty.Path
	Before, After cty.Value
}

// Overlaps reports whether the change is within a path, or holds it.
func (c Change) Overlaps(path cty.Path) bool { return values.Overlap(c.Path, path) }

// reversed turns a planned change into one that leads from the wanted value to the held one.
func (c Change) reversed() Change { return Change{c.Path, c.After, c.Before} }

func (c Change) isBetweenEmpties() bool { return values.Difference(c).IsBetweenEmpties() }

// argument is the name of the top-level attribute or block.
func (c Change) argument() string {
	if len(c.Path) == 0 {
		return ""
	}
	return values.Text(values.KeyOf(c.Path[0]))
}

func isKnown(c Change) bool { return c.After.IsKnown() }

func isSubstantial(c Change) bool { return !c.isBetweenEmpties() }

func diff(before, after cty.Value) (changes []Change) {
	for _, d := range values.Diff(before, after) {
		changes = append(changes, Change(d))
	}
	return changes
}

func differences(plan contract.PlanCall) []Change { return diff(plan.Prior, plan.Planned) }

// plannedChanges lists the differences that make a plan, without those that only follow from there being one.
func plannedChanges(plan contract.PlanCall) []Change {
	forcing := plan.ReplacePaths()
	changes := preferring(differences(plan), func(c Change) bool { return overlapsAny(c.Path, forcing) })
	return preferring(preferring(changes, isKnown), isSubstantial)
}

// preferring returns the changes that match, or all if none does.
func preferring(changes []Change, match func(Change) bool) []Change {
	if matching := slices.DeleteFunc(slices.Clone(changes),
		func(c Change) bool { return !match(c) }); len(matching) > 0 {
		return matching
	}
	return changes
}

// byArgument splits changes, which are in the order of their paths, by their top-level attribute.
func byArgument(changes []Change) (groups [][]Change) {
	for i, c := range changes {
		if i == 0 || c.argument() != changes[i-1].argument() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

func overlapsAny(path cty.Path, others []cty.Path) bool {
	return slices.ContainsFunc(others, func(other cty.Path) bool { return values.Overlap(path, other) })
}

// isProviders reports whether a planned change is the provider's own doing: a value that no configuration can
// set, or a copy of another change, as where one attribute holds the tags together with the default ones.
func isProviders(o *timeline.Object, c Change, all []Change) bool {
	if len(c.Path) == 0 {
		return false
	}
	if slices.ContainsFunc(fieldsOn(o.Schema, c.Path), func(f *schema.Field) bool { return !f.Configurable() }) {
		return true
	}
	const mostCompared = 1000
	isUnset := func(c Change) bool { return len(c.Path) > 0 && values.At(o.Plan.Config, c.Path[:1]).IsNull() }
	return isUnset(c) && !values.At(o.Plan.Planned, c.Path[:1]).IsNull() && len(c.Path) > 1 &&
		slices.ContainsFunc(all[:min(len(all), mostCompared)], func(other Change) bool {
			return len(other.Path) == len(c.Path) && !isUnset(other) && values.Within(other.Path[1:], c.Path[1:])
		})
}

// fieldsOn lists the fields that a path goes through.
func fieldsOn(root *schema.Object, path cty.Path) (fields []*schema.Field) {
	shape := root.Shape()
	for _, step := range path {
		if shape = shape.Step(step); shape.IsField() {
			fields = append(fields, shape.Field)
		}
	}
	return fields
}

// isComputed reports whether the provider chooses the value at a path. Inside a set
// nothing leads to the configured element, so there an argument counts as set.
func isComputed(root *schema.Object, config cty.Value, path cty.Path) bool {
	shape, inSet := root.Shape(), false
	for i, step := range path {
		inSet = inSet || shape.Type.IsSetType()
		shape = shape.Step(step)
		if !shape.IsField() || !shape.Field.Computed {
			continue
		}
		if !shape.Field.Optional || !inSet && values.At(config, path[:i+1]).IsNull() {
			return true
		}
	}
	return false
}

// outsideSets ends a path at the first set, or list that has changed its length. Beyond
// that, a path that was made for two values need not lead to the same element in a third.
func outsideSets(path cty.Path, before, after cty.Value) cty.Path {
	for i, step := range path {
		if values.IsContainer(before) && !values.HasKeys(before) &&
			(before.Type().IsSetType() || !values.IsContainer(after) || before.LengthInt() != after.LengthInt()) {
			return path[:i]
		}
		before, _ = values.Child(before, values.KeyOf(step))
		after, _ = values.Child(after, values.KeyOf(step))
	}
	return path
}

// differAt reports whether two values of an object differ in more than empties around one of its planned changes.
func differAt(o *timeline.Object, c Change, a, b cty.Value) bool {
	path := outsideSets(c.Path, o.Plan.Prior, o.Plan.Planned)
	return slices.ContainsFunc(diff(values.At(a, path), values.At(b, path)), func(c Change) bool {
		return c.Before.IsKnown() && c.After.IsKnown() && isSubstantial(c)
	})
}

// cameWithRefresh reports whether the refresh has brought about what a planned change would undo.
func cameWithRefresh(o *timeline.Object, c Change) bool {
	if o.Read == nil || !differAt(o, c, o.Read.Prior, o.Read.Result) {
		return false
	}
	// Where the stored value was not the planned one either, the configuration may have been edited as well.
	path := outsideSets(c.Path, o.Plan.Prior, o.Plan.Planned)
	stored, held := atomsOf(values.At(o.Read.Prior, path)), atomsOf(values.At(o.Read.Result, path))
	return len(path) == len(c.Path) || atomsOf(c.Before).without(stored).meets(held) ||
		atomsOf(c.After).without(held).meets(stored) ||
		!differAt(o, c, o.Read.Prior, o.Plan.Planned)
}
