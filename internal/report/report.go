// Package report puts diagnoses into words, the same for `run` and `why`.
//
// The text for a terminal shows a value or a map's key only where the CLI's plan would. The files
// of `run --report` hold neither.
package report

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/tracer"
)

// A Report is all that one command has found.
type Report struct {
	Modules []Module
	// NotChecked says what was left out, in whole sentences without values.
	NotChecked []string
	// Failed is set if the plan that was to be explained has failed.
	Failed bool
}

// A Module is a root module with its diagnoses.
type Module struct {
	// Dir is set where there may be several, as under Terragrunt.
	Dir string
	// CLI is "terraform" or "tofu". CLIVersion may be empty.
	CLI, CLIVersion string
	// SettingsFile is the one to which a suggestion belongs.
	SettingsFile string
	Diagnoses    []diagnose.Diagnosis
	// HasPlan is set if a whole plan was explained, and Changes counts what that lists.
	HasPlan bool
	Changes int
	// Config is the configuration that the diagnoses refer to, or nil.
	Config *tracer.Config
	// Input is what was diagnosed.
	Input diagnose.Input
	// hiddenKeys holds the instance keys, as in ["a"], that are made from sensitive values.
	hiddenKeys map[string]bool
}

// Diagnose fills in the module's diagnoses. plans are those whose JSON was read, and may be nil.
func (m *Module) Diagnose(in diagnose.Input, plans ...*planjson.Plan) {
	m.Diagnoses, m.Changes, m.HasPlan = diagnose.All(in), in.Changes(), in.Planned != nil
	if m.Input = in; len(m.Diagnoses) == 0 {
		return
	}
	if in.Config != nil {
		m.Config = in.Config()
	}
	m.hiddenKeys = map[string]bool{}
	for _, plan := range plans {
		for _, key := range plan.SensitiveKeys(m.Config.UnmasksKeys) {
			m.hiddenKeys[key] = true
		}
	}
}

// safe hides the keys that are made from sensitive values, and what could command a terminal.
func (m *Module) safe(text string) string {
	return printable.Lines(planjson.HideKeys(text, m.hiddenKeys))
}

// Safe is for a text about the module that is not made here.
func (m *Module) Safe(text string) string { return m.safe(text) }

// Describe gives a diagnosis of the module a heading, and says what was seen. It leaves out the cures.
func (m *Module) Describe(d diagnose.Diagnosis) (heading, seen string) {
	e := entry{Diagnosis: d, module: m}
	return e.title(), m.safe(strings.Join(e.seen(), "\n"))
}

// HasNoise reports whether any change is certainly one that nobody has asked for.
func (r Report) HasNoise() bool {
	return slices.ContainsFunc(r.entries(), func(e entry) bool { return e.IsNoise() })
}

// suggestion returns the settings that should cure a fault, or "".
func suggestion(d diagnose.Diagnosis) string {
	if !d.Route {
		return mend.Format(d.Mends)
	}
	file := hclwrite.NewEmptyFile()
	file.Body().AppendNewBlock("route", []string{d.Object().Type})
	return strings.Replace(string(file.Bytes()), "{\n}", "{}", 1)
}

// publicSuggestion is suggestion for a report, which holds no key that the user chose.
func publicSuggestion(d diagnose.Diagnosis) string {
	if !d.Route && slices.ContainsFunc(d.Mends, func(m mend.Mend) bool { return m.HoldsKey(d.Object().Schema) }) {
		return ""
	}
	return suggestion(d)
}

var respellings = map[mend.Equivalence]string{
	mend.Empty:       "one kind of empty value for another, such as null for \"\"",
	mend.Order:       "the same elements in another order",
	mend.Case:        "the same text in another case",
	mend.Whitespace:  "the same text with other spacing",
	mend.Number:      "the same number in another spelling",
	mend.JSON:        "the same JSON in another spelling",
	mend.YAML:        "the same YAML in another spelling",
	mend.Duration:    "the same duration in another spelling",
	mend.Quantity:    "the same quantity in another spelling",
	mend.Timestamp:   "the same time in another spelling",
	mend.CIDR:        "the same network in another spelling",
	mend.TrailingDot: "the same name with or without its trailing dot",
}

// explanation is one sentence or two.
func explanation(d diagnose.Diagnosis) string {
	if d.Cause.Explanation == "" {
		return d.Cause.Title + "."
	}
	if d.Cause != diagnose.Respelt || len(d.Equivalences) == 0 {
		return d.Cause.Explanation
	}
	var returned []string
	for _, equivalence := range d.Equivalences {
		returned = append(returned, respellings[equivalence])
	}
	return "The provider returned " + joinWords(returned) + "."
}

func indent(text, by string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString(by)
		}
		indented.WriteString(line)
	}
	return strings.TrimSuffix(indented.String(), "\n")
}

// joinWords gives "a, b and c".
func joinWords(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
