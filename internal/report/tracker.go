package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/text/printable"
)

// ForTracker returns Markdown for a provider's public tracker, without values, keys or addresses. Every
// name from a provider or a user stands in an indented code block, where nothing is taken for markup.
func (r Report) ForTracker() []byte {
	var page strings.Builder
	page.WriteString("# Faults in the plan and apply contract\n\n")
	fmt.Fprintf(&page, "asplanned %s watched the calls between the CLI and its providers. "+
		"This report holds no value from a configuration or a state.\n", release.Version)
	number := 0
	for _, m := range r.Modules {
		for _, d := range m.Diagnoses {
			if d.Cause.Kind == diagnose.KindIntended {
				continue
			}
			number++
			fmt.Fprintf(&page, "\n## %d. %s\n\n%s", number, d.Cause.Title, m.trackerEntry(d))
		}
	}
	if number == 0 {
		page.WriteString("\nasplanned found no fault in what it checked.\n")
	}
	if len(r.NotChecked) > 0 {
		fmt.Fprintf(&page, "\n## Not checked\n\n%s\n", codeBlock(strings.Join(r.NotChecked, "\n")))
	}
	return []byte(page.String())
}

func (m Module) trackerEntry(d diagnose.Diagnosis) string {
	o := d.Object()
	facts := fmt.Sprintf("Provider  %s\nCLI       %s\nResource  %s\nRule      %s",
		o.Provider, strings.TrimSpace(m.CLI+" "+m.CLIVersion), cmp.Or(o.Type, "(none)"), d.Rule)
	paragraphs := []string{codeBlock(facts), explanation(d)}
	var changes []string
	for _, c := range d.Changes {
		changes = append(changes, d.PublicPath(c.Path)+" "+shapeOf(d, c))
	}
	if len(changes) > 0 {
		paragraphs = append(paragraphs, codeBlock(strings.Join(slices.Compact(changes), "\n")))
	}
	paragraphs = append(paragraphs, "The calls, in order:", codeBlock(strings.Join(calls(d), "\n")))
	if settings := publicSuggestion(d); settings != "" {
		paragraphs = append(paragraphs, "A workaround for `asplanned run`:", codeBlock(settings))
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func codeBlock(text string) string { return indent(printable.Lines(text), "    ") }

// calls lists those that show the fault. The last one breaks the rule.
func calls(d diagnose.Diagnosis) []string {
	o := d.Object()
	plan := func(call *contract.PlanCall) string {
		text := "PlanResourceChange: " + string(call.Action())
		if !call.Config.IsWhollyKnown() {
			text += ", with unknown arguments"
		}
		return text
	}
	switch d.Rule {
	case contract.Crash:
		return []string{o.CrashedIn}
	case contract.PlanValid:
		return []string{plan(o.LastPlan())}
	case contract.FinalPlan:
		return []string{plan(o.Promise()), plan(o.FinalPlan) + ", in the apply phase"}
	}
	if o.Apply != nil || o.Delete != nil {
		return []string{"PlanResourceChange", "ApplyResourceChange"}
	}
	next := []string{"ReadResource"}
	if o.LastPlan() != nil {
		next = append(next, plan(o.LastPlan()))
	}
	if o.Previous != nil {
		next = append([]string{"ApplyResourceChange"}, next...)
	}
	return next
}
