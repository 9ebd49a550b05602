package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// ofChange explains what a plan does to one object.
func ofChange(o *timeline.Object) []Diagnosis {
	switch o.Action() {
	case contract.Update, contract.Replace:
	case contract.Create:
		if o.Read == nil {
			return nil
		}
		if o.Previous == nil {
			return []Diagnosis{{Cause: Drift, Rule: contract.Converge, Objects: []*timeline.Object{o}, Certain: true}}
		}
		return []Diagnosis{Violation(o, contract.Violation{Rule: contract.Converge, Kind: contract.ObjectGone})}
	default:
		return nil
	}
	d := ofPlannedChanges(o)
	d.Certain = o.Previous != nil || isStrictSpelling(d)
	return []Diagnosis{d}
}

// ofPlannedChanges explains an update or a replacement as if the configuration had been applied before.
func ofPlannedChanges(o *timeline.Object) Diagnosis {
	d := Diagnosis{Rule: contract.Converge, Objects: []*timeline.Object{o}, Changes: plannedChanges(*o.Plan)}
	d.explainResult()
	d.Mends = mend.Suggest(o, contract.Converge)
	return d
}

// plannedChanges lists the differences that make a plan, without those that only follow from there being one.
func plannedChanges(plan contract.PlanCall) []Change {
	var changes []Change
	forcing := plan.ReplacePaths()
	for _, found := range values.Diff(plan.Prior, plan.Planned) {
		changes = append(changes, Change(found))
	}
	for _, follows := range []func(Change) bool{
		func(c Change) bool { return len(forcing) > 0 && !overlapsAny(c.Path, forcing) },
		func(c Change) bool { return !c.After.IsKnown() },
		// Once the legacy SDK plans any change, it also swaps null and empty elsewhere.
		func(c Change) bool { return values.IsEmpty(c.Before) && values.IsEmpty(c.After) },
	} {
		if others := slices.DeleteFunc(slices.Clone(changes), follows); len(others) > 0 {
			changes = others
		}
	}
	return changes
}

func isStrictSpelling(d Diagnosis) bool {
	return d.Cause == Respelt && !slices.ContainsFunc(d.Equivalences, func(e mend.Equivalence) bool { return !e.IsStrict() })
}
