package schedule

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// sizeUnset is the size that is not sent.
const sizeUnset = -1

// An action is what a model means, and what the server holds. What is unset or
// unknown is zero, or sizeUnset.
type action struct {
	arn              string
	start, end       time.Time
	recurrence, zone string
	sizes            [3]int32
}

func (m *model) action() action {
	a := action{
		arn: m.ARN.ValueString(), start: parseTime(m.Start.ValueString()), end: parseTime(m.End.ValueString()),
		recurrence: m.Recurrence.ValueString(), zone: m.Zone.ValueString(),
	}
	for i, size := range m.sizes() {
		a.sizes[i] = sizeUnset
		if !size.IsNull() && !size.IsUnknown() {
			a.sizes[i] = size.ValueInt32()
		}
	}
	return a
}

// parseTime reads a validated timestamp to the second, which is all that the
// server keeps. For "" it returns the zero time.
func parseTime(timestamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, timestamp)
	return t.UTC().Truncate(time.Second)
}

// formatTime formats a time. It keeps the earlier spelling if that is the same time.
func formatTime(t time.Time, before types.String) types.String {
	switch {
	case !before.IsUnknown() && parseTime(before.ValueString()).Equal(t):
		return before
	case t.IsZero():
		return types.StringNull()
	}
	return types.StringValue(t.Format(time.RFC3339))
}

func passed(t, now time.Time) bool { return !t.IsZero() && !t.After(now) }

// isPast reports whether the server would refuse the action as too late.
func (a action) isPast(now time.Time) bool {
	return passed(a.end, now) || (a.recurrence == "" && passed(a.start, now))
}

// hasNoRunsLeft reports whether the server may have removed the action in the
// ordinary way. It can do so from the last run on, before the end has come.
func (a action) hasNoRunsLeft(now time.Time) bool {
	if a.isPast(now) {
		return true
	}
	next, ok := a.occurrenceAfter(now)
	return ok && !a.end.IsZero() && !a.start.After(now) && next.After(a.end)
}

func (a action) occurrenceAfter(t time.Time) (next time.Time, ok bool) {
	recurrence, err := parseRecurrence(a.recurrence)
	zone, zoneErr := parseZone(a.zone)
	if err != nil || zoneErr != nil {
		return time.Time{}, false
	}
	next = recurrence.Next(t.In(zone))
	return next, !next.IsZero()
}

// isRecurringNow reports whether the action recurs, with no start that holds back
// its next occurrence. It allows for clocks that differ a little, and for the
// hour that the end of daylight saving repeats.
func (a action) isRecurringNow(now time.Time) bool {
	next, ok := a.occurrenceAfter(now.Add(5 * time.Minute))
	if !ok {
		// The server may know a cron or a zone that we do not.
		return a.recurrence != ""
	}
	_, offset := next.Zone()
	_, later := next.Add(time.Hour).Zone()
	return !a.start.After(next.Add(time.Duration(max(offset-later, 0)) * time.Second))
}

// startLooksComputed reports whether the start is what the server would have
// worked out from the recurrence.
func (a action) startLooksComputed(now time.Time) bool {
	next, ok := a.occurrenceAfter(a.start.Add(-time.Second))
	return a.isRecurringNow(now) && (!ok || next.Equal(a.start))
}

// hasStrayStart reports whether the next run is at a time that the recurrence never
// gives. It is false where we cannot tell: for a cron or a zone that only the server
// knows, and near a change of the clocks, where the server may move a skipped time.
func (a action) hasStrayStart(now time.Time) bool {
	next, ok := a.occurrenceAfter(a.start.Add(-time.Second))
	if !ok || next.Equal(a.start) || !a.start.After(now) {
		return false
	}
	changedAt, _ := a.start.In(next.Location()).ZoneBounds()
	return a.start.Sub(changedAt) > time.Hour
}
