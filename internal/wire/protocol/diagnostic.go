package protocol

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Diagnostic is an error or a warning in a reply.
type Diagnostic struct {
	Summary, Detail string
	// Path makes the CLI point at that argument in the configuration. It may be empty.
	Path cty.Path
}

func (d Diagnostic) String() string { return strings.TrimSuffix(d.Summary+": "+d.Detail, ": ") }

const (
	severityError   protoreflect.EnumNumber = 1
	severityWarning protoreflect.EnumNumber = 2
)

// Errors returns the errors among a reply's diagnostics.
func (m Message) Errors() []Diagnostic { return m.diagnostics(severityError) }

// Warnings returns the warnings among a reply's diagnostics.
func (m Message) Warnings() []Diagnostic { return m.diagnostics(severityWarning) }

// AddError appends an error to a reply.
func (m Message) AddError(d Diagnostic) { m.addDiagnostic(severityError, d) }

// AddWarning appends a warning to a reply.
func (m Message) AddWarning(d Diagnostic) { m.addDiagnostic(severityWarning, d) }

func (m Message) diagnostics(severity protoreflect.EnumNumber) []Diagnostic {
	var found []Diagnostic
	for _, diagnostic := range m.Children("diagnostics") {
		if diagnostic.Get("severity").Enum() == severity {
			found = append(found, Diagnostic{
				Summary: diagnostic.Get("summary").String(),
				Detail:  diagnostic.Get("detail").String(),
				Path:    diagnostic.Child("attribute").path(),
			})
		}
	}
	return found
}

func (m Message) addDiagnostic(severity protoreflect.EnumNumber, d Diagnostic) {
	added := m.Append("diagnostics")
	Set(added, "severity", severity)
	Set(added, "summary", d.Summary)
	Set(added, "detail", d.Detail)
	if len(d.Path) > 0 {
		added.Edit("attribute").setPath(d.Path)
	}
}
