// Package report holds the result of a run as data, and renders it.
//
// The JSON form is a published format: fields may be added, but never renamed.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

// Version is that of the JSON form.
const Version = 1

// A Report is the result of one run. It holds no secret.
type Report struct {
	Version  int         `json:"version"`
	Provider string      `json:"provider"`
	Seed     uint64      `json:"seed"`
	Shard    shard.Shard `json:"shard,omitzero"`
	// Runs is set if the report is merged from those of runs. Seed is then the first's.
	Runs          []Run         `json:"runs,omitempty"`
	MissingShards []shard.Shard `json:"missing_shards,omitempty"`
	// Settings names the settings file that was used, if any.
	Settings string `json:"settings,omitempty"`
	// Applied is false if the run only validated and planned.
	Applied     bool `json:"applied"`
	Interrupted bool `json:"interrupted"`
	// DeadlineReached is set if --deadline ended the run, so that findings may be unshrunk or unconfirmed.
	DeadlineReached bool `json:"deadline_reached,omitempty"`
	// Unconfirmed counts the findings that --confirm-limit left no time for.
	Unconfirmed int `json:"unconfirmed_for_time,omitempty"`
	// Unrepeated counts the failures that replays did not bear out, and that are therefore not findings.
	Unrepeated int `json:"not_repeated,omitempty"`
	// Minor holds the failures that are hardly worth a fix, most because few users would write their input.
	// They are not confirmed, have no folder, and fail no type.
	Minor []finding.Finding `json:"minor,omitempty"`
	// Failure says why the run could not go on, if it could not.
	Failure redact.Text `json:"failure,omitempty"`
	// Lifecycles counts the scenarios that ran through create, plan, update, plan
	// and destroy.
	Lifecycles      int               `json:"lifecycles"`
	Resources       []Resource        `json:"resources"`
	Findings        []finding.Finding `json:"findings"`
	Acceptances     []Acceptance      `json:"acceptances,omitempty"`
	SkippedExamples []SkippedExample  `json:"skipped_examples"`
	Leftovers       []Leftover        `json:"leftovers"`
	// UnverifiedCreates holds the creates that failed without an object, if there was no way to see that they made none.
	UnverifiedCreates []Leftover `json:"unverified_creates,omitempty"`
	// Sweep is the command that tries again to delete the leftovers, if any can be.
	Sweep string `json:"sweep,omitempty"`
}

// Status is the verdict on one resource type.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// PlannedOnly means that plans were checked, but nothing was applied.
	PlannedOnly Status = "planned only"
	NotChecked  Status = "not checked"
	// Incomplete means that no error was found, but the time ran out before each argument was tried.
	Incomplete Status = "incomplete"
)

// A Resource says what was tried on one resource type.
type Resource struct {
	Resource string `json:"resource"`
	Status   Status `json:"status"`
	// Reason says why it was not checked, not applied, or not checked to the end.
	Reason redact.Text `json:"reason,omitempty"`
	// Shortfall says which minimum it fell below, if that has failed it.
	Shortfall     string  `json:"shortfall,omitempty"`
	Examples      int     `json:"examples"`
	Scenarios     int     `json:"scenarios"`
	WithUnknowns  int     `json:"with_unknowns"`
	Lifecycles    int     `json:"lifecycles"`
	Rejected      int     `json:"rejected"`
	RejectedShare float64 `json:"rejected_share"`
	// CommonRejection is the kind of error that came most often.
	CommonRejection redact.Text `json:"common_rejection,omitempty"`
	NeverExercised  []string    `json:"never_exercised"`
	Exercised       []string    `json:"exercised"`
	// Tolerated lists the attributes with a violation that Terraform tolerates, unless those are findings.
	Tolerated []string `json:"tolerated,omitempty"`
	// RulesNotChecked gives the reason for each rule that was on, and could not be judged.
	RulesNotChecked map[contract.Rule]redact.Text `json:"rules_not_checked,omitempty"`
}

// An Acceptance is an accept block whose finding the run had a chance to see.
type Acceptance struct {
	Where    string        `json:"where"`
	Resource string        `json:"resource"`
	Rule     contract.Rule `json:"rule"`
	Path     string        `json:"path,omitempty"`
	Reason   string        `json:"reason"`
	Occurred bool          `json:"occurred"`
}

// A SkippedExample is one that could not be used.
type SkippedExample struct {
	Where  string      `json:"where"`
	Reason redact.Text `json:"reason"`
}

// A Leftover stands for objects of one type that may still exist.
type Leftover struct {
	Resource string      `json:"resource"`
	Count    int         `json:"count"`
	Reason   redact.Text `json:"reason"`
	// Configs holds the configurations of the first few.
	Configs []redact.Text `json:"configs"`
}

// Count returns the number of findings of a severity that are not accepted.
func (r *Report) Count(severity contract.Severity) int {
	count := 0
	for _, found := range r.Findings {
		if found.Severity == severity && !found.Accepted {
			count++
		}
	}
	return count
}

// FindingsOf returns the findings in one resource type.
func (r *Report) FindingsOf(resource string) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return f.Resource != resource })
}

// CheckedAnything reports whether any resource got past validation.
func (r *Report) CheckedAnything() bool {
	return slices.ContainsFunc(r.Resources, func(resource Resource) bool { return resource.Status != NotChecked })
}

// A Format renders a report.
type Format func(io.Writer, *Report) error

var formats = map[string]Format{"text": Text, "text-full": FullText, "json": JSON, "junit": JUnit, "html": HTML, "markdown": MarkdownSummary}

// FormatNames lists the formats in order.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// FormatNamed returns one of FormatNames.
func FormatNamed(name string) (Format, error) {
	if format, ok := formats[name]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("there is no format %q: use one of %s", name, strings.Join(FormatNames(), ", "))
}

// JSON writes one object. A list with nothing in it is empty, never null.
func JSON(w io.Writer, r *Report) error {
	whole := *r
	whole.Resources, whole.Findings = orEmpty(r.Resources), orEmpty(r.Findings)
	whole.SkippedExamples, whole.Leftovers = orEmpty(r.SkippedExamples), orEmpty(r.Leftovers)
	for i, resource := range whole.Resources {
		whole.Resources[i].Exercised, whole.Resources[i].NeverExercised = orEmpty(resource.Exercised), orEmpty(resource.NeverExercised)
	}
	for i, found := range whole.Findings {
		whole.Findings[i].Details = orEmpty(found.Details)
	}
	var encoded, escaped strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(whole); err != nil {
		return err
	}
	// The encoder escapes only the control characters of ASCII.
	for _, r := range encoded.String() {
		if r != '\n' && printable.IsUnsafe(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, escaped.String())
	return err
}

func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
