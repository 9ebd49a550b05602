package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
)

const prefix = "asplanned: "

// Warning returns the text of a diagnosis for the terminal. The CLI wraps the detail,
// but for lines that start with a space. It folds warnings with one summary into
// one, so different faults have different summaries.
func Warning(d record.Diagnosis) (summary, detail string) {
	const mostChanges = 12
	paragraphs := []string{effect(d)}
	if len(d.Changes) > 0 {
		var lines strings.Builder
		for _, change := range d.Changes[:min(len(d.Changes), mostChanges)] {
			fmt.Fprintf(&lines, "%s: %s\n", change.Path, describe(d, change))
		}
		if more := len(d.Changes) - mostChanges; more > 0 {
			fmt.Fprintf(&lines, "and %d more, which --report lists\n", more)
		}
		paragraphs = append(paragraphs, indent(lines.String()))
	}
	paragraphs = append(paragraphs, "Likely cause: "+lowerFirst(likelyCause(d)))
	return prefix + headline(d), strings.Join(append(paragraphs, advice(d)...), "\n\n")
}

func headline(d record.Diagnosis) string {
	const mostPaths = 3
	subject := cmp.Or(d.Resource, "no resource")
	var paths []string
	for _, change := range d.Changes[:min(len(d.Changes), mostPaths)] {
		paths = append(paths, change.Path.String())
	}
	if more := len(d.Changes) - mostPaths; more > 0 {
		paths = append(paths, fmt.Sprintf("%d more", more))
	}
	if len(paths) > 0 && paths[0] != "" {
		subject = joinWords(paths) + " of " + d.Resource
	}
	if d.Rule == contract.Crash && d.Resource == "" {
		return providerWithVersion(d.Provider) + " crashed"
	}
	return providerWithVersion(d.Provider) + " " + fmt.Sprintf(wordings[d.Cause].headline, subject)
}

// effect says which promise is broken.
func effect(d record.Diagnosis) string {
	switch {
	case d.Tolerated:
		return "The result of the apply differs from the plan. Terraform tolerates that from this provider, but whatever refers to the value was " +
			`planned with the old one. This is a likely cause of an "inconsistent final plan" or a wrong value in another resource, of any provider.`
	case d.Rule == contract.Crash:
		return fmt.Sprintf("The provider did not answer %s.", d.Calls[0].Method)
	case d.Rule == contract.PlanValid:
		return "The plan contradicts the configuration."
	case d.Rule == contract.FinalPlan:
		return "The plan that was made during the apply differs from the one that was approved."
	case d.Rule == contract.ApplyResult:
		return "The result of the apply differs from the plan."
	default:
		next := d.Calls[len(d.Calls)-1].Action
		return fmt.Sprintf("The apply succeeded, but the next plan will %s this resource again, and so will every plan while the cause stays.", next)
	}
}

// stages names where the two values of a change come from.
var stages = map[contract.Rule][2]string{
	contract.PlanValid:   {"in the configuration", "in the plan"},
	contract.FinalPlan:   {"in the first plan", "in the final plan"},
	contract.ApplyResult: {"in the plan", "after the apply"},
	contract.Converge:    {"after the refresh", "in the next plan"},
}

// describe gives the shape of a change, such as "null in the plan, set after the apply".
func describe(d record.Diagnosis, change record.Change) string {
	stage := stages[d.Rule]
	if d.Cause == record.InvalidReplacePath {
		return "does not exist"
	}
	if d.Cause == record.WriteOnlyReturned {
		return "set " + stage[1]
	}
	words := map[record.Shape]string{
		record.Null: "null", record.Unknown: "unknown", record.Known: "set", record.Longer: "more elements", record.Shorter: "fewer elements",
	}
	to := words[change.To]
	switch {
	case change.From == record.Unknown && change.To == record.Unknown:
		to = "still unknown"
	case change.From == record.Unknown:
		to = "outside what was promised"
	case change.Kind == contract.ChangedCase:
		to = "changed case"
	case change.Kind == contract.ChangedSpacing:
		to = "changed spacing"
	case change.From == record.Known && change.To == record.Known:
		to = "changed"
	}
	return fmt.Sprintf("%s %s, %s %s", words[change.From], stage[0], to, stage[1])
}

// advice says what to do, in paragraphs.
func advice(d record.Diagnosis) []string {
	var paragraphs []string
	if settings := suggestion(d); settings != "" {
		lead := "To cure it, add this to asplanned.hcl:"
		if d.Route {
			lead = "asplanned has a correct version of this resource type. To use it, add this to asplanned.hcl:"
		}
		paragraphs = []string{lead, indent(settings)}
	} else {
		paragraphs = []string{strings.TrimSpace(wordings[d.Cause].remedy +
			" No setting cures this safely: only the provider can fix it. `asplanned run --report report.md` writes a bug report that holds no values.")}
	}
	if d.Tainted {
		paragraphs = append(paragraphs, fmt.Sprintf(
			"The object was created and is now tainted, so the next apply would replace it. To keep it, run `%s untaint` with the address above.", d.CLI.Name))
	}
	return paragraphs
}

// suggestion returns the settings that should cure a fault, or "".
func suggestion(d record.Diagnosis) string {
	if !d.Route {
		return mend.Format(d.Mends)
	}
	file := hclwrite.NewEmptyFile()
	file.Body().AppendNewBlock("route", []string{d.Resource})
	return strings.Replace(string(file.Bytes()), "{\n}", "{}", 1)
}

// providerName leaves out the registry that a source has if it names none.
func providerName(p record.Provider) string {
	return strings.TrimPrefix(strings.TrimPrefix(p.Address, "registry.terraform.io/"), "registry.opentofu.org/")
}

func providerWithVersion(p record.Provider) string {
	return strings.TrimSpace(providerName(p) + " " + p.Version)
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString("  ")
		}
		indented.WriteString(line)
	}
	return strings.TrimSuffix(indented.String(), "\n")
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

// joinWords gives "a, b and c".
func joinWords(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
