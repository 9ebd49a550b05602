package report

import (
	"fmt"
	"io"
	"strings"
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
	fmt.Fprintf(&text, "# %s: %s\n\n", codeSpan(f.Title()), explanation.Headline)
	fmt.Fprintf(&text, "Provider: %s. Rule: `%s`. Severity: %s.\n\n", codeSpan(r.Provider), f.Rule, f.Severity)
	fmt.Fprintf(&text, "## Expected\n\n%s\n\n", explanation.Expected)
	lines := append([]string{Printable(f.Summary)}, f.story()...)
	fmt.Fprintf(&text, "## Actual\n\n%s\n", codeBlock("text", strings.Join(append(lines, Printable(f.Confirmation)), "\n")))
	fmt.Fprintf(&text, "## Reproduction\n\n%s\n", codeBlock("hcl", r.MainTF))
	for _, need := range r.Needs {
		text.WriteString(need + "\n\n")
	}
	fmt.Fprintf(&text, "Run this beside `main.tf`, with `terraform` or `tofu`. The last command shows the fault.\n\n%s\n", codeBlock("sh", strings.Join(r.Commands, "\n")))
	text.WriteString("`terraform.d` leads to the binary that was checked. Without that folder, set the provider's `source` and run a plain `init`.\n\n")
	fmt.Fprintf(&text, "## Likely cause\n\nProbably %s `asplanned explain %s` describes the fix.\n", f.LikelyCause, f.Rule)
	return text.String()
}

// MarkdownSummary writes a whole report for a CI job's summary or a comment.
// Whatever came from the provider stands in code.
func MarkdownSummary(w io.Writer, r *Report) error {
	p := newPage(r)
	var text strings.Builder
	fmt.Fprintf(&text, "## asplanned check of %s: %s\n\n", codeSpan(r.Provider), p.Verdict)
	fmt.Fprintf(&text, "%s\n", codeBlock("text", strings.TrimSpace(r.Summary()+"\n"+p.Trouble)))
	for _, f := range p.Open {
		fmt.Fprintf(&text, "### %s: %s\n\n%s\n", codeSpan(f.Title()), f.Headline, codeBlock("text", f.Text()))
	}
	if len(p.Known) > 0 {
		var texts []string
		for _, f := range p.Known {
			texts = append(texts, f.Text())
		}
		fmt.Fprintf(&text, "### Accepted findings\n\n%s\n", codeBlock("text", strings.Join(texts, "\n")))
	}
	fmt.Fprintf(&text, "### Resource types\n\n%s", codeBlock("text", plain(resourcesText(r.Resources))))
	_, err := io.WriteString(w, text.String())
	return err
}

// fence returns more backticks than the content has in a row.
func fence(content string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(content, ticks) {
		ticks += "`"
	}
	return ticks
}

func codeBlock(language, content string) string {
	ticks := fence(content, 3)
	return ticks + language + "\n" + strings.TrimRight(PrintableLines(content), "\n") + "\n" + ticks + "\n"
}

func codeSpan(content string) string {
	content = Printable(content)
	if ticks := fence(content, 1); len(ticks) > 1 {
		return ticks + " " + content + " " + ticks
	}
	return "`" + content + "`"
}
