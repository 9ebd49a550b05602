package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
)

// Text returns the diagnoses for a terminal, or "" if there is nothing to say.
func (r Report) Text() string {
	var text strings.Builder
	number := 0
	for _, m := range r.Modules {
		for _, d := range m.Diagnoses {
			if !d.Harmless {
				number++
				fmt.Fprintf(&text, "\n%d. %s\n%s\n", number, d.Cause.Title, indent(m.detail(d), "   "))
			}
		}
	}
	return printable.Lines(text.String())
}

// Events returns the diagnoses as warnings in the stream that a CLI writes under -json.
func (r Report) Events(now time.Time) []byte {
	type diagnostic struct {
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Detail   string `json:"detail"`
		Address  string `json:"address,omitempty"`
	}
	type event struct {
		Level      string     `json:"@level"`
		Message    string     `json:"@message"`
		Module     string     `json:"@module"`
		Timestamp  time.Time  `json:"@timestamp"`
		Type       string     `json:"type"`
		Diagnostic diagnostic `json:"diagnostic"`
	}
	var stream []byte
	for _, m := range r.Modules {
		for _, d := range m.Diagnoses {
			if !d.Harmless {
				summary := "asplanned: " + d.Cause.Title
				warning := diagnostic{"warning", summary, m.detail(d), d.Object().Address()}
				line, _ := json.Marshal(event{"warn", "Warning: " + summary, "asplanned", now, "diagnostic", warning}) // strings cannot fail
				stream = append(append(stream, line...), '\n')
			}
		}
	}
	return stream
}

// detail says where the fault is, what was seen, and what to do.
func (m Module) detail(d diagnose.Diagnosis) string {
	const mostChanges = 12
	lines := []string{m.subject(d)}
	var changes []string
	for _, c := range d.Changes[:min(len(d.Changes), mostChanges)] {
		changes = append(changes, "  "+shownChange(d, c))
	}
	lines = append(lines, slices.Compact(changes)...)
	if more := len(d.Changes) - mostChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	if d.Rule == contract.Crash {
		lines = append(lines, "The provider did not answer "+d.Object().CrashedIn+".")
	}
	if lines = append(lines, explanation(d)); !d.Certain {
		lines = append(lines, "This is possible, not certain.")
	}
	if len(d.Follows) > 0 {
		lines = append(lines, "It reaches "+abridged(d.Follows)+".")
	}
	return strings.Join(append(lines, m.advice(d)...), "\n")
}

func (m Module) subject(d diagnose.Diagnosis) string {
	o := d.Object()
	subject := cmp.Or(abridged(d.Addresses()), o.Type, "No resource")
	if len(d.Addresses()) == 0 && len(d.Objects) > 1 {
		subject += fmt.Sprintf(", %d instances", len(d.Objects))
	}
	if subject += " (" + o.Provider.String() + ")"; m.Dir != "" {
		subject += " in " + m.Dir
	}
	return subject
}

func abridged(addresses []string) string {
	const most = 3
	if more := len(addresses) - most; more > 1 {
		addresses = append(slices.Clone(addresses[:most]), fmt.Sprintf("%d more", more))
	}
	return joinWords(addresses)
}

func (m Module) advice(d diagnose.Diagnosis) (lines []string) {
	switch settings := suggestion(d); {
	case d.Route:
		lines = []string{"Cure: asplanned has a corrected version of this type. To use it, add this to " + m.SettingsFile + ":", indent(settings, "  ")}
	case settings != "":
		lines = []string{"Cure: add this to " + m.SettingsFile + ":", indent(settings, "  ")}
	case d.Cause.Remedy != "":
		lines = []string{d.Cause.Remedy}
	default:
		lines = []string{"No setting is known to cure this. `asplanned run --report report.md` writes a text for the provider's tracker."}
	}
	switch {
	case d.Aftermath == diagnose.Tainted:
		lines = append(lines, fmt.Sprintf("The object was created and is now tainted, so the next apply would replace it.\n"+
			"To keep it, run `%s untaint` with its address.", m.CLI))
	case d.Aftermath == diagnose.NotInState && d.Cause != diagnose.ObjectLost:
		lines = append(lines, "The object was created but is not in the state. Import it, or delete it, before you apply again.")
	}
	return lines
}
