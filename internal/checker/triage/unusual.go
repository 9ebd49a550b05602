package triage

import (
	"slices"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
)

// unusualAttributes lists those with a value that few users would write, and those that few would set at all.
func (f *Failure) unusualAttributes() (attributes []string) {
	for _, step := range f.scenario.Steps {
		step.Config.Walk(func(path scenario.Path, v scenario.Value) {
			if generate.IsUnusual(v) && !f.isGiven(path, v) ||
				len(path) == 1 && f.typ != nil && f.typ.Derived[path[0].Key] {
				attributes = append(attributes, f.attributeOf(path))
			}
		})
	}
	return attributes
}

// isGiven reports whether the user has written a value for the same attribute, in an example or a hint.
func (f *Failure) isGiven(path scenario.Path, v scenario.Value) bool {
	if f.typ == nil {
		return false
	}
	attribute, given := f.attributeOf(path), false
	isSame := func(other scenario.Value) bool { return other.Known().Equal(v.Known()) }
	for _, example := range f.typ.Examples {
		given = given || slices.ContainsFunc(example.Config.Where(isSame), func(at scenario.Path) bool { return f.attributeOf(at) == attribute })
	}
	return given || slices.ContainsFunc(f.typ.Settings.Hints[attribute], func(hint scenario.Value) bool { return len(hint.Where(isSame)) > 0 })
}

// isAboutABlankElement reports whether a list fails to converge while it holds an empty or a padded
// string. Most servers tidy those away, and no provider is expected to make up for it. They are
// sent for what else they provoke, above all crashes.
func (f *Failure) isAboutABlankElement() bool {
	if f.Rule() != contract.Converge {
		return false
	}
	config := f.scenario.Steps[len(f.scenario.Steps)-1].Config
	return slices.ContainsFunc(config.Where(generate.IsBlankOrPadded), func(path scenario.Path) bool {
		v, _ := config.At(path)
		return path.Last().Indexed && slices.Contains(f.attributes, f.attributeOf(path)) && !f.isGiven(path, v)
	})
}
