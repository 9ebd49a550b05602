package report

import (
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/text/printable"
)

// Gaps says what could not be checked of a plan that the module explains, in sentences without values.
func (m *Module) Gaps(plan *planjson.Plan) (gaps []string) {
	if plan == nil || m.Changes == 0 {
		return nil
	}
	switch {
	case m.Config == nil:
		gaps = append(gaps, "No reference was followed, because the plan's JSON has no configuration.")
	case !m.Config.HasText:
		gaps = append(gaps, "Locals, function calls, dynamic blocks and replace_triggered_by were not followed, and "+
			"no line is named, "+
			"because a plan's JSON leaves them out. Run this in the configuration's folder, or on the saved plan.")
	case len(m.Config.Unread) > 0:
		gaps = append(gaps, "No reference was followed through what could not be read: "+printable.List(m.Config.Unread)+".")
	}
	if !plan.MarksSensitive() {
		gaps = append(gaps, "Values are hidden, because the plan does not say which are sensitive.")
	}
	return gaps
}
