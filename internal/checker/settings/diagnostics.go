package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/text/printable"
)

func errorAt(at hcl.Range, summary, detail string, arguments ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, arguments...), Subject: &at}}
}

// errorFrom gives an error from evaluating a position, unless it has one in this file already.
func errorFrom(err error, at hcl.Range, summary string) hcl.Diagnostics {
	if diag, ok := errors.AsType[*hcl.Diagnostic](err); ok && diag.Subject != nil && diag.Subject.Filename == at.Filename {
		return errorAt(*diag.Subject, diag.Summary, "%s", diag.Detail)
	}
	return errorAt(at, summary, "%s.", strings.TrimSuffix(err.Error(), "."))
}

// format writes diagnostics as Terraform does, each with its line. It returns
// nil if there are none.
func (f *File) format(diags hcl.Diagnostics) error {
	const most, longestLine = 20, 300
	if !diags.HasErrors() {
		return nil
	}
	position := func(d *hcl.Diagnostic) int {
		if d.Subject == nil {
			return 0
		}
		return d.Subject.Start.Byte
	}
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return position(a) - position(b) })
	var written strings.Builder
	writer := hcl.NewDiagnosticTextWriter(&written, map[string]*hcl.File{f.Name: f.parsed}, 100, false)
	if err := writer.WriteDiagnostics(diags[:min(most, len(diags))]); err != nil {
		return err
	}
	lines := []string{printable.Line(f.Name) + " cannot be used.", ""}
	for line := range strings.Lines(strings.TrimSpace(written.String())) {
		lines = append(lines, strings.TrimRight(printable.Line(line[:min(len(line), longestLine)]), " "))
	}
	return errors.New(strings.Join(lines, "\n"))
}
