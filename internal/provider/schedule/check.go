package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// A change is a planned create or update. Only changes are checked: what the
// server already holds is valid, even if these checks would refuse it.
type change struct {
	// prior is all null for a create.
	config, planned, prior model
	private                privateState
	now                    time.Time
}

// check reports what the server would refuse, as far as the values are known.
func (c change) check() diag.Diagnostics {
	return slices.Concat(c.checkRecurrence(), c.checkSizes(), c.checkTimes())
}

func (c change) checkRecurrence() (diags diag.Diagnostics) {
	planned, prior := c.planned.action(), c.prior.action()
	if planned.recurrence != "" && planned.recurrence != prior.recurrence {
		at := path.Root("recurrence")
		if form := undocumentedForm(planned.recurrence); form != "" {
			diags.AddAttributeWarning(at, "Auto Scaling may refuse this recurrence", fmt.Sprintf(
				"%q uses %q, and AWS does not say whether it accepts that. It is sent as written. "+
					"Numbers, names, lists, steps and rising ranges are safe, as in \"0 22-23,0-6 * * MON-FRI\".", planned.recurrence, form))
		} else if recurrence, err := parseRecurrence(planned.recurrence); err != nil {
			diags.AddAttributeError(at, "Invalid recurrence", fmt.Sprintf(
				"Cannot read %q: %v. Write minute, hour, day, month and weekday, such as \"30 8 * * MON-FRI\".", planned.recurrence, err))
		} else if recurrence.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() { // a leap year holds every date
			diags.AddAttributeError(at, "Invalid recurrence", fmt.Sprintf("No date matches %q. Correct its day or its month.", planned.recurrence))
		}
	}
	if !sameZone(planned.zone, "") && planned.recurrence == "" && !c.planned.Recurrence.IsUnknown() {
		diags.AddAttributeWarning(path.Root("time_zone"), "The time zone has no effect",
			"time_zone applies only to recurrence, so it is not sent. Remove it, and write the offset in start_time, as in \"2040-01-31T08:00:00+01:00\".")
	}
	if _, err := parseZone(planned.zone); err != nil && planned.zone != prior.zone {
		diags.AddAttributeError(path.Root("time_zone"), "Invalid time zone",
			fmt.Sprintf("%q is not an IANA time zone. Write a name such as \"Europe/Paris\".", planned.zone))
	}
	return diags
}

func (c change) checkSizes() (diags diag.Diagnostics) {
	sizes := c.planned.action().sizes
	describe := func(i int) string {
		if c.config.sizes()[i].IsNull() {
			return fmt.Sprintf("%s (%d, kept from the state)", sizeNames[i], sizes[i])
		}
		return fmt.Sprintf("%s (%d)", sizeNames[i], sizes[i])
	}
	unset := 0
	for i, size := range sizes {
		at := path.Root(sizeNames[i])
		if size == sizeUnset && !c.planned.sizes()[i].IsUnknown() {
			unset++
		}
		if size == 0 && c.config.sizes()[i].IsNull() && !slices.Contains(c.private.Sizes, sizeNames[i]) {
			diags.AddAttributeWarning(at, "The schedule sets a size of 0 that is not configured", fmt.Sprintf(
				"The action sets %[1]s to 0 each time it runs, and this update keeps that. The official provider sends 0 for an omitted size. "+
					"Write %[1]s = 0 if that is meant, or %[1]s = -1 to leave the group's value alone.", sizeNames[i]))
		}
		for j := i + 1; j < len(sizes); j++ {
			if sizes[j] != sizeUnset && size > sizes[j] {
				diags.AddAttributeError(at, "Sizes out of order", fmt.Sprintf(
					"%s is above %s. Keep min_size ≤ desired_capacity ≤ max_size, or write -1 for a size to leave alone.", describe(i), describe(j)))
			}
		}
	}
	if unset == len(sizes) {
		diags.AddAttributeError(path.Root("desired_capacity"), "The schedule sets no size",
			"Set at least one of min_size, desired_capacity and max_size to 0 or more.")
	}
	return diags
}

func (c change) checkTimes() (diags diag.Diagnostics) {
	planned := c.planned.action()
	start, end := path.Root("start_time"), path.Root("end_time")
	if c.config.Start.IsNull() {
		planned.start = time.Time{}
	}
	known := !c.planned.Recurrence.IsUnknown()
	switch {
	case known && planned.recurrence == "" && c.config.Start.IsNull():
		diags.AddAttributeError(start, "The schedule has no time", "Set start_time for an action that runs once, or recurrence for one that repeats.")
	case !planned.end.IsZero() && !planned.end.After(planned.start) && !holdsLaterOccurrence(c.config, c.prior, c.private):
		diags.AddAttributeError(end, "The schedule ends before it starts",
			fmt.Sprintf("end_time (%s) must be after start_time (%s).", c.planned.End.ValueString(), c.planned.Start.ValueString()))
	case c.prior.action().hasNoRunsLeft(c.now):
		// It may stay in the past: there is nothing left on the server to change.
	case passed(planned.end, c.now):
		diags.AddAttributeError(end, "The end has passed",
			fmt.Sprintf("Auto Scaling refuses an end_time in the past (%s). Set a later one, or remove the resource.", c.planned.End.ValueString()))
	case known && planned.isPast(c.now):
		diags.AddAttributeError(start, "The start has passed",
			fmt.Sprintf("An action that runs once cannot start in the past (%s). Set a later start_time, or remove the resource.", c.planned.Start.ValueString()))
	}
	return diags
}
