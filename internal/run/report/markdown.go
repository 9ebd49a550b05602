package report

import (
	"cmp"
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/protocol"
)

// markdown writes a report for a provider's tracker. Every name from a provider or
// a user stands in an indented code block, where nothing is taken for markup.
func markdown(diagnoses []record.Diagnosis) string {
	var page strings.Builder
	page.WriteString("# Faults in the plan and apply contract\n\n")
	fmt.Fprintf(&page, "asplanned %s watched the calls between the CLI and its providers. This report holds no value from a configuration or a state.\n",
		release.Version)
	if len(diagnoses) == 0 {
		page.WriteString("\nasplanned found no fault in this run.\n")
	}
	for i, d := range diagnoses {
		fmt.Fprintf(&page, "\n## %d. Rule `%s`\n\n", i+1, d.Rule)
		facts := fmt.Sprintf("Provider  %s\nCLI       %s\nResource  %s\n",
			providerWithVersion(d.Provider), strings.TrimSpace(d.CLI.Name+" "+d.CLI.Version), cmp.Or(d.Resource, "(none)"))
		fmt.Fprintf(&page, "%s\n\n%s\n\n", codeBlock(facts), effect(d))
		if len(d.Changes) > 0 {
			var lines strings.Builder
			for _, change := range d.Changes {
				fmt.Fprintf(&lines, "%s: %s\n", change.Path, describe(d, change))
			}
			fmt.Fprintf(&page, "%s\n\n", codeBlock(lines.String()))
		}
		fmt.Fprintf(&page, "Likely cause: %s\n\nThe calls, in order:\n\n", lowerFirst(likelyCause(d)))
		for j, call := range d.Calls {
			fmt.Fprintf(&page, "%d. `%s`%s\n", j+1, call.Method, aboutCall(d, j))
		}
		if settings := suggestion(d); settings != "" {
			fmt.Fprintf(&page, "\nA workaround for `asplanned run`, until the provider is fixed:\n\n%s\n", codeBlock(settings))
		}
	}
	return page.String()
}

func codeBlock(text string) string { return indent(indent(text)) }

func aboutCall(d record.Diagnosis, position int) string {
	call := d.Calls[position]
	var facts []string
	if call.Action != "" {
		facts = append(facts, "action "+string(call.Action))
	}
	switch {
	case call.UnknownArguments:
		facts = append(facts, "with unknown arguments")
	case d.Rule == contract.FinalPlan && position > 0:
		facts = append(facts, "in the apply phase, with all arguments known")
	case d.Rule == contract.Converge && call.Method == protocol.Plan && position > 0:
		facts = append(facts, "with the same configuration")
	}
	if position == len(d.Calls)-1 {
		facts = append(facts, "**breaks the rule**")
	}
	if len(facts) == 0 {
		return ""
	}
	return ": " + strings.Join(facts, ", ")
}
