package report

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// A page is a report arranged for page.html.
type page struct {
	*Report
	Style                         template.CSS
	Errors, Warnings, Accepted    int
	Verdict, Tone, Incompleteness string
	NewFindings, AcceptedFindings []pageFinding
	Rows                          []pageRow
	Unreached                     []string
	Unused                        []Acceptance
	Checked                       int
	Footnotes                     []string
}

type pageFinding struct {
	finding.Finding
	Anchor, Headline string
	StepDiffs        []pageStep
	Diff             []diffLine
	// Rest holds the details that Diff does not show.
	Rest []redact.Text
	// Others holds the findings in further types that seem to have the same cause.
	Others []pageFinding
	Open   bool
}

type pageStep struct {
	Number  int
	Command string
	Lines   []diffLine
}

type pageRow struct {
	Resource
	Tone     string
	Findings []pageFinding
}

// HTML writes one page that has no script and loads nothing.
func HTML(w io.Writer, r *Report) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"plural": printable.Plural, "advice": Acceptance.advice,
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"add":     func(a, b int) int { return a + b },
	}).Parse(pageSource)
	var text strings.Builder
	if err == nil {
		err = t.Execute(&text, newPage(r))
	}
	if err == nil {
		// The template escapes markup, but not what would reorder the text around it.
		_, err = io.WriteString(w, printable.Lines(text.String()))
	}
	return err
}

func newPage(r *Report) page {
	p := page{
		Report: r, Style: template.CSS(pageStyle), Unused: r.unusedAcceptances(), Footnotes: r.footnotes(),
		Errors: r.Count(contract.Error), Warnings: r.Count(contract.Warning),
	}
	byResource := map[string][]pageFinding{}
	anchors := 0
	for _, g := range r.groups() {
		var members []pageFinding
		for _, f := range g {
			anchors++
			shown := newPageFinding(f, fmt.Sprintf("finding-%d", anchors))
			members, byResource[f.Resource] = append(members, shown), append(byResource[f.Resource], shown)
		}
		first := members[0]
		first.Others, first.Open = members[1:], !first.Accepted
		if first.Accepted {
			p.AcceptedFindings, p.Accepted = append(p.AcceptedFindings, first), p.Accepted+len(g)
		} else {
			p.NewFindings = append(p.NewFindings, first)
		}
	}
	tones := map[Status]string{Passed: "good", Failed: "error", PlannedOnly: "neutral", NotChecked: "warning",
		Incomplete: "warning"}
	for _, resource := range r.Resources {
		if resource.Status != NotChecked {
			p.Checked++
		}
		if resource.unreached() {
			p.Unreached = append(p.Unreached, resource.Resource)
		} else {
			p.Rows = append(p.Rows, pageRow{resource, tones[resource.Status], byResource[resource.Resource]})
		}
	}
	p.Verdict, p.Tone = "passed", "good"
	if !r.Applied {
		p.Verdict, p.Tone = string(PlannedOnly), "neutral"
	}
	if err := r.Incomplete(); err != nil {
		p.Verdict, p.Tone, p.Incompleteness = "incomplete", "warning", err.Error()
	}
	if r.Fails() {
		p.Verdict, p.Tone = "failed", "error"
	}
	return p
}

func newPageFinding(f finding.Finding, anchor string) pageFinding {
	shown := pageFinding{Finding: f, Anchor: anchor, Headline: f.Rule.Explanation().Headline, Rest: f.Details}
	var previous []finding.Argument
	for i, step := range f.Steps {
		// A step that has no configuration, or another kind of one, changes nothing.
		base := step.Arguments
		if step.Command == f.Steps[0].Command {
			if i > 0 {
				base = previous
			}
			previous = step.Arguments
		}
		shown.StepDiffs = append(shown.StepDiffs, pageStep{i + 1, step.Command, diffArguments(base, step.Arguments)})
	}
	if d := f.Difference; d != nil {
		shown.Diff, shown.Rest = diffValues(*d), f.Notes
	}
	return shown
}
