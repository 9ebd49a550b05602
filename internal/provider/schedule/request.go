package schedule

import (
	"time"
)

// request returns what to send for a plan. m is the private state after the apply.
//
// A start goes out only while it lies ahead, and only if somebody chose it.
// ignore_changes can put the server's own start in the plan as if it were
// configured; sending that back would run the action at the old hour.
func request(planned, prior *model, m privateState, now time.Time) action {
	wanted := planned.action()
	var send bool
	switch {
	case wanted.recurrence == "":
		send = true
		// The zone governs only the recurrence, and the server may refuse it without one.
		wanted.zone = ""
	case m.startWasOmitted() || passed(wanted.start, now):
	case m.startWasConfigured() && parseTime(*m.Start).Equal(wanted.start):
		send = true
	default:
		send = !prior.action().startLooksComputed(now)
	}
	if !send {
		wanted.start = time.Time{}
	}
	return wanted
}

// differences names the arguments in which the server's action is not the one
// that was sent. before is the action that the request replaced.
func differences(sent, live, before action, now time.Time) []string {
	var names []string
	note := func(name string, differs bool) {
		if differs {
			names = append(names, name)
		}
	}
	if sent.start.IsZero() {
		note("start_time", !live.start.IsZero() && live.start.Equal(before.start) && live.start.After(now) && !live.startLooksComputed(now))
	} else {
		note("start_time", !live.start.Equal(sent.start) && !passed(sent.start, now))
	}
	note("end_time", !live.end.Equal(sent.end))
	note("recurrence", live.recurrence != sent.recurrence)
	note("time_zone", sent.recurrence != "" && !sameZone(live.zone, sent.zone))
	for i, name := range sizeNames {
		note(name, live.sizes[i] != sent.sizes[i])
	}
	return names
}
