package times

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// planRotatingCreate leaves the window unknown, since the time of the apply
// decides it. Only a fixed deadline is known beforehand.
func planRotatingCreate(config rotatingModel) (rotatingModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	planned := config
	planned.ID = types.StringUnknown()
	planned.Anchor = configuredOr(config.Anchor, types.StringUnknown())
	planned.Deadline = configuredOr(config.Deadline, types.StringUnknown())
	planned.parts = unknownParts()
	if effective, _ := config.effectiveSetting(); effective.name == deadlineArgument && known(config.Deadline) {
		planned.parts = partsOf(timestampIn(deadlineArgument, config.Deadline, &diags))
	}
	return planned, diags
}

// openWindow gives a new resource the window that holds now. Its effective
// setting must be known. Without a known anchor, the window starts now.
func openWindow(m rotatingModel, now time.Time) (rotatingModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	effective, ok := m.effectiveSetting()
	if !ok {
		return m, m.validate()
	}
	m.Anchor = orClock(m.Anchor, now)
	w := effective.window(timestampIn("rfc3339", m.Anchor, &diags), now, &diags)
	if diags.HasError() {
		return m, diags
	}
	if w.startsAfterDeadline() {
		diags.Append(pastDeadlineWarning(w))
	}
	m.ID = timestampValue(w.start)
	m.Deadline = configuredOr(m.Deadline, timestampValue(w.end))
	m.parts = partsOf(w.end)
	return m, diags
}

// previewWindow says at plan what openWindow would say at apply. It is the one
// use of the clock in a plan, and yields only diagnostics.
func previewWindow(config rotatingModel, now time.Time) diag.Diagnostics {
	if effective, ok := config.effectiveSetting(); !ok || effective.value.IsUnknown() || config.Anchor.IsUnknown() {
		return nil
	}
	_, diags := openWindow(config, now)
	return diags
}

// planRotatingUpdate keeps the start of the window, and moves its end to the
// first boundary after that start. If that has passed, the next Read records
// it: an update must never become a replacement during apply.
func planRotatingUpdate(config, prior rotatingModel) (rotatingModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	planned := config
	planned.ID = prior.ID
	planned.Anchor = configuredOr(config.Anchor, prior.Anchor)
	planned.Deadline = configuredOr(config.Deadline, prior.Deadline)
	planned.parts = prior.parts

	effective, ok := config.effectiveSetting()
	if !ok { // ignore_changes = all can hide a fixed deadline
		return planned, nil
	}
	if effective.value.IsUnknown() {
		planned.Deadline = configuredOr(config.Deadline, types.StringUnknown())
		planned.parts = unknownParts()
		return planned, nil
	}
	stored := prior.storedWindow(&diags)
	end := effective.window(timestampIn("rfc3339", planned.Anchor, &diags), stored.start, &diags).end
	if diags.HasError() {
		return planned, diags
	}
	if current := (window{stored.start, end}); current.startsAfterDeadline() {
		diags.Append(pastDeadlineWarning(current))
	}
	if config.Deadline.IsNull() && !sameDeadline(timestampIn(deadlineArgument, prior.Deadline, &diags), end) {
		planned.Deadline = timestampValue(end)
	}
	if !sameDeadline(stored.end, end) || effective.name == deadlineArgument && !config.Deadline.Equal(prior.Deadline) {
		planned.parts = partsOf(end)
	}
	return planned, diags
}

// sameDeadline accepts a deadline as the official provider works it out, so
// that adopting one changes nothing. It drops fractions of a second, and lets
// the offset follow the machine's daylight saving time.
func sameDeadline(stored, computed time.Time) bool {
	return stored.Unix() == computed.Unix() || stored.Format(time.DateTime) == computed.Format(time.DateTime)
}

// dueRotation returns the window whose end calls for a rotation, if there is one.
//
// A rotation that is due happens whatever else changes. If an unknown period
// postponed it, a period that is unknown in every plan would never rotate.
func dueRotation(config, prior rotatingModel, privateState rotatingPrivate) (ended window, due bool) {
	var diags diag.Diagnostics
	stored := prior.storedWindow(&diags)
	if diags.HasError() {
		return window{}, false
	}
	if privateState.Passed.Equal(stored.end) && !stored.startsAfterDeadline() {
		return stored, true
	}
	if config.Anchor.IsNull() && !privateState.ImportPassed.IsZero() {
		return window{timestampIn("rfc3339", prior.Anchor, &diags), privateState.ImportPassed}, true
	}
	return window{}, false
}

func dueWarning(ended window) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Rotation is due",
		fmt.Sprintf("The window that began at %s reached its deadline at %s, so this time_rotating is replaced.",
			formatTimestamp(ended.start), formatTimestamp(ended.end)))
}

func pastDeadlineWarning(w window) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(path.Root(deadlineArgument), "rotation_rfc3339 is in the past",
		fmt.Sprintf("The deadline %s had passed when the current window began, so it causes no further rotation. "+
			"Set a later rotation_rfc3339, or a period such as rotation_days = 30 in its place.", formatTimestamp(w.end)))
}
