package triage

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
)

// unusualAttributes lists those with a value that few users would write, and those that few would set at all.
func (f *Failure) unusualAttributes() (attributes []string) {
	for _, step := range f.scenario.Steps {
		step.Config.Walk(func(path scenario.Path, v scenario.Value) {
			if generate.IsUnusual(v) && !f.isGiven(path, v) ||
				len(path) == 1 && f.typ != nil && f.typ.LeftToProvider[path[0].Key] {
				attributes = append(attributes, f.attributeOf(path))
			}
		})
	}
	return attributes
}

// isGiven reports whether the user has written a value for the same attribute, in an example or the settings.
func (f *Failure) isGiven(path scenario.Path, v scenario.Value) bool {
	if f.typ == nil {
		return false
	}
	attribute, given := f.attributeOf(path), len(path) > 0 && f.typ.Settings.Fixed[path[0].Key].Kind != scenario.Null
	isSame := func(other scenario.Value) bool { return other.Known().Equal(v.Known()) }
	for _, example := range f.typ.Examples {
		given = given || slices.ContainsFunc(example.Config.Where(isSame), func(at scenario.Path) bool { return f.attributeOf(at) == attribute })
	}
	return given || slices.ContainsFunc(f.typ.Settings.Hints[attribute], func(hint scenario.Value) bool { return len(hint.Where(isSame)) > 0 })
}

// neverSet names the arguments that no user sets once the provider works them out. Others, such as an address, may be set.
var neverSet = regexp.MustCompile(`^(id|arn|self_link)$|_all$`)

// isMinor reports whether a failure is hardly worth a fix: never one that stops a command. Most need an input
// that few users would write, and that is sent for what else it provokes.
func (f *Failure) isMinor() bool {
	isWarning := f.violation.Severity == contract.Warning
	if f.Tolerated() || f.violation.Kind == contract.CallFailed || !isWarning && (f.Rule() != contract.Converge || len(f.attributes) == 0) {
		return false
	}
	overruled := slices.DeleteFunc(slices.Clone(f.unusual), func(name string) bool { return !neverSet.MatchString(name) || !f.typ.LeftToProvider[name] })
	isSummedUp := func(name string) bool { return slices.Contains(overruled, strings.TrimSuffix(name, "_all")+"_all") }
	switch {
	case f.isKeptByTheSDK(), isWarning && f.minimal && len(f.unusual) > 0, slices.ContainsFunc(f.attributes, isSummedUp):
		return true
	case len(overruled) > 0 && (f.stripped || shareAny(overruled, f.attributes)):
		// If the provider takes the value and only spells it otherwise, it is one that users may set.
		return likelyCause(f).Kind != diagnose.KindRespelt
	default:
		return f.isAboutBlanks()
	}
}

// isKeptByTheSDK reports whether a removed argument stays because it is also computed. The legacy SDK then plans
// no change, and providers declare an argument so in order to leave it to the server. The schema cannot say so of a block.
func (f *Failure) isKeptByTheSDK() bool {
	return f.violation.Kind == history.RemovedArgumentStays && f.outcome.Legacy &&
		!slices.ContainsFunc(f.violation.Mismatches, func(m contract.Mismatch) bool {
			path, config := scenario.PathFromCty(m.Path), f.scenario.Steps[len(f.scenario.Steps)-1].Config
			isRemovedBlock := f.resource.Field(path[0].Key).Block && len(config.Fields[path[0].Key].Items) == 0
			return !isRemovedBlock && !f.fieldOf(path).Shape(f.resource.Object).Field.Computed
		})
}

// isAboutBlanks reports whether what goes wrong is a made-up string with a space at an end, or one in a list that is
// empty or ends a line. Most servers tidy those away, and no provider is expected to make up for it.
func (f *Failure) isAboutBlanks() bool {
	config := f.scenario.Steps[len(f.scenario.Steps)-1].Config
	return slices.ContainsFunc(config.Where(generate.IsBlankOrPadded), func(path scenario.Path) bool {
		v, _ := config.At(path)
		return (path.Last().Indexed || strings.Trim(v.Text, " ") != v.Text) && generate.IsUnusual(v) &&
			slices.Contains(f.attributes, f.attributeOf(path)) && !f.isGiven(path, v)
	})
}
