package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/text/printable"
)

func originOf(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }

func errorAt(at hcl.Range, summary, detail string, arguments ...any) hcl.Diagnostics {
	return hcl.Diagnostics{
		{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, arguments...), Subject: &at},
	}
}

// errorOf returns the diagnostics in the order of the file, one to a line.
func errorOf(diags hcl.Diagnostics, name string) error {
	const most, longest = 50, 1000
	placeOf := func(d *hcl.Diagnostic) hcl.Range {
		return *cmp.Or(d.Subject, &hcl.Range{Filename: name, Start: hcl.InitialPos})
	}
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int {
		return placeOf(a).Start.Byte - placeOf(b).Start.Byte
	})
	var lines []error
	for _, d := range diags[:min(most, len(diags))] {
		line := fmt.Sprintf("%s: %s. %s", originOf(placeOf(d)), d.Summary, d.Detail)
		lines = append(lines, errors.New(printable.Line(printable.Abridge(line, longest))))
	}
	if more := len(diags) - most; more > 0 {
		lines = append(lines, fmt.Errorf("%s: and %d more mistakes", printable.Line(name), more))
	}
	return errors.Join(lines...)
}

// Error returns the mistakes in a file as Parse does, or nil if there are none.
func Error(diags hcl.Diagnostics, name string) error { return errorOf(diags, name) }
