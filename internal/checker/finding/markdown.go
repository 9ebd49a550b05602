package finding

import (
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/text/printable"
)

// A Reproduction is how to see a finding on a plain Terraform.
type Reproduction struct {
	Provider string
	MainTF   string
	Commands []string
	// Needs lists what the reader must supply, as sentences.
	Needs []string
}

// Markdown returns a text for the provider's issue tracker. Whatever came from
// the provider stands in code blocks, where it cannot become markup.
func Markdown(f Finding, r Reproduction) string {
	explanation := f.Rule.Explanation()
	var text strings.Builder
	fmt.Fprintf(&text, "# %s: %s\n\n", printable.CodeSpan(f.Title()), explanation.Headline)
	fmt.Fprintf(&text, "Provider: %s. Rule: `%s`. Severity: %s.\n\n", printable.CodeSpan(r.Provider), f.Rule, f.Severity)
	fmt.Fprintf(&text, "## Expected\n\n%s\n\n", explanation.Expected)
	text.WriteString("## Configuration\n\n")
	for i, step := range f.Steps {
		fmt.Fprintf(&text, "%s:\n\n%s\n", stepLabel(i, len(f.Steps)), printable.CodeBlock("hcl", string(step.Config)))
	}
	fmt.Fprintf(&text, "## Actual\n\n%s\n", printable.CodeBlock("text", strings.Join(f.unabridged(), "\n")))
	if f.CLIDiff != "" {
		fmt.Fprintf(&text, "The plan, as the CLI prints it:\n\n%s\n", printable.CodeBlock("text", string(f.CLIDiff)))
	}
	fmt.Fprintf(&text, "## Reproduction\n\n%s\n", printable.CodeBlock("hcl", r.MainTF))
	for _, need := range r.Needs {
		text.WriteString(need + "\n\n")
	}
	fmt.Fprintf(&text, "Run this beside `main.tf`, with `terraform` or `tofu`. The last command shows the fault.\n\n%s\n",
		printable.CodeBlock("sh", strings.Join(r.Commands, "\n")))
	text.WriteString("`terraform.d` leads to the binary that was checked. Without that folder, set the provider's `source` and run a plain `init`.\n\n")
	fmt.Fprintf(&text, "## Likely cause\n\n%s `asplanned explain %s` describes the fix.\n", f.LikelyCause, f.Rule)
	if f.Workaround != "" {
		fmt.Fprintf(&text, "\n## Workaround\n\nUntil it is fixed, users can put this into `asplanned.hcl` and use `asplanned run`.\n\n%s",
			printable.CodeBlock("hcl", f.Workaround))
	}
	return text.String()
}

func stepLabel(step, steps int) string {
	switch {
	case steps == 2 && step == 0:
		return "Before (step 1)"
	case steps == 2:
		return "After (step 2)"
	default:
		return fmt.Sprintf("Step %d", step+1)
	}
}

// unabridged says what happened, with every value whole.
func (f Finding) unabridged() (printed []string) {
	lines := append([]redact.Text{f.Summary}, f.Notes...)
	if f.Difference != nil {
		lines = append(lines, f.Difference.Text())
	}
	for _, line := range lines {
		printed = append(printed, printable.Line(line))
	}
	if len(f.OtherPaths) > 0 {
		printed = append(printed, printable.Line("also at "+strings.Join(f.OtherPaths, ", ")))
	}
	return append(printed, printable.Line(f.Confirmation))
}
