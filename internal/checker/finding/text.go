package finding

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	red    = bold.Foreground(lipgloss.Red)
	yellow = bold.Foreground(lipgloss.Yellow)
)

// Text is Styled without the styles.
func (f Finding) Text() string { return strings.TrimSpace(ansi.Strip(f.Styled())) }

// Title returns the resource type with the attribute.
func (f Finding) Title() string {
	return printable.Line(strings.TrimSuffix(f.Resource+"."+f.Path, "."))
}

// stepsAndDetails returns the steps, and then the details.
func (f Finding) stepsAndDetails() []string {
	var lines []string
	for i, step := range f.Steps {
		label := fmt.Sprintf("step %d  %s  ", i+1, printable.Line(step.Command))
		if len(step.Arguments) == 0 {
			lines = append(lines, label+"(no arguments)")
		}
		for _, argument := range step.Arguments {
			lines = append(lines, label+printable.Line(argument.String()))
			label = strings.Repeat(" ", len(label))
		}
	}
	for _, detail := range f.Details {
		lines = append(lines, printable.Line(detail))
	}
	if len(f.OtherPaths) > 0 {
		lines = append(lines, "also at "+printable.Line(printable.List(f.OtherPaths)))
	}
	if len(f.UnacceptedPaths) > 0 {
		lines = append(lines, "no accept block names "+printable.Line(printable.List(f.UnacceptedPaths)))
	}
	return lines
}

// StyledHeadline returns the first line of Styled.
func (f Finding) StyledHeadline() string {
	rule := printable.Line(string(f.Rule))
	if f.Accepted {
		return fmt.Sprintf("%s  %s  %s", faint.Render("accepted "+string(f.Severity)), rule, f.Title())
	}
	style := yellow
	if f.Severity == contract.Error {
		style = red
	}
	return fmt.Sprintf("%s  %s  %s", style.Render(string(f.Severity)), bold.Render(rule), bold.Render(f.Title()))
}

// Styled returns the finding for a terminal.
func (f Finding) Styled() string {
	if f.Accepted {
		return fmt.Sprintf("%s\n  %s\n", f.StyledHeadline(), printable.Line(f.AcceptedReason))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n  %s\n", f.StyledHeadline(), printable.Line(printable.Abridge(f.Summary, 600)))
	for _, line := range f.stepsAndDetails() {
		fmt.Fprintf(&text, "    %s\n", line)
	}
	fmt.Fprintf(&text, "  Likely cause: %s\n", printable.Line(f.LikelyCause))
	if f.Confirmation != "" {
		fmt.Fprintf(&text, "  %s\n", printable.Line(f.Confirmation))
	}
	if f.Workaround != "" {
		text.WriteString("  Workaround for `asplanned run`, in asplanned.hcl:\n")
		for line := range strings.SplitSeq(strings.TrimSpace(f.Workaround), "\n") {
			text.WriteString(strings.TrimRight("    "+printable.Line(line), " ") + "\n")
		}
	}
	if f.Replay != "" {
		fmt.Fprintf(&text, "  %s\n", faint.Render("Replay: "+printable.Line(f.Replay)))
	}
	return text.String()
}
