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
	if counting, _ := config.counting(); counting.name == deadlineArgument && known(config.Deadline) {
		planned.parts = partsOf(timestampIn(deadlineArgument, config.Deadline, &diags))
	}
	return planned, diags
}

// openWindow gives a new resource the window that holds now. Its counting
// argument must be known; an anchor that is not starts now.
func openWindow(m rotatingModel, now time.Time) (rotatingModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	counting, ok := m.counting()
	if !ok {
		return m, m.validate()
	}
	m.Anchor = orClock(m.Anchor, now)
	w := counting.window(timestampIn("rfc3339", m.Anchor, &diags), now, &diags)
	if diags.HasError() {
		return m, diags
	}
	if w.spent() {
		diags.Append(spentWarning(w))
	}
	m.ID, m.Deadline, m.parts = timestampValue(w.start), configuredOr(m.Deadline, timestampValue(w.end)), partsOf(w.end)
	return m, diags
}

// previewWindow says at plan what openWindow would say at apply. It is the one
// use of the clock in a plan, and yields only diagnostics.
func previewWindow(config rotatingModel, now time.Time) diag.Diagnostics {
	if counting, ok := config.counting(); !ok || counting.value.IsUnknown() || config.Anchor.IsUnknown() {
		return nil
	}
	_, diags := openWindow(config, now)
	return diags
}

// planRotatingUpdate keeps the start of the window, and moves its end to the
// first boundary after that start. Should that have passed, the next Read says
// so: an update must never become a replacement during apply.
func planRotatingUpdate(config, prior rotatingModel) (rotatingModel, diag.Diagnostics) {
	var diags diag.Diagnostics
	planned := config
	planned.ID = prior.ID
	planned.Anchor = configuredOr(config.Anchor, prior.Anchor)
	planned.Deadline = configuredOr(config.Deadline, prior.Deadline)
	planned.parts = prior.parts

	counting, ok := config.counting()
	if !ok { // ignore_changes = all can hide a fixed deadline
		return planned, nil
	}
	if counting.value.IsUnknown() {
		planned.Deadline, planned.parts = configuredOr(config.Deadline, types.StringUnknown()), unknownParts()
		return planned, nil
	}
	stored := prior.storedWindow(&diags)
	end := counting.window(timestampIn("rfc3339", planned.Anchor, &diags), stored.start, &diags).end
	if diags.HasError() {
		return planned, diags
	}
	if current := (window{stored.start, end}); current.spent() {
		diags.Append(spentWarning(current))
	}
	if config.Deadline.IsNull() && !sameDeadline(timestampIn(deadlineArgument, prior.Deadline, &diags), end) {
		planned.Deadline = timestampValue(end)
	}
	if !sameDeadline(stored.end, end) || counting.name == deadlineArgument && !config.Deadline.Equal(prior.Deadline) {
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
// A rotation that is due happens whatever else changes. Were an unknown period
// to put it off, a period that is unknown in every plan would never rotate.
func dueRotation(config, prior rotatingModel, notes rotatingNotes) (ended window, due bool) {
	var diags diag.Diagnostics
	stored := prior.storedWindow(&diags)
	if diags.HasError() {
		return window{}, false
	}
	if notes.Passed.Equal(stored.end) && !stored.spent() {
		return stored, true
	}
	if config.Anchor.IsNull() && !notes.ImportPassed.IsZero() {
		return window{timestampIn("rfc3339", prior.Anchor, &diags), notes.ImportPassed}, true
	}
	return window{}, false
}

func dueWarning(ended window) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Rotation is due",
		fmt.Sprintf("The window that began at %s reached its deadline at %s, so this time_rotating is replaced.",
			formatTimestamp(ended.start), formatTimestamp(ended.end)))
}

func spentWarning(w window) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(path.Root(deadlineArgument), "The deadline is spent",
		fmt.Sprintf("The deadline %s had passed when the current window began, so it causes no further rotation. "+
			"Set a later rotation_rfc3339, or a period such as rotation_days = 30 in its place.", formatTimestamp(w.end)))
}
