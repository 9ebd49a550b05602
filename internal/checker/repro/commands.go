package repro

import (
	"fmt"
	"strings"
	"time"

	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// initArguments returns those of the `init` that an event needs first, if any.
func initArguments(events []trace.Event, i int) []string {
	switch {
	case i == 0 && events[i].Old:
		return []string{"init", "-plugin-dir=" + oldMirror}
	case i == 0:
		return []string{"init", "-plugin-dir=" + mirror}
	case events[i-1].Old && !events[i].Old:
		return []string{"init", "-upgrade", "-plugin-dir=" + mirror}
	default:
		return nil
	}
}

// invocations returns the arguments of the CLI runs that make up an event. If
// there are two, a pause belongs between them.
func (r Repro) invocations(event trace.Event) [][]string {
	with := func(arguments ...string) []string {
		if len(r.Scenario.Steps) > 1 && !r.StepInFile {
			return append(arguments, fmt.Sprintf("-var=step=%d", event.Step+1))
		}
		return arguments
	}
	switch {
	case event.Command == trace.Plan:
		return [][]string{with("plan", "-detailed-exitcode")}
	case event.Command == trace.Import:
		return [][]string{with("plan", "-var="+importSwitch+"=true")}
	case event.Command == trace.Show:
		return [][]string{with("apply", "-refresh-only", "-auto-approve")}
	case event.Command == trace.Apply && (r.Scenario.RestartEachPhase || event.Jump > 0):
		return [][]string{with("plan", "-out="+planFile), {"apply", planFile}}
	case event.Command == trace.Destroy && r.Scenario.History && len(r.Prerequisites) > 0:
		return [][]string{with("destroy", "-auto-approve", "-target="+r.Address())}
	default:
		return [][]string{with(string(event.Command), "-auto-approve")}
	}
}

// EventsToShow returns the events that show a violation: those that lead up to it,
// without the plans that were empty, and for the history rule a
// fresh create to compare with.
func EventsToShow(events []trace.Event, violation trace.Violation) []trace.Event {
	var needed []trace.Event
	for i, event := range events[:violation.Event+1] {
		if i == violation.Event || event.Command != trace.Import && (event.Command != trace.Plan || event.Action != contract.NoOp) {
			needed = append(needed, event)
		}
	}
	if violation.Kind == trace.StaleForDependents {
		update := needed[len(needed)-1]
		return append(needed, trace.Event{Step: update.Step, Command: trace.Plan, Action: contract.Update, Clock: update.Clock + update.Jump})
	}
	if violation.Rule != contract.History {
		return needed
	}
	last := needed[len(needed)-1]
	then := func(command trace.Command, step int) trace.Event {
		return trace.Event{Step: step, Command: command, Clock: last.Clock}
	}
	if last.Failed {
		return append(needed, then(trace.Destroy, 0), then(trace.Apply, 1))
	}
	return append(needed[:len(needed)-1], then(trace.Show, 1), then(trace.Destroy, 1), then(trace.Apply, 1), then(trace.Show, 1))
}

// Commands returns the shell lines that play the events. They wait where the
// provider's clock has jumped.
func (r Repro) Commands(events []trace.Event) []string {
	var lines []string
	var clock time.Duration
	run := func(arguments ...string) { lines = append(lines, "terraform "+strings.Join(arguments, " ")) }
	for i, event := range events {
		if arguments := initArguments(events, i); arguments != nil {
			run(arguments...)
		}
		if r.StepInFile && (i == 0 || event.Step != events[i-1].Step) {
			lines = append(lines, fmt.Sprintf("echo %d > %s", event.Step+1, stepFile))
		}
		if i == 0 {
			lines = append(lines, r.prerequisiteCommands()...)
		}
		if event.Clock > clock {
			lines = append(lines, sleep(event.Clock-clock))
		}
		clock = event.Clock + event.Jump
		for i, arguments := range r.invocations(event) {
			if i > 0 {
				lines = append(lines, sleep(max(event.Jump, time.Second)))
			}
			run(arguments...)
		}
		if event.Command == trace.Show {
			run("state", "show", r.Address())
		}
	}
	return lines
}

func sleep(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("sleep %d", d/time.Second)
	}
	return fmt.Sprintf("sleep %d # %s", d/time.Second, Span(d))
}

// Span spells a duration in its largest whole unit, up to days.
func Span(d time.Duration) string {
	count, name := d/time.Second, "second"
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{time.Minute, "minute"}, {time.Hour, "hour"}, {24 * time.Hour, "day"}} {
		if d%unit.length == 0 {
			count, name = d/unit.length, unit.name
		}
	}
	if count != 1 {
		name += "s"
	}
	return fmt.Sprintf("%d %s", count, name)
}
