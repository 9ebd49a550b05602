package triage

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// byCause splits a failure whose violation is at several attributes, so that no fault hides
// behind another. Each argument gets a failure of its own. The other attributes go with
// the arguments if they only follow from a planned change, and otherwise stay together.
func (f *Failure) byCause() []*Failure {
	if len(f.attributes) < 2 {
		return []*Failure{f}
	}
	var causes []string
	for _, m := range f.violation.Mismatches {
		if attribute := f.attributeAt(m.Path); f.isCause(m) && !slices.Contains(causes, attribute) {
			causes = append(causes, attribute)
		}
	}
	if len(causes) == 0 {
		return []*Failure{f}
	}
	others := f.mismatchesWhere(func(attribute string) bool { return !slices.Contains(causes, attribute) })
	var parts []*Failure
	for _, cause := range causes {
		part := f.narrowedTo(f.mismatchesWhere(func(attribute string) bool { return attribute == cause }))
		if f.plansAChange() {
			part.consequences = others
		}
		parts = append(parts, part)
	}
	if len(others) > 0 && !f.plansAChange() {
		parts = append(parts, f.narrowedTo(others))
	}
	return parts
}

// plansAChange reports whether the mismatches are the diff of a plan that should be empty.
func (f *Failure) plansAChange() bool {
	return f.Rule() == contract.Converge || f.Rule() == contract.Upgrade || f.Rule() == contract.Import
}

// isCause reports whether a mismatch is a fault by itself.
func (f *Failure) isCause(m contract.Mismatch) bool {
	if next := f.violation.Object.Plan; f.Rule() == contract.Converge && next != nil && next.Action() == contract.Replace {
		// All else differs only because the new object is planned from no state.
		return slices.ContainsFunc(next.ReplacePaths(), func(at cty.Path) bool { return values.Overlap(at, m.Path) })
	}
	path := f.fieldOf(scenario.PathFromCty(m.Path))
	switch {
	case len(path) == 0:
		return false
	case slices.ContainsFunc(f.scenario.Steps, func(step scenario.Step) bool {
		v, _ := step.Config.At(path)
		return v.Kind != scenario.Null
	}):
		return true
	case f.plansAChange() && values.IsEmpty(m.Want) && values.IsEmpty(m.Got):
		// The legacy SDK swaps null and empty wherever it plans any change.
		return false
	default:
		return !path.Shape(f.resource.Object).Field.Computed
	}
}

// fieldOf cuts a path after the last attribute or block that the schema names.
func (f *Failure) fieldOf(path scenario.Path) scenario.Path {
	for len(path) > 0 && !path.Shape(f.resource.Object).IsField() {
		path = path.Parent()
	}
	return path
}

// attributeOf spells the schema's name for a place, such as rule.days.
func (f *Failure) attributeOf(path scenario.Path) string {
	return f.fieldOf(path).SchemaPath(f.resource.Object)
}

func (f *Failure) attributeAt(path cty.Path) string { return f.attributeOf(scenario.PathFromCty(path)) }

func (f *Failure) attributesOf(mismatches []contract.Mismatch) (attributes []string) {
	for _, m := range mismatches {
		if attribute := f.attributeAt(m.Path); !slices.Contains(attributes, attribute) {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

func (f *Failure) mismatchesWhere(wanted func(attribute string) bool) []contract.Mismatch {
	return slices.DeleteFunc(slices.Clone(f.violation.Mismatches), func(m contract.Mismatch) bool { return !wanted(f.attributeAt(m.Path)) })
}

func (f *Failure) narrowedTo(mismatches []contract.Mismatch) *Failure {
	part := *f
	// A kind that is a difference between two values is that of the first mismatch.
	if f.violation.Kind == f.violation.Mismatches[0].Kind() {
		part.violation.Kind = mismatches[0].Kind()
	}
	part.violation.Mismatches, part.attributes = mismatches, f.attributesOf(mismatches)
	return &part
}
