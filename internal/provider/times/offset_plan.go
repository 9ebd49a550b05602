package times

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const baseArgument = "base_rfc3339"

type offsetModel struct {
	parts
	ID       types.String `tfsdk:"id"`
	Base     types.String `tfsdk:"base_rfc3339"`
	Result   types.String `tfsdk:"rfc3339"`
	Years    types.Number `tfsdk:"offset_years"`
	Months   types.Number `tfsdk:"offset_months"`
	Days     types.Number `tfsdk:"offset_days"`
	Hours    types.Number `tfsdk:"offset_hours"`
	Minutes  types.Number `tfsdk:"offset_minutes"`
	Seconds  types.Number `tfsdk:"offset_seconds"`
	Triggers types.Map    `tfsdk:"triggers"`
}

func offsetArgument(u unit) string { return "offset_" + u.name }

// A shift is one offset_* argument.
type shift struct {
	unit  unit
	count types.Number
}

// shifts lists the arguments in the order in which the official provider adds
// them, which matters near the end of a month.
func (m offsetModel) shifts() []shift {
	return []shift{{days, m.Days}, {hours, m.Hours}, {minutes, m.Minutes}, {months, m.Months}, {seconds, m.Seconds}, {years, m.Years}}
}

func (m offsetModel) validate() diag.Diagnostics {
	var all []string
	for _, s := range m.shifts() {
		if !s.count.IsNull() {
			return nil
		}
		all = append(all, offsetArgument(s.unit))
	}
	return diag.Diagnostics{noneSet("No offset is set", all, "offset_days = 7")}
}

// derive works out whatever the known arguments decide, and leaves the rest
// unknown. Like the official provider it gives whole seconds.
func (m offsetModel) derive() (offsetModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	m.ID, m.Result, m.parts = types.StringUnknown(), types.StringUnknown(), unknownParts()
	if m.Base.IsUnknown() {
		return m, nil
	}
	base := timestampIn(baseArgument, m.Base, &diags).Truncate(time.Second)
	m.ID = timestampValue(base)
	if diags.HasError() || slices.ContainsFunc(m.shifts(), func(s shift) bool { return s.count.IsUnknown() }) {
		return m, diags
	}
	result := m.shifted(base, &diags)
	m.Result, m.parts = timestampValue(result), partsOf(result)
	return m, diags
}

func (m offsetModel) shifted(base time.Time, diags *diag.Diagnostics) time.Time {
	result := base
	var written []string
	var largest shift // the argument to blame for a result out of range
	var largestSpan int64
	for _, s := range m.shifts() {
		if s.count.IsNull() {
			continue
		}
		n, err := s.unit.count(s.count.ValueBigFloat())
		if err != nil {
			diags.Append(invalid(offsetArgument(s.unit), err))
		}
		next := s.unit.add(result, n)
		if span := max(next.Unix()-result.Unix(), result.Unix()-next.Unix()); span > largestSpan {
			largest, largestSpan = s, span
		}
		result = next
		written = append(written, fmt.Sprintf("%s = %d", offsetArgument(s.unit), n))
	}
	if !fitsRFC3339(result) {
		diags.Append(invalid(offsetArgument(largest.unit), fmt.Errorf("%s from %s leads to the year %d, and a timestamp has only the years 0 to %d. "+
			"Write a smaller number, such as 1",
			strings.Join(written, ", "), formatTimestamp(base), result.Year(), lastYear)))
	}
	return result
}

func planOffsetCreate(config offsetModel) (offsetModel, diag.Diagnostics) {
	config.Base = configuredOr(config.Base, types.StringUnknown())
	return config.derive()
}

// planOffsetUpdate keeps the stored result while the arguments mean the same.
// Early official versions applied only one of several units, and adopting such
// a resource must not move it.
func planOffsetUpdate(config, prior offsetModel) (offsetModel, diag.Diagnostics) {
	planned := config
	planned.Base = configuredOr(config.Base, prior.Base)
	sameShifts := slices.EqualFunc(config.shifts(), prior.shifts(), func(a, b shift) bool { return a.count.Equal(b.count) })
	if sameShifts && keepsTimestamp(config.Base, prior.Base) {
		planned.ID, planned.Result, planned.parts = prior.ID, prior.Result, prior.parts
		return planned, nil
	}
	return planned.derive()
}
