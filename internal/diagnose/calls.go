package diagnose

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// ofCalls explains the replies about an object that break the contract.
func ofCalls(o *timeline.Object, openTofu bool, graphOf func() *graph) []Diagnosis {
	if o.CrashedIn != "" {
		return []Diagnosis{{Cause: ProcessEnded, Rule: contract.Crash, Objects: []*timeline.Object{o}, Certain: true}}
	}
	if o.Apply == nil {
		if d, ok := ofPlans(o, graphOf); ok {
			return []Diagnosis{d}
		}
	}
	var found []Diagnosis
	for _, applied := range []*timeline.Applied{o.Delete, o.Apply} {
		if applied == nil {
			continue
		}
		for _, violation := range contract.JudgeApply(applied.ApplyCall) {
			if d, ok := ofResult(o, applied.ApplyCall, violation, openTofu); ok {
				found = append(found, d)
			}
		}
	}
	return found
}

// ofPlans explains a plan that the CLI has refused.
func ofPlans(o *timeline.Object, graphOf func() *graph) (Diagnosis, bool) {
	last := o.LastPlan()
	if last == nil || o.Inferred && o.FinalPlan == nil {
		return Diagnosis{}, false
	}
	// What the legacy SDK may do to a plan, such as filling in defaults, harms nothing.
	violations := slices.DeleteFunc(contract.JudgePlan(*last), func(v contract.Violation) bool { return v.Tolerated })
	if len(violations) == 0 && o.Promise() != nil && o.FinalPlan != nil {
		violations = contract.JudgeFinalPlan(*o.Promise(), *o.FinalPlan)
	}
	if len(violations) == 0 {
		return Diagnosis{}, false
	}
	return explainViolation(o, violations[0], graphOf()), true
}

func ofResult(o *timeline.Object, call contract.ApplyCall, violation contract.Violation, openTofu bool) (Diagnosis, bool) {
	if violation.Tolerated {
		if violation.Mismatches = StaleValues(call, violation.Mismatches); len(violation.Mismatches) == 0 {
			return Diagnosis{}, false
		}
	}
	d := Violation(o, violation)
	switch {
	case violation.Tolerated || call.Failed || !call.Prior.IsNull():
	case call.Result.IsNull():
		d.Aftermath = NotInState
	case !openTofu && len(contract.CheckWriteOnly(call.Schema, call.Result)) > 0:
		// Terraform keeps the prior state then, which for a create is none.
		d.Aftermath = NotInState
	default:
		d.Aftermath = Tainted
	}
	return d, true
}

// Violation explains one broken rule of an object, and finds the mends that cure it. For the
// rule converge, the object's Plan is the one that should have been empty.
func Violation(o *timeline.Object, violation contract.Violation) Diagnosis {
	return explainViolation(o, violation, newGraph(nil, nil))
}

func explainViolation(o *timeline.Object, violation contract.Violation, g *graph) Diagnosis {
	d := Diagnosis{
		Rule: violation.Rule, Objects: []*timeline.Object{o}, Changes: changesOf(violation),
		Certain: true, Tolerated: violation.Tolerated, Harmless: violation.Tolerated,
	}
	cause, isInvalid := invalidReplies[violation.Kind]
	switch {
	case violation.Rule == contract.ApplyResult && o.Apply != nil && o.Apply.Failed:
		d.Cause = FailedHalfway
	case isInvalid:
		d.Cause = cause
	case violation.Kind == contract.ObjectGone && violation.Rule == contract.Converge:
		d.Cause, d.Certain = ObjectNotFound, false
	case violation.Kind == contract.ObjectGone:
		d.Cause = ObjectLost
	case violation.Rule == contract.FinalPlan:
		d.explainFinalPlan(violation, g)
	case violation.Rule == contract.PlanValid:
		d.explainInvalidPlan()
	default:
		d.explainResult()
	}
	if d.Cause.Kind != KindOtherSettings && d.Cause.Kind != KindChangingInput {
		d.Mends = mend.Suggest(o, violation.Rule)
	}
	return d
}

var invalidReplies = map[contract.Kind]Cause{
	contract.InvalidReplacePath: InvalidReplacePath,
	contract.WriteOnlyReturned:  WriteOnlyReturned,
	contract.UnknownAfterApply:  LeftUnknown,
	contract.ObjectKept:         ObjectKept,
}

// changesOf narrows a violation to the places that differ. The contract stops at a set, and
// at a dynamic value whose type has changed, as the CLI's messages do.
func changesOf(violation contract.Violation) []Change {
	if violation.Kind == contract.ObjectGone {
		return nil
	}
	if _, isInvalid := invalidReplies[violation.Kind]; isInvalid {
		var changes []Change
		for _, m := range violation.Mismatches {
			changes = append(changes, Change{m.Path, m.Want, m.Got})
		}
		return changes
	}
	return innermost(violation.Mismatches)
}

func innermost(mismatches []contract.Mismatch) []Change {
	var changes []Change
	for _, m := range mismatches {
		before := len(changes)
		for _, inner := range values.Diff(m.Want, m.Got) {
			// An unknown may become anything.
			if inner.Before.IsKnown() {
				changes = append(changes, Change{slices.Concat(m.Path, inner.Path), inner.Before, inner.After})
			}
		}
		if len(changes) == before {
			changes = append(changes, Change{m.Path, m.Want, m.Got})
		}
	}
	return changes
}

// explainInvalidPlan goes by changes that lead from the configuration to the plan.
func (d *Diagnosis) explainInvalidPlan() {
	switch {
	case d.explainSpelling(d.Changes):
	case slices.ContainsFunc(d.Changes, func(c Change) bool { return !c.Before.IsKnown() }):
		d.Cause = UnknownIgnored
	case len(d.Changes) > 0 && d.Changes[0].Before.IsNull():
		d.Cause = UndeclaredDefault
	default:
		d.Cause = PlanRewrites
	}
}
