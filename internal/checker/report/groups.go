package report

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/text/printable"
)

// A group is findings in different resource types that seem to have one cause, such as a
// helper that the types share. The first stands for all.
type group []finding.Finding

// groups keeps the order of the findings, but puts the accepted ones last.
func (r *Report) groups() []group {
	var open, accepted []group
	for _, f := range r.Findings {
		list := &open
		if f.Accepted {
			list = &accepted
		}
		if at := slices.IndexFunc(*list, func(g group) bool { return g.takes(f) }); at >= 0 {
			(*list)[at] = append((*list)[at], f)
		} else {
			*list = append(*list, group{f})
		}
	}
	return append(open, accepted...)
}

func (g group) takes(f finding.Finding) bool {
	first := g[0]
	sameWay := f.Rule == first.Rule && f.Kind == first.Kind && f.Severity == first.Severity && f.Tolerated == first.Tolerated
	// A site without a space is only the name of a call, which any two faults may share.
	located := f.Attribute != "" || strings.Contains(string(f.Site), " ")
	return sameWay && located && f.Attribute == first.Attribute && f.Site == first.Site && f.AcceptedReason == first.AcceptedReason &&
		!slices.ContainsFunc(g, func(member finding.Finding) bool { return member.Resource == f.Resource })
}

// alsoIn returns a line that names the further types, if there are any.
func (g group) alsoIn() string {
	var names []string
	for _, f := range g[1:] {
		names = append(names, f.Resource)
	}
	if len(names) == 0 {
		return ""
	}
	return "  Also in " + printable.Line(printable.List(names)) + "\n"
}

// groupsText shows the first groups whole, and then headlines, so that it fits about a screen.
func groupsText(groups []group) string {
	const wholeLines, headlines = 55, 15
	var whole, brief strings.Builder
	for i, g := range groups {
		text := g[0].Styled() + g.alsoIn() + "\n"
		if i == 0 || brief.Len() == 0 && strings.Count(whole.String()+text, "\n") <= wholeLines {
			whole.WriteString(text)
			continue
		}
		brief.WriteString(g[0].StyledHeadline())
		if len(g) > 1 {
			fmt.Fprintf(&brief, "  and %s", printable.Plural(len(g)-1, "more type"))
		}
		brief.WriteString("\n")
	}
	if brief.Len() == 0 {
		return whole.String()
	}
	return whole.String() + firstLines(brief.String(), headlines) + "For the details of these: " + fullTextAdvice + "\n\n"
}

const fullTextAdvice = "asplanned report RESULTS --format text-full"

// firstLines cuts a text that is much longer than count lines.
func firstLines(text string, count int) string {
	lines := slices.Collect(strings.Lines(text))
	if len(lines) <= count+1 {
		return text
	}
	return fmt.Sprintf("%s… and %d more lines in --format text-full\n", strings.Join(lines[:count], ""), len(lines)-count)
}
