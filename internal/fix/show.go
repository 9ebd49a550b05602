package fix

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/rogpeppe/go-internal/diff"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/text/printable"
)

var (
	bold    = lipgloss.NewStyle().Bold(true)
	markers = map[byte]lipgloss.Style{
		'-': lipgloss.NewStyle().Foreground(lipgloss.Red).TabWidth(lipgloss.NoTabConversion),
		'+': lipgloss.NewStyle().Foreground(lipgloss.Green).TabWidth(lipgloss.NoTabConversion),
	}
)

// print ignores an error: a reader that has gone away must not leave a cure unproved.
func (s *session) print(text string) { _ = report.Show(s.Stdout, text) }

func (s *session) showCause(c *cause) {
	if s.lastShown == c {
		return
	}
	s.shown, s.lastShown = s.shown+1, c
	heading := bold.Render(fmt.Sprintf("%d. %s", s.shown, c.title))
	s.print(fmt.Sprintf("\n%s\n   %s\n", heading, strings.ReplaceAll(c.seen, "\n", "\n   ")))
}

func (s *session) showCure(c *cure) {
	r := c.cause.root
	if c.untaints != "" {
		s.print(fmt.Sprintf("\n   %s untaint %s\n\n", r.cli(), r.Safe(printable.ShellWord(c.untaints))))
	} else {
		changed, _ := s.rewritten([]*cure{c}, files{}) // an open cure can be written
		s.showDiff(r, changed)
	}
	if slices.ContainsFunc(c.edits, func(edit diagnose.Edit) bool { return !filepath.IsLocal(edit.Range.Filename) }) {
		s.print("   This file is outside the root module. Any other that uses it gets the edit too.\n")
	}
	if c.judgement != "" {
		s.print("   Take it only if " + c.judgement + "\n")
	}
}

// showDiff prints only the lines that change, since those around them may hold a secret.
func (s *session) showDiff(r *root, changed files) {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		number, isInChange, hide := 0, false, changed[name].hider()
		const header = 3
		lines := strings.Split(string(diff.Diff("", changed[name].before, "", changed[name].after)), "\n")
		for _, line := range lines[min(header, len(lines)):] {
			switch {
			case line == "" || line[0] == '\\':
			case line[0] == '@':
				_, _ = fmt.Sscanf(line, "@@ -%d", &number) // the format is fixed
			case line[0] == ' ':
				number, isInChange = number+1, false
			default:
				if !isInChange {
					fmt.Fprintf(&text, "\n   %s:%d\n", printable.Line(shortName(name)), max(1, number))
				}
				if isInChange = true; line[0] == '-' {
					number++
				}
				safe := strings.TrimRight(line[:1]+" "+r.Safe(hide(line[1:])), " ")
				fmt.Fprintf(&text, "   %s\n", markers[line[0]].Render(safe))
			}
		}
	}
	// Unlike prose, code is not folded.
	_, _ = colorprofile.NewWriter(s.Stdout, os.Environ()).WriteString(text.String() + "\n")
}

var quotedValue = regexp.MustCompile(`[=:]\s*"(?:[^"\\]|\\.)*"`)

// hider returns a function that takes the other values out of an edited line, as in { ttl = "1h", password = "x" }.
func (f *file) hider() func(line string) string {
	counts := map[string]int{}
	for step, content := range map[int][]byte{-1: f.before, 1: f.after} {
		for _, value := range quotedValue.FindAll(content, -1) {
			counts[string(value)] += step
		}
	}
	return func(line string) string {
		return quotedValue.ReplaceAllStringFunc(line, func(value string) string {
			if counts[value] != 0 {
				return value
			}
			sign, _, _ := strings.Cut(value, `"`)
			return sign + `"..."`
		})
	}
}

// shortName gives a file as it is reached from the working directory.
func shortName(name string) string {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if relative, relErr := filepath.Rel(dir, name); err == nil && relErr == nil {
		return relative
	}
	return name
}
