package repro

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// planHasChanges is the exit code of `plan -detailed-exitcode` for a plan that
// is not empty.
const planHasChanges = 2

// Failed reports whether the command ended in an error.
func (r Result) Failed() bool { return r.ExitCode != 0 && r.ExitCode != planHasChanges }

// errorTitles holds the errors by which a CLI reports each rule. A CLI gives
// no code for them, so their wording is all there is to match.
var errorTitles = map[contract.Rule]*regexp.Regexp{
	contract.Crash:     regexp.MustCompile(`Error: (Plugin did not respond|Request cancelled)|plugin crashed!`),
	contract.PlanValid: regexp.MustCompile(`Error: Provider produced invalid plan`),
	contract.FinalPlan: regexp.MustCompile(`Error: Provider produced inconsistent final plan`),
	contract.ApplyResult: regexp.MustCompile(`Error: Provider (produced (inconsistent result after apply|invalid object)|` +
		`returned invalid result object after apply)`),
}

// Reports says whether the command failed with the CLI's error for a rule.
func (r Result) Reports(rule contract.Rule) bool {
	return r.Failed() && errorTitles[rule] != nil && errorTitles[rule].MatchString(r.Output)
}

var errorLine = regexp.MustCompile(`Error: .*`)

func firstError(output string) string { return strings.TrimSpace(errorLine.FindString(output)) }

// Confirms reports whether the results of playing events confirm a violation. The
// text is the CLI's own error, if it gave one.
func Confirms(violation trace.Violation, events []trace.Event, results []Result) (shown bool, text string) {
	last := results[len(results)-1]
	complete := len(results) == len(events)
	switch {
	case violation.Kind == contract.UnknownIdentity:
		return last.Failed() && strings.Contains(last.Output, "Provider produced invalid identity"), firstError(last.Output)
	case violation.Kind == trace.StaleForDependents:
		const lags = dependentAddress + " will be updated in-place"
		if complete && strings.Contains(last.Output, lags) {
			return true, lags
		}
		return false, firstError(last.Output)
	case violation.Rule == contract.Recovery || violation.Rule == contract.Converge && violation.Kind == contract.CallFailed:
		return complete && last.Failed(), firstError(last.Output)
	case violation.Rule == contract.Converge:
		for i, result := range results {
			if events[i].Command == trace.Plan && (result.ExitCode == planHasChanges) != (events[i].Action != contract.NoOp) {
				return false, firstError(last.Output)
			}
		}
		return complete && !last.Failed(), firstError(last.Output)
	case violation.Rule == contract.History:
		return complete && !last.Failed() && showsHistory(violation, events, results), firstError(results[min(1, len(results)-1)].Output + last.Output)
	case violation.Rule == contract.Upgrade || violation.Rule == contract.Import:
		if !complete || last.Failed() || violation.Kind == contract.CallFailed {
			return complete && last.Failed() && violation.Kind == contract.CallFailed, firstError(last.Output)
		}
		line := actionLines[events[len(events)-1].Action].FindString(last.Output)
		return line != "", line
	case last.Reports(violation.Rule):
		return true, errorTitles[violation.Rule].FindString(last.Output)
	default:
		// A reply that cannot be decoded has no error title of its own.
		return complete && last.Failed() && violation.Kind == contract.Malformed, firstError(last.Output)
	}
}

// actionLines holds the words in which a plan gives the resource's action.
var actionLines = map[contract.Action]*regexp.Regexp{
	contract.Create:  actionLine("will be created"),
	contract.Update:  actionLine("will be updated in-place"),
	contract.Replace: actionLine("must be replaced"),
}

func actionLine(action string) *regexp.Regexp {
	return regexp.MustCompile(`\S+\.(` + resourceName + `|` + importedName + `\[0\]) ` + action)
}

// showsHistory requires the update to fail as it did, or the two states to differ.
func showsHistory(violation trace.Violation, events []trace.Event, results []Result) bool {
	if violation.Kind == contract.CallFailed {
		return slices.ContainsFunc(results, Result.Failed)
	}
	updated := slices.IndexFunc(events, func(e trace.Event) bool { return e.Command == trace.Show })
	return history.Differ(results[updated].State, results[len(results)-1].State, violation.Mismatches)
}
