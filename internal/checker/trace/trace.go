// Package trace holds, as plain data, what happened when a scenario was played.
package trace

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
)

// An Outcome is what happened when a scenario was played.
type Outcome struct {
	// Events lists what a user would have typed to get the same calls.
	Events     []Event
	Violations []Violation
	// Rejection is set if the play ended at an ordinary error.
	Rejection *Rejection
	// Accepted counts the steps whose configuration the provider took: it applied
	// them or, if nothing was to be applied, planned them.
	Accepted int
	// Planned is set once the provider has answered with a plan, and Legacy if that came from the legacy SDK.
	Planned, Legacy bool
	// Lifecycle is set if the play ran through create, plan, update, plan and destroy.
	Lifecycle bool
	// ExtraLifecycles counts the further objects that were created and destroyed for the history rule.
	ExtraLifecycles int
	// ExtraCrash is set if one of those objects crashed the provider. It is a failure of its own scenario.
	ExtraCrash *Play
	// Judged lists which of the history, import and upgrade rules came to a verdict,
	// and Skipped those that were tried and could not.
	Judged  []contract.Rule
	Skipped map[contract.Rule]Skip
	// ImportedBy is set if an import was tried and anything went wrong.
	ImportedBy ImportKey
	// Applied is the result of the last create or update that succeeded, or null.
	Applied cty.Value
	// Names lists the arguments that the object's id or identity is made of.
	Names []scenario.Path
	// LeftBehind is set if an object could not be deleted.
	LeftBehind bool
	// Secrets holds the sensitive strings in its values, if anything went wrong.
	Secrets []string
}

// A Play is a scenario with its outcome.
type Play struct {
	Scenario scenario.Scenario
	Outcome  Outcome
}

// A Skip says why a rule could not be judged.
type Skip struct {
	// Reason is for people. It may quote a value.
	Reason string
	// UnknownImportID is set if the provider wants another import ID than the object's id.
	UnknownImportID bool
}

// A Command is a subcommand of the Terraform CLI.
type Command string

// The commands.
const (
	Plan    Command = "plan"
	Apply   Command = "apply"
	Destroy Command = "destroy"
	// Import is a plan with an import block.
	Import Command = "import"
	// Show refreshes the state and shows it.
	Show Command = "show"
)

// An Event is one run of a command on the configuration of a step.
type Event struct {
	Step    int
	Command Command
	// Action is empty if there was no plan.
	Action contract.Action
	// Failed is set if the command would have ended in an error.
	Failed bool
	// Old is set if the old version of the provider ran it.
	Old bool
	// Clock is how far the provider's clock is ahead at the start, and Jump how much
	// further it moves between plan and apply.
	Clock, Jump time.Duration
}

// A Violation is a broken rule, with where and how the scenario showed it.
type Violation struct {
	contract.Violation
	Severity contract.Severity
	// Event is the position of the event that showed it.
	Event int
	// Object holds the last calls before it, from which its cause and a mend can be found.
	Object timeline.Object
	// Site tells crashes apart by their stack, and hangs by their call.
	Site   string
	Frames []string
	// InvisibleToCLI is set if a CLI cannot show it, or can only by an apply that is not allowed.
	InvisibleToCLI bool
	// GuessedImportID is set for an import that failed with an ID whose format may be wrong.
	GuessedImportID bool
}

// The kinds of violation of the upgrade rule, besides contract.CallFailed and contract.ObjectGone.
const (
	PlansUpdate  contract.Kind = "plans-update"
	PlansReplace contract.Kind = "plans-replace"
)

// StaleForDependents is the kind of violation of the apply-result rule in which an update by
// the legacy SDK changes a computed value that other resources were planned with.
const StaleForDependents contract.Kind = "stale-for-dependents"

// A Rejection is an ordinary error, by which a provider declines a configuration.
type Rejection struct {
	Step int
	// WhileUnknown is set if part of the configuration was still unknown.
	WhileUnknown bool
	// ByValidation is set if the provider refused the configuration before any plan, and so without asking its target.
	ByValidation bool
	Diagnostics  []protocol.Diagnostic
}

// ID returns that of the applied object, or nothing.
func (o Outcome) ID() string { return values.Text(values.Attribute(o.Applied, "id")) }

// HasError reports whether a rule was broken in a way that fails a run.
func (o Outcome) HasError() bool {
	return slices.ContainsFunc(o.Violations, func(v Violation) bool { return v.Severity == contract.Error })
}

// Crashed reports whether the provider's process crashed.
func (o Outcome) Crashed() bool {
	return slices.ContainsFunc(o.Violations, func(v Violation) bool { return v.Rule == contract.Crash })
}

// Self names the object in the expressions of an ImportKey.
const Self = "self"

// An ImportKey says how an object was imported, in HCL expressions that also hold for
// the next object from the same configuration.
type ImportKey struct {
	// Either ID or Identity is set.
	ID, Identity string
	// FromSettings is set if the ID is not simply the object's id.
	FromSettings bool
	// Literal is set if part of it is spelt out, and may hold only for that object.
	Literal bool
}

// Pause is the time between plan and apply with scenario.RestartEachPhase: enough
// for a timestamp in seconds to change.
const Pause = 1050 * time.Millisecond
