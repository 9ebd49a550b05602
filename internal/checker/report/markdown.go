package report

import (
	"fmt"
	"io"
	"strings"

	"terraform.local/asplanned/internal/text/printable"
)

// MarkdownSummary writes a whole report for a CI job's summary or a comment.
// Whatever came from the provider stands in code.
func MarkdownSummary(w io.Writer, r *Report) error {
	p := newPage(r)
	var text strings.Builder
	fmt.Fprintf(&text, "## asplanned check of %s: %s\n\n", printable.CodeSpan(r.Provider), p.Verdict)
	fmt.Fprintf(&text, "%s\n", printable.CodeBlock("text", strings.TrimSpace(r.Summary()+"\n"+p.Incompleteness)))
	var accepted []string
	for _, g := range r.groups() {
		f, shown := g[0], unstyled(g[0].Styled()+g.alsoIn())
		if f.Accepted {
			accepted = append(accepted, shown)
		} else {
			fmt.Fprintf(&text, "### %s: %s\n\n%s\n", printable.CodeSpan(f.Title()), f.Rule.Explanation().Headline, printable.CodeBlock("text", shown))
		}
	}
	if len(accepted) > 0 {
		fmt.Fprintf(&text, "### Accepted findings\n\n%s\n", printable.CodeBlock("text", strings.Join(accepted, "\n")))
	}
	fmt.Fprintf(&text, "### Resource types\n\n%s", printable.CodeBlock("text", unstyled(resourcesText(r.Resources))))
	_, err := io.WriteString(w, text.String())
	return err
}
