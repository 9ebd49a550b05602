package times

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const deadlineArgument = "rotation_rfc3339"

type rotatingModel struct {
	parts
	ID       types.String `tfsdk:"id"`
	Anchor   types.String `tfsdk:"rfc3339"`
	Deadline types.String `tfsdk:"rotation_rfc3339"`
	Years    types.Number `tfsdk:"rotation_years"`
	Months   types.Number `tfsdk:"rotation_months"`
	Days     types.Number `tfsdk:"rotation_days"`
	Hours    types.Number `tfsdk:"rotation_hours"`
	Minutes  types.Number `tfsdk:"rotation_minutes"`
	Triggers types.Map    `tfsdk:"triggers"`
}

func rotatingSchema() schema.Schema {
	attributes := withParts("the deadline", map[string]schema.Attribute{
		"id": computedString("The start of the current window. It changes with each rotation."),
		"rfc3339": timestampArgument("The anchor from which all windows are counted. " +
			"Without it, a window starts when the resource is created. A change replaces the resource."),
		deadlineArgument: timestampArgument("The deadline: the end of the current window. " +
			"Set it in place of a period to rotate once, at that time."),
		"triggers": triggersArgument("rotates it"),
	})
	for _, u := range []unit{years, months, days, hours, minutes} {
		attributes[rotationArgument(u)] = countArgument("The period, in "+u.name+".", u.positiveCount)
	}
	return schema.Schema{
		MarkdownDescription: "A window of time. Once the window has ended, the next plan replaces the resource.",
		Attributes:          attributes,
	}
}

func rotationArgument(u unit) string { return "rotation_" + u.name }

// A rotationSetting is one of the arguments that say when to rotate.
type rotationSetting struct {
	name  string
	value attr.Value
	unit  unit // zero for the fixed deadline
}

// settings lists the rotation arguments in the official order of precedence.
func (m rotatingModel) settings() []rotationSetting {
	of := func(u unit, value types.Number) rotationSetting {
		return rotationSetting{rotationArgument(u), value, u}
	}
	return []rotationSetting{
		of(years, m.Years), {name: deadlineArgument, value: m.Deadline},
		of(months, m.Months), of(minutes, m.Minutes), of(hours, m.Hours), of(days, m.Days),
	}
}

// effectiveSetting returns the argument that decides when to rotate. If its value is
// unknown it may yet turn out null, and leave the decision to a later one.
func (m rotatingModel) effectiveSetting() (setting rotationSetting, ok bool) {
	for _, setting := range m.settings() {
		if !setting.value.IsNull() {
			return setting, true
		}
	}
	return rotationSetting{}, false
}

// schedule reads a known setting.
func (s rotationSetting) schedule(diags *diag.Diagnostics) schedule {
	if number, ok := s.value.(types.Number); ok {
		count, err := s.unit.positiveCount(number.ValueBigFloat())
		if err != nil {
			diags.Append(invalid(s.name, err))
		}
		return period{s.unit, count}
	}
	return fixedDeadline{timestampIn(s.name, s.value.(types.String), diags)}
}

// window returns the window that holds t, under a known setting.
func (s rotationSetting) window(anchor, t time.Time, diags *diag.Diagnostics) window {
	schedule := s.schedule(diags)
	if diags.HasError() {
		return window{}
	}
	w := schedule.window(anchor, t)
	if !fitsRFC3339(w.end) {
		diags.Append(invalid(s.name, fmt.Errorf("%s = %s from %s ends after the year %d, which no timestamp can express. "+
			"Write a smaller number, such as 1, or an earlier rfc3339",
			s.name, s.value, formatTimestamp(w.start), lastYear)))
	}
	return w
}

// storedWindow returns the window that a state records.
func (m rotatingModel) storedWindow(diags *diag.Diagnostics) window {
	w := window{timestampIn("id", m.ID, diags), timestampIn(deadlineArgument, m.Deadline, diags)}
	// rotation_years overrules a configured rotation_rfc3339, which must still stay
	// as written; only the parts then hold the deadline. (Up to 0.7.2 the official
	// provider stored the parts of the start.)
	if unix := m.Unix.ValueInt64(); !m.Years.IsNull() && unix != w.end.Unix() && unix > w.start.Unix() {
		w.end = time.Unix(unix, int64(w.start.Nanosecond())).In(w.start.Location())
	}
	return w
}

// validate judges the rotation arguments as a whole.
func (m rotatingModel) validate() diag.Diagnostics {
	var all, set []string
	for _, setting := range m.settings() {
		all = append(all, setting.name)
		if known(setting.value) {
			set = append(set, setting.name)
		}
	}
	effective, ok := m.effectiveSetting()
	switch {
	case !ok:
		return diag.Diagnostics{noneSet("No rotation is set", all, "rotation_days = 30")}
	case known(effective.value) && len(set) > 1:
		ignored := strings.Join(set[1:], " and ")
		return diag.Diagnostics{diag.NewAttributeWarningDiagnostic(path.Root(effective.name), "Only "+effective.name+" counts",
			fmt.Sprintf("The rotation arguments are not added up: %s overrules %s. Remove %s, or write the whole period in one unit.",
				effective.name, ignored, ignored))}
	}
	return nil
}
