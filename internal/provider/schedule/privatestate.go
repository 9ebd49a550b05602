package schedule

import (
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/private"
)

const privateKey private.Key[privateState] = "asplanned_v1"

// privateState holds what the attributes alone cannot tell.
type privateState struct {
	// Start is the start_time of the configuration that was last applied, or ""
	// if it had none. After an adoption or an import it is nil, for unknown.
	Start *string `json:"start,omitempty"`
	// SeenAt is the time of the last refresh, for as long as the state may hold
	// the server's start in place of the one written. It stands in for the clock,
	// which a plan must not depend on.
	SeenAt time.Time `json:"seen_at,omitzero"`
	// Sizes names the sizes whose values came from a configuration.
	Sizes []string `json:"sizes,omitempty"`
	// OffSchedule is set while the server has a start that the recurrence would not give.
	OffSchedule bool `json:"off_schedule,omitempty"`
	// StrayStart is set while that start is not even an occurrence of the recurrence.
	StrayStart bool `json:"stray_start,omitempty"`
	// Finished is set once the server has removed an action that ran its course.
	Finished bool `json:"finished,omitempty"`
}

func (m privateState) startWasConfigured() bool { return m.Start != nil && *m.Start != "" }

func (m privateState) startWasOmitted() bool { return m.Start != nil && *m.Start == "" }

// afterApply notes what was configured. config is as the user wrote it, while
// planned holds the prior value of whatever ignore_changes names.
func (m privateState) afterApply(config, planned *model, now time.Time) privateState {
	next := privateState{Start: m.Start, SeenAt: m.SeenAt}
	written := parseTime(config.Start.ValueString())
	switch {
	case config.Start.IsNull():
		next = privateState{Start: new("")}
	case written.Equal(parseTime(planned.Start.ValueString())):
		next = privateState{Start: planned.Start.ValueStringPointer()}
	case m.Start == nil && passed(written, now):
		// The next refresh puts it in the state.
		next = privateState{Start: config.Start.ValueStringPointer(), SeenAt: now}
	}
	for i, size := range config.sizes() {
		if size.Equal(*planned.sizes()[i]) || slices.Contains(m.Sizes, sizeNames[i]) {
			next.Sizes = append(next.Sizes, sizeNames[i])
		}
	}
	return next
}

// refreshed returns the state and the private state after a read that found live.
func refreshed(state model, m privateState, live action, now time.Time) (model, privateState) {
	if live.isPast(now) && state.action().isPast(now) {
		// The server is only late in removing it, and the state may since have
		// been updated without it.
		return state, m
	}
	if m.startWasConfigured() && !m.SeenAt.IsZero() {
		state.Start = types.StringPointerValue(m.Start)
	}
	// A start that may have been written stays when the server moves on from it.
	if m.startWasOmitted() || !passed(parseTime(state.Start.ValueString()), now) || !live.isRecurringNow(now) {
		state.Start = formatTime(live.start, state.Start)
	}
	state.ID, state.ARN = state.Name, types.StringValue(live.arn)
	state.End = formatTime(live.end, state.End)
	state.Recurrence = types.StringValue(live.recurrence)
	// Without a recurrence the zone has no effect, and is not sent.
	if state.Zone.IsNull() || (live.recurrence != "" && !sameZone(state.Zone.ValueString(), live.zone)) {
		state.Zone = types.StringValue(live.zone)
	}
	for i, size := range state.sizes() {
		*size = types.Int32Value(live.sizes[i])
	}
	m.Finished, m.SeenAt = false, time.Time{}
	m.OffSchedule = live.recurrence != "" && !live.startLooksComputed(now)
	m.StrayStart = live.hasStrayStart(now)
	if m.Start == nil {
		m.SeenAt = now
	}
	return state, m
}

func sameZone(a, b string) bool {
	utc := []string{"", "UTC", "Etc/UTC"}
	return a == b || (slices.Contains(utc, a) && slices.Contains(utc, b))
}
