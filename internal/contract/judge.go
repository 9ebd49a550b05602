package contract

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// JudgePlan checks one plan against its configuration.
//
// Like every judge, it lists violations in the order in which Terraform checks for
// them, and ends where Terraform would stop: only the last can be one that is not
// tolerated.
func JudgePlan(call PlanCall) []Violation {
	if call.Config.IsNull() {
		if call.Planned.IsNull() {
			return nil
		}
		return []Violation{{Rule: PlanValid, Kind: ObjectKept, Summary: "The plan for a destroy keeps the object."}}
	}
	var found []Violation
	if mismatches := CheckPlan(call.Schema, call.Prior, call.Config, call.Planned); len(mismatches) > 0 {
		violation := differing(PlanValid, "The plan contradicts the configuration.", mismatches)
		// Not even the legacy SDK may plan no object at all.
		if !call.Legacy || call.Planned.IsNull() {
			return []Violation{violation}
		}
		found = append(found, tolerated(violation))
	}
	if mismatches := CheckWriteOnly(call.Schema, call.Planned); len(mismatches) > 0 {
		return append(found, Violation{Rule: PlanValid, Kind: WriteOnlyReturned, Summary: "The plan holds a write-only value.", Mismatches: mismatches})
	}
	if _, _, invalid := ChooseAction(call.Schema, call.Prior, call.Planned, call.RequiresReplace); len(invalid) > 0 {
		return append(found, Violation{
			Rule: PlanValid, Kind: InvalidReplacePath, Mismatches: Compare(call.Config, call.Planned, invalid),
			Summary: "The plan asks for a replacement because of an attribute that does not exist.",
		})
	}
	return found
}

// JudgeFinalPlan checks the plan that is made during apply against the one that
// the user approved. Terraform tolerates nothing here, not even from the legacy SDK.
//
// Terraform plans a replacement twice: from the prior state, which gives the action,
// and from no state, which gives the values. Only the latter is repeated during
// apply, so that is the one to pass as first.
func JudgeFinalPlan(first, second PlanCall) []Violation {
	promised, final := first.Action(), second.Action()
	if promised == Replace && (final == Create || final == Delete) {
		// The second is one half of the replacement, about whose values this first call says nothing.
		return nil
	}
	if !ActionHolds(promised, final) {
		return []Violation{{
			Rule: FinalPlan, Kind: WrongAction, Mismatches: Compare(first.Planned, second.Planned, second.ReplacePaths()),
			Summary: fmt.Sprintf("The action changed between plan and apply, from %s to %s.", promised, final),
		}}
	}
	if mismatches := CheckCompatible(second.Schema, first.Planned, second.Planned); len(mismatches) > 0 {
		return []Violation{differing(FinalPlan, "The plan changed between plan and apply.", mismatches)}
	}
	return nil
}

// JudgeApply checks the result of an apply against its plan.
func JudgeApply(call ApplyCall) []Violation {
	if call.Planned.IsNull() {
		// A delete that failed rightly returns the object.
		if call.Failed || call.Result.IsNull() {
			return nil
		}
		return []Violation{{Rule: ApplyResult, Kind: ObjectKept, Summary: "The result of a delete still holds the object."}}
	}
	// Terraform looks for this first, also in a partial result, and then stores nothing of the result.
	if mismatches := CheckWriteOnly(call.Schema, call.Result); len(mismatches) > 0 {
		return []Violation{{Rule: ApplyResult, Kind: WriteOnlyReturned, Summary: "The result of apply holds a write-only value.", Mismatches: mismatches}}
	}
	// A partial result is stored too, so it may hold no unknown either.
	if mismatches := CheckKnown(call.Result); len(mismatches) > 0 {
		return []Violation{{Rule: ApplyResult, Kind: UnknownAfterApply, Summary: "The result of apply holds an unknown value.", Mismatches: mismatches}}
	}
	if call.Failed {
		return nil
	}
	const contradicts = "The result of apply contradicts the plan."
	if call.Result.IsNull() {
		// Not even the legacy SDK may lose the object.
		return []Violation{{Rule: ApplyResult, Kind: ObjectGone, Summary: contradicts, Mismatches: mismatch(nil, call.Planned, call.Result)}}
	}
	mismatches := CheckCompatible(call.Schema, call.Planned, call.Result)
	switch {
	case len(mismatches) == 0:
		return nil
	case call.Legacy:
		return []Violation{tolerated(differing(ApplyResult, contradicts, mismatches))}
	default:
		return []Violation{differing(ApplyResult, contradicts, mismatches)}
	}
}

// JudgeConverge checks that the first plan after an apply, for the same
// configuration, is empty. Its Prior is the refreshed state.
func JudgeConverge(next PlanCall) []Violation {
	action := next.Action()
	switch action {
	case NoOp:
		return nil
	case Create:
		return []Violation{{Rule: Converge, Kind: ObjectGone, Summary: "The refresh after an apply reports the object gone, so the next plan creates it again."}}
	}
	summary := fmt.Sprintf("The plan after an apply is not empty: it wants to %s the object.", action)
	if mismatches := withoutNewUnknowns(Differences(next.Prior, next.Planned)); len(mismatches) > 0 {
		return []Violation{differing(Converge, summary, mismatches)}
	}
	return []Violation{{Rule: Converge, Kind: WrongAction, Summary: summary}}
}

// differing returns a violation whose kind is that of its first mismatch.
func differing(rule Rule, summary string, mismatches []Mismatch) Violation {
	return Violation{Rule: rule, Kind: mismatches[0].Kind(), Summary: summary, Mismatches: mismatches}
}

func tolerated(violation Violation) Violation {
	violation.Tolerated = true
	violation.Summary += " Terraform tolerates this from the legacy SDK."
	return violation
}

// Action returns what the plan does to the resource.
func (c PlanCall) Action() Action {
	switch {
	case c.Config.IsNull() && c.Prior.IsNull():
		return NoOp
	case c.Config.IsNull():
		return Delete
	}
	action, _, _ := ChooseAction(c.Schema, c.Prior, c.Planned, c.RequiresReplace)
	return action
}

// ReplacePaths returns the paths that make the plan a replacement, if it is one.
func (c PlanCall) ReplacePaths() []cty.Path {
	_, forcing, _ := ChooseAction(c.Schema, c.Prior, c.Planned, c.RequiresReplace)
	return forcing
}

// Reasons lists the differences from the prior state that make the plan an update
// or a replacement.
func (c PlanCall) Reasons() []Mismatch {
	switch c.Action() {
	case Replace:
		return withoutNewUnknowns(Compare(c.Prior, c.Planned, c.ReplacePaths()))
	case Update:
		return withoutNewUnknowns(Differences(c.Prior, c.Planned))
	default:
		return nil
	}
}

// withoutNewUnknowns drops the values that became unknown, which usually follows
// from another change. It keeps them if there is no other change.
func withoutNewUnknowns(differences []Mismatch) []Mismatch {
	known := slices.DeleteFunc(slices.Clone(differences), func(m Mismatch) bool { return !m.Got.IsKnown() })
	if len(known) == 0 {
		return differences
	}
	return known
}
