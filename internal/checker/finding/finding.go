// Package finding holds one reported fault of a provider, and writes it as text and as
// Markdown.
//
// Its JSON form is a published format: fields may be added, but never renamed.
package finding

import (
	"cmp"

	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/contract"
)

// A Finding is one cause of broken rules.
type Finding struct {
	Resource string            `json:"resource"`
	Rule     contract.Rule     `json:"rule"`
	Severity contract.Severity `json:"severity"`
	// Path is the attribute, or empty if the fault is the whole resource's.
	Path string `json:"path"`
	// OtherPaths lists further attributes that go wrong in the same scenario, and may be faults of their own.
	OtherPaths []string `json:"other_paths,omitempty"`
	// Confirmed is nil if no real CLI could judge it. Confirmation says more.
	Confirmed    *bool       `json:"confirmed"`
	Confirmation redact.Text `json:"confirmation"`
	// Kind says how the rule is broken.
	Kind contract.Kind `json:"kind,omitempty"`
	// Attribute is Path as the schema names it, without positions and keys.
	Attribute string `json:"attribute,omitempty"`
	// Site tells crashes apart by the top of their stack, and hangs by their call.
	Site redact.Text `json:"site,omitempty"`
	// Tolerated is set if Terraform only logs it, because the provider uses the legacy SDK.
	Tolerated bool `json:"tolerated,omitempty"`
	// UnusualInput is set if the scenario has a value that few users would write.
	UnusualInput bool `json:"unusual_input,omitempty"`
	// Flaky is set if the same scenario does not always fail.
	Flaky bool   `json:"flaky"`
	Dir   string `json:"dir"`
	// Accepted is set if an accept block in the settings covers it.
	Accepted       bool   `json:"accepted"`
	AcceptedReason string `json:"accepted_reason,omitempty"`
	// UnacceptedPaths lists the attributes that keep it from being accepted, if accept blocks name only its others.
	UnacceptedPaths []string `json:"unaccepted_paths,omitempty"`

	Summary redact.Text `json:"summary"`
	Steps   []Step      `json:"steps"`
	// Difference is set if the fault lies between two values. Details has it too, abridged.
	Difference *Difference `json:"difference,omitempty"`
	// Details holds the values that differ, or a stack.
	Details []redact.Text `json:"details"`
	// Notes is Details without the difference.
	Notes []redact.Text `json:"notes,omitempty"`
	// CLIDiff is the plan that the confirming CLI printed for the resource.
	CLIDiff     redact.Text `json:"cli_diff,omitempty"`
	LikelyCause string      `json:"likely_cause"`
	Replay      string      `json:"replay"`
	// Workaround holds mend blocks for asplanned.hcl, through which the scenario has passed.
	Workaround string `json:"workaround,omitempty"`
}

// A Difference is two values that should have been the same.
type Difference struct {
	Expected Side `json:"expected"`
	Actual   Side `json:"actual"`
}

// A Side is a value in HCL, with a few words on where it was seen, such as "planned".
type Side struct {
	Label redact.Text `json:"label"`
	Value redact.Text `json:"value"`
}

// Text puts both sides on one line.
func (d Difference) Text() redact.Text {
	return d.Expected.Label + " " + d.Expected.Value + ", " + d.Actual.Label + " " + d.Actual.Value
}

// Fails reports whether the finding fails a run.
func (f Finding) Fails() bool { return f.Severity == contract.Error && !f.Accepted }

// A Step is one command of a finding's scenario.
type Step struct {
	Command   string     `json:"command"`
	Arguments []Argument `json:"arguments"`
	// Config is the whole resource block, in which no value is abridged.
	Config redact.Text `json:"config,omitempty"`
}

// An Argument is one top-level argument of a step. In JSON it is a string such as `days = 2`.
type Argument struct {
	Name string
	// Value is HCL, which a remark in parentheses may follow.
	Value redact.Text
}

func (a Argument) String() string {
	if a.Value == "" {
		return a.Name
	}
	return a.Name + " = " + string(a.Value)
}

// MarshalText writes the JSON form.
func (a Argument) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads the JSON form.
func (a *Argument) UnmarshalText(stored []byte) error {
	var text redact.Text
	err := text.UnmarshalText(stored)
	name, value := text.Cut(" = ")
	a.Name, a.Value = string(name), value
	return err
}

// Compare orders findings as reports list them: errors first, then those that a user is
// likely to meet, then crashes, failed commands and plans that are not empty, and then by type, rule and path.
func Compare(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.unlikeliness(), b.unlikeliness()), cmp.Compare(a.mildness(), b.mildness()),
		cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Path, b.Path))
}

func (f Finding) mildness() int {
	return map[contract.Rule]int{contract.Crash: -1, contract.Converge: 1}[f.Rule]
}

func (f Finding) unlikeliness() int {
	switch {
	case f.Tolerated:
		return 2
	case f.UnusualInput:
		return 1
	default:
		return 0
	}
}
