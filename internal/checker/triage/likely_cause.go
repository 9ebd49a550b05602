package triage

import (
	"cmp"

	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
)

// causesByKind holds the causes that follow from how a rule is broken. The empty rule stands for any.
var causesByKind = map[contract.Rule]map[contract.Kind]diagnose.Cause{
	"": {
		contract.UnknownIdentity: diagnose.UnknownIdentity, contract.Malformed: diagnose.WrongType,
		history.RemovedArgumentStays: diagnose.RemovedStays, history.MovedBetweenElements: diagnose.CarriedByIndex,
		history.StaleComputedValue: diagnose.NotRecomputed, history.UpdateDiffersFromCreate: diagnose.ComputedTwoWays,
		trace.PlansReplace: diagnose.NewDefault, trace.PlansUpdate: diagnose.NewDefault,
		trace.StaleForDependents: diagnose.StaleComputed, contract.CallFailed: diagnose.UnusableState,
	},
	contract.Crash:   {contract.CallFailed: diagnose.UncheckedValue},
	contract.Hang:    {contract.CallFailed: diagnose.NoDeadline},
	contract.History: {contract.CallFailed: diagnose.UpdateSendsPrior},
	contract.Upgrade: {contract.CallFailed: diagnose.NoStateUpgrader, contract.ObjectGone: diagnose.UpgradeLosesKey},
	contract.Import:  {contract.CallFailed: diagnose.ImportFails, contract.WrongAction: diagnose.ImportPartial},
}

// likelyCause asks the shared diagnosis, unless what the shrunk scenario still needs in order to fail says more.
func likelyCause(f *Failure) diagnose.Cause {
	v, needsUnknown := f.violation, f.stripped && f.scenario.HasUnknowns()
	switch byKind := cmp.Or(causesByKind[v.Rule][v.Kind], causesByKind[""][v.Kind]); {
	case v.Rule == contract.Crash && needsUnknown:
		return diagnose.UncheckedUnknown
	case byKind != diagnose.Cause{}:
		return byKind
	case f.scenario.CreateBeforeDestroy && v.Rule == contract.Converge && (f.isGone() || f.stripped):
		return diagnose.OneObjectForTwo
	case f.scenario.HasJumps() && v.Rule != contract.FinalPlan:
		return diagnose.DependsOnDate
	case f.passes > 0:
		return diagnose.DependsOnChance
	}
	cause := diagnose.Violation(&v.Object, v.Violation).Cause
	if needsUnknown && v.Rule == contract.Converge &&
		(cause == diagnose.NotReturned || cause == diagnose.OldValueStays) {
		return diagnose.UnknownNotSent
	}
	return cause
}
