package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
)

type mistake struct {
	at   hcl.Pos
	text string
}

func (d *decoder) where(at hcl.Range) string { return fmt.Sprintf("%s:%d", d.file.Name, at.Start.Line) }

func (d *decoder) addf(at hcl.Range, format string, arguments ...any) {
	d.mistakes = append(d.mistakes, mistake{at.Start, d.where(at) + ": " + fmt.Sprintf(format, arguments...)})
}

// report adds the errors among diags, and reports whether there were none.
func (d *decoder) report(diags hcl.Diagnostics) bool {
	for _, diag := range diags {
		at := hcl.Range{Start: hcl.InitialPos}
		if diag.Subject != nil {
			at = *diag.Subject
		}
		if diag.Severity == hcl.DiagError {
			d.addf(at, "%s. %s", diag.Summary, strings.Join(strings.Fields(diag.Detail), " "))
		}
	}
	return !diags.HasErrors()
}

// err returns the mistakes in the order of the file, one to a line, or nil.
func (d *decoder) err() error {
	const most = 50
	slices.SortStableFunc(d.mistakes, func(a, b mistake) int { return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column) })
	var lines []error
	for _, m := range d.mistakes[:min(most, len(d.mistakes))] {
		lines = append(lines, errors.New(printable(m.text)))
	}
	if more := len(d.mistakes) - most; more > 0 {
		lines = append(lines, fmt.Errorf("%s: and %d more mistakes", d.file.Name, more))
	}
	return errors.Join(lines...)
}

// printable keeps what a file holds from controlling or flooding a terminal.
func printable(text string) string {
	const longest = 1000
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
