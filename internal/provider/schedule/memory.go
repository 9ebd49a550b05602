package schedule

import (
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/private"
)

const memoryKey private.Key[memory] = "asplanned_v1"

// memory is the private state: what the attributes alone cannot tell.
type memory struct {
	// Start is the start_time of the configuration that was last applied, or ""
	// if it had none. After an adoption or an import it is nil: nobody can tell.
	Start *string `json:"start,omitempty"`
	// SeenAt is the time of the last refresh, for as long as the state may hold
	// the server's start in place of the one written. It stands in for the clock,
	// which a plan must not depend on.
	SeenAt time.Time `json:"seen_at,omitzero"`
	// Sizes names the sizes whose values came from a configuration.
	Sizes []string `json:"sizes,omitempty"`
	// OffSchedule is set while the server has a start that the recurrence would not give.
	OffSchedule bool `json:"off_schedule,omitempty"`
	// Finished is set once the server has removed an action that ran its course.
	Finished bool `json:"finished,omitempty"`
}

func (m memory) startWasWritten() bool { return m.Start != nil && *m.Start != "" }

func (m memory) startWasOmitted() bool { return m.Start != nil && *m.Start == "" }

// afterApply notes what was configured. config is as the user wrote it, while
// planned holds the prior value of whatever ignore_changes names.
func (m memory) afterApply(config, planned *model, now time.Time) memory {
	next := memory{Start: m.Start, SeenAt: m.SeenAt}
	written := instant(config.Start.ValueString())
	switch {
	case config.Start.IsNull():
		next = memory{Start: new("")}
	case written.Equal(instant(planned.Start.ValueString())):
		next = memory{Start: planned.Start.ValueStringPointer()}
	case m.Start == nil && passed(written, now):
		// The next refresh puts it in the state.
		next = memory{Start: config.Start.ValueStringPointer(), SeenAt: now}
	}
	for i, size := range config.sizes() {
		if size.Equal(*planned.sizes()[i]) || slices.Contains(m.Sizes, sizeNames[i]) {
			next.Sizes = append(next.Sizes, sizeNames[i])
		}
	}
	return next
}

// refreshed returns the state and the memory after a read that found live.
func refreshed(state model, m memory, live action, now time.Time) (model, memory) {
	if live.isPast(now) && state.action().isPast(now) {
		// The server is only late in removing it, and the state may since have
		// been updated without it.
		return state, m
	}
	if m.startWasWritten() && !m.SeenAt.IsZero() {
		state.Start = types.StringPointerValue(m.Start)
	}
	// A start that may have been written stays when the server moves on from it.
	if m.startWasOmitted() || !passed(instant(state.Start.ValueString()), now) || !live.isUnderway(now) {
		state.Start = spell(live.start, state.Start)
	}
	state.ID, state.ARN = state.Name, types.StringValue(live.arn)
	state.End = spell(live.end, state.End)
	state.Recurrence = types.StringValue(live.recurrence)
	if state.Zone.IsNull() || !sameZone(state.Zone.ValueString(), live.zone) {
		state.Zone = types.StringValue(live.zone)
	}
	for i, size := range state.sizes() {
		*size = types.Int32Value(live.sizes[i])
	}
	m.Finished, m.SeenAt, m.OffSchedule = false, time.Time{}, live.recurrence != "" && !live.startLooksComputed(now)
	if m.Start == nil {
		m.SeenAt = now
	}
	return state, m
}

func sameZone(a, b string) bool {
	utc := []string{"", "UTC", "Etc/UTC"}
	return a == b || (slices.Contains(utc, a) && slices.Contains(utc, b))
}
