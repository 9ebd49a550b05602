package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
)

var (
	bold   = lipgloss.NewStyle().Bold(true)
	red    = lipgloss.NewStyle().Foreground(lipgloss.Red)
	yellow = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	green  = lipgloss.NewStyle().Foreground(lipgloss.Green)
)

// Show writes text for a person: on a terminal in colour and folded to its width, and elsewhere plain.
func Show(w io.Writer, text string) error {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(file.Fd()); err == nil && width >= 40 {
			text = fold(text, min(width, 120))
		}
	}
	_, err := colorprofile.NewWriter(w, os.Environ()).WriteString(text)
	return err
}

func fold(text string, width int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		margin := strings.Repeat(" ", min(width/2, len(line)-len(strings.TrimLeft(line, " "))))
		lines[i] = indent(ansi.Wordwrap(strings.TrimPrefix(line, margin), width-len(margin), ""), margin)
	}
	return strings.Join(lines, "\n")
}

// Text returns the diagnoses without colour, or "" if there is nothing to say.
func (r Report) Text() string { return ansi.Strip(r.Styled()) }

// Styled is Text for Show. Beyond a few dozen causes, each gets one line.
func (r Report) Styled() string {
	const mostInFull, mostListed = 25, 100
	var text strings.Builder
	entries := r.entries()
	for i, e := range entries[:min(len(entries), mostListed)] {
		heading := fmt.Sprintf("%d. %s", i+1, e.heading())
		if i >= mostInFull && e.MayBeEdit {
			fmt.Fprintf(&text, "\n%s: %s", heading, e.module.safe(abridged(e.Addresses())))
			continue
		}
		fmt.Fprintf(&text, "\n%s\n", e.headingStyle().Render(heading))
		for line := range strings.SplitSeq(e.detail(), "\n") {
			fmt.Fprintf(&text, "%s\n", strings.TrimRight("   "+coloured(line), " "))
		}
	}
	if more := len(entries) - mostListed; more > 0 {
		fmt.Fprintf(&text, "\nand %s, which the JSON format lists.", printable.Plural(more, "more cause"))
	}
	if text.Len() == 0 {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n") + "\n"
}

func (e entry) headingStyle() lipgloss.Style {
	switch {
	case e.Replacements() > 0:
		return red.Bold(true)
	case e.IsNoise() || e.IsWarning():
		return yellow.Bold(true)
	default:
		return bold
	}
}

func coloured(line string) string {
	content := strings.TrimLeft(line, " ")
	margin := line[:len(line)-len(content)]
	for marker, style := range map[string]lipgloss.Style{"+ ": green, "- ": red, "~ ": yellow,
		"Cure: ": green.Bold(true)} {
		if rest, ok := strings.CutPrefix(content, marker); ok {
			return margin + style.Render(strings.TrimSpace(marker)) + " " + rest
		}
	}
	return line
}

// Explanation is the answer of `why`, for Show.
func (r Report) Explanation() string {
	text := bold.Render(r.summary()) + "\n" + r.Styled() + r.Fixable()
	if len(r.NotChecked) > 0 {
		text += "\n" + bold.Render("Not checked") + "\n" + indent(printable.Lines(strings.Join(r.NotChecked, "\n")),
			"   ") + "\n"
	}
	return text
}

func (r Report) summary() string {
	changes := 0
	for _, m := range r.Modules {
		changes += m.Changes
	}
	causes := len(slices.DeleteFunc(r.entries(), func(e entry) bool { return e.IsWarning() }))
	switch {
	case r.Failed:
		return "The plan failed."
	case changes == 0:
		return "The plan is empty."
	case changes == 1:
		return "1 change has " + printable.Plural(causes, "cause") + "."
	default:
		return fmt.Sprintf("%d changes have %s.", changes, printable.Plural(causes, "cause"))
	}
}

// HasPossibleEdits reports whether some change may be an edit as well as a fault.
func (r Report) HasPossibleEdits() bool {
	return slices.ContainsFunc(r.entries(), func(e entry) bool {
		return !e.Certain && e.Cause.Kind != diagnose.KindUntraced
	})
}
