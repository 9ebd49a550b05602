package triage

import (
	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

var causesByKind = map[contract.Rule]map[contract.Kind]string{
	contract.History: {
		history.RemovedArgumentStays:    "the argument is also computed, so that leaving it out is read as keeping it.",
		history.MovedBetweenElements:    "computed values are carried over by position, and the elements have moved.",
		history.StaleComputedValue:      "a computed value is kept, or sent back to the API, although what it derives from has changed.",
		history.UpdateDiffersFromCreate: "Create and Update work the value out in different ways.",
		contract.CallFailed:             "the request for the update holds something from the prior state, or the change needs a replacement.",
	},
	contract.Upgrade: {
		contract.CallFailed: "the schema or the meaning of the state has changed without a state upgrader.",
		contract.ObjectGone: "the state's upgrade loses the attribute that Read needs to find the object.",
		trace.PlansReplace:  "an attribute that forces replacement has a new default or a new form, and the old state is not upgraded to it.",
		trace.PlansUpdate:   "an attribute has a new default or a new form, and the old state is not upgraded to it.",
	},
	contract.Import: {
		contract.CallFailed:  "the importer cannot take this ID apart, or Read needs an attribute that it does not set.",
		contract.WrongAction: "neither the importer nor Read gives an argument that forces replacement its configured value.",
	},
}

// likelyCause guesses from what the shrunk scenario still needs in order to fail.
func likelyCause(f *Failure) string {
	v := f.violation
	unknown, rewritten := f.scenario.HasUnknowns(), v.Kind.IsChange()
	switch {
	case v.Rule == contract.Hang:
		return "a wait without a deadline."
	case v.Kind == contract.UnknownIdentity:
		return "the identity is copied from a value that is still unknown, or is not set on this path."
	case v.Rule == contract.Recovery:
		return "the failed apply returned a state that lacks what Read needs, or that holds the rejected values."
	case v.Rule == contract.Converge && v.Kind == contract.CallFailed:
		return "apply returned a state or an identity that Read or the plan cannot work with."
	case v.Kind == trace.StaleForDependents:
		return "CustomizeDiff does not call SetNewComputed for a value that the update changes."
	case f.isGone() && f.scenario.CreateBeforeDestroy:
		return "the old and the new object are one, so that deleting the old one deletes the new."
	case causesByKind[v.Rule] != nil:
		return causesByKind[v.Rule][v.Kind]
	case v.Rule == contract.Crash && unknown && (f.stripped || f.outcome.Events[v.Event].Action == ""):
		// Only the first plan meets an unknown, unless stripping has shown otherwise.
		return "an unknown value was used as if it were known."
	case v.Rule == contract.Crash:
		return "a value was used without being validated."
	case v.Kind == contract.WriteOnlyReturned:
		return "a write-only argument was copied from the configuration into the reply."
	case v.Kind == contract.Malformed:
		return "the reply was encoded with another type than the schema's."
	case f.scenario.HasJumps() && v.Rule == contract.FinalPlan:
		return "the plan looks at the clock, so a saved plan goes stale."
	case f.scenario.HasJumps():
		return "the outcome depends on whether a date has passed."
	case f.scenario.RestartEachPhase || f.passes > 0:
		return "the value depends on the clock, on chance or on the provider's memory."
	case v.Rule == contract.FinalPlan && unknown:
		return "an unknown argument was read as zero or as unchanged while planning."
	case v.Rule == contract.FinalPlan:
		return "the plan depends on something besides configuration and state."
	case v.Rule == contract.PlanValid && unknown && !rewritten:
		return "an unknown argument was taken for one that is not set."
	case v.Rule == contract.PlanValid && v.Kind == contract.Appeared:
		return "an attribute that is not computed has a default."
	case v.Rule == contract.PlanValid && v.Kind != contract.Vanished:
		return "the plan rewrites a configured value."
	case f.isGone():
		return "Read removes an object that the same configuration would create again."
	case v.Kind == contract.UnknownAfterApply:
		return "a computed attribute is not set on this path through Create or Update."
	case v.Kind == contract.ObjectGone:
		return "apply ended without an error and without an object, for instance with an empty id."
	case v.Rule == contract.Converge:
		return whyNotConverging(f)
	case v.Kind == contract.Appeared || v.Kind == contract.Vanished:
		return confusedNull
	case len(f.scenario.Steps) > 1:
		return "the plan kept a value that the update then changed."
	default:
		return "the provider stored its own form of the value in place of the planned one."
	}
}

const confusedNull = "null was confused with an empty or a default value."

// whyNotConverging compares what the refresh has found with what the next plan wants.
func whyNotConverging(f *Failure) string {
	const otherForm = "Read or the plan gives the value in another form than apply stored."
	if len(f.violation.Mismatches) == 0 {
		return otherForm
	}
	m := f.leading()
	switch noneFound, noneWanted := isEmpty(m.Want), isEmpty(m.Got); {
	case noneFound && noneWanted:
		return confusedNull
	case noneFound && f.stripped && f.scenario.HasUnknowns():
		return "an argument that was unknown in the plan was taken for unchanged, and so was not sent."
	case noneFound:
		return "the value is not sent, or the server drops it, or Read does not set it."
	case noneWanted:
		return "the server fills in or keeps a value that the configuration leaves empty, and the plan tries to remove it."
	default:
		return otherForm
	}
}
