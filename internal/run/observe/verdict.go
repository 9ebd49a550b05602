package observe

import "slices"

// A Verdict is what the next plans of a run under the goal Verify come to.
type Verdict struct {
	// HasChanges is set if a next plan is not empty, and Failed if one could not be made.
	HasChanges, Failed bool
	// Lines say so, for the terminal. They may quote the CLI's errors.
	Lines []string
}

// Verdict judges the next plan of each unit that applies. A run without one has verified nothing, which is a failure.
func (r Result) Verdict() Verdict {
	var v Verdict
	for _, u := range r.Units {
		plan := "the next plan"
		if !r.IsDirect {
			plan += " of " + r.DirOf(u)
		}
		switch {
		case !u.Applies():
		case u.Plan == nil:
			v.Failed, v.Lines = true, append(v.Lines, plan+" was not made, because the apply failed.")
		case u.Plan.Problem != "":
			v.Failed, v.Lines = true, append(v.Lines, "the apply succeeded, but "+plan+" could not be made: "+u.Plan.Problem)
		case u.Plan.IsEmpty:
			v.Lines = append(v.Lines, plan+" is empty.")
		default:
			v.HasChanges, v.Lines = true, append(v.Lines, "the apply succeeded, but "+plan+" is not empty.")
		}
	}
	if len(v.Lines) == 0 {
		v.Failed, v.Lines = true, []string{"no next plan was made, because the command applied nothing. --verify is for an apply or a destroy."}
	}
	return v
}

// NotChecked says what a run under the goal Watch or Verify has left out, in whole sentences without values.
func (r Result) NotChecked() []string {
	var left []string
	for _, u := range r.Units {
		switch subcommand := u.Command.Invocation.Subcommand; {
		case !slices.Contains([]string{"plan", "apply", "destroy", "test"}, subcommand):
		case !u.Command.Wrapped || u.Command.Warning != "":
			left = append(left, "The providers' calls were not checked, because they were not wrapped.")
		case subcommand == "test":
			left = append(left, "Final plans and next plans were not checked, because a test runs many plans.")
		case subcommand == "plan":
			left = append(left, "The plan's changes were checked only for spellings. `asplanned why` explains them all.")
		}
		switch {
		case !u.Applies():
		case u.Plan != nil && u.Plan.Problem != "":
			left = append(left, "The next plan was not checked, because it could not be made.")
		case u.Plan == nil && u.Command.Failed():
			left = append(left, "The next plan was not checked, because the apply failed.")
		case u.Plan == nil:
			left = append(left, "The next plan was not checked. `asplanned run --verify` makes it.")
		}
	}
	if !slices.ContainsFunc(r.Units, func(u Unit) bool { return u.Command.Wrapped }) && len(left) == 0 {
		left = append(left, "Nothing was checked, because no provider was wrapped.")
	}
	return distinct(left)
}

// WritesEvents reports whether the command's output is the CLI's stream of JSON events.
func (u Unit) WritesEvents() bool {
	in := u.Command.Invocation
	return in.IsOn("json") && slices.Contains([]string{"plan", "apply", "destroy", "refresh", "test"}, in.Subcommand)
}
