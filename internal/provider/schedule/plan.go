package schedule

import (
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// planCreate fills in what a configuration leaves out, but for the region.
func planCreate(config model) model {
	planned := config
	planned.ID, planned.ARN = config.Name, types.StringUnknown()
	planned.Recurrence = planText(config.Recurrence, types.StringValue(""))
	planned.Zone = planText(config.Zone, types.StringValue(""))
	if config.Start.IsNull() {
		planned.Start = types.StringUnknown()
	}
	for _, size := range planned.sizes() {
		if size.IsNull() {
			*size = types.Int32Value(sizeUnset)
		}
	}
	return planned
}

// planUpdate plans all but the region. No known value depends on whether another
// argument is known, so that the plan made during apply agrees with this one.
func planUpdate(config, prior model, m privateState) model {
	planned := config
	planned.ID, planned.ARN, planned.Region = prior.ID, prior.ARN, prior.Region
	planned.Recurrence = planText(config.Recurrence, prior.Recurrence)
	planned.Zone = planText(config.Zone, prior.Zone)
	planned.End = planTime(config.End, prior.End)
	planned.Start = planTime(config.Start, prior.Start)
	for i, size := range planned.sizes() {
		if size.IsNull() {
			*size = *prior.sizes()[i]
		}
	}
	switch {
	case config.Start.IsNull() && (m.startWasConfigured() || changes(planned.Recurrence, prior.Recurrence) || changes(planned.Zone, prior.Zone)):
		planned.Start = types.StringUnknown()
	case config.Start.IsNull() && m.StrayStart && !m.Finished:
		// The action would run at a time that nothing in the configuration gives.
		planned.Start = types.StringUnknown()
	case config.Start.IsNull(), holdsLaterOccurrence(config, prior, m):
		planned.Start = prior.Start
	}
	if planned == prior {
		return planned
	}
	if m.Finished {
		planned.ARN = types.StringUnknown()
	}
	if config.Start.IsNull() && (m.OffSchedule || m.Finished) {
		// No start is sent, so the server will work out another.
		planned.Start = types.StringUnknown()
	}
	return planned
}

// holdsLaterOccurrence recognises a state that was adopted or imported after its
// configured start had passed, and so holds a later occurrence.
func holdsLaterOccurrence(config, prior model, m privateState) bool {
	if prior.Start.IsNull() || !passed(parseTime(config.Start.ValueString()), m.SeenAt) {
		return false
	}
	// After an update, the state's occurrence may be one of the old recurrence.
	return m.startWasConfigured() || prior.action().isRecurringNow(m.SeenAt)
}

func changes(planned, prior types.String) bool {
	return planned.IsUnknown() || planned.ValueString() != prior.ValueString()
}

// planText plans an omitted value as unset, which states write as "" or null.
func planText(config, prior types.String) types.String {
	switch {
	case !config.IsNull():
		return config
	case prior.ValueString() == "":
		return prior
	}
	return types.StringValue("")
}

func planTime(config, prior types.String) types.String {
	if !config.IsUnknown() && parseTime(config.ValueString()).Equal(parseTime(prior.ValueString())) {
		return prior
	}
	return config
}
