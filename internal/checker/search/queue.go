package search

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
)

// A queue hands out the scenarios of one type, and passes their outcomes back to the
// generator in order. What the generator has learned before scenario n depends only
// on n, so neither the number of workers nor their speed can change the scenarios.
// A real target is the exception: it mostly has one worker and time for few scenarios,
// so there the generator learns each outcome as soon as it can.
type queue struct {
	// generator is nil until the type's first turn.
	generator *generate.Generator
	// lag returns how many outcomes just before scenario n the generator does not know.
	lag   func(n int) int
	eager bool

	// issued counts the scenarios handed out, and learned those whose outcome the generator knows.
	issued, learned int
	// finished holds, by number, the jobs in between that have ended.
	finished map[int]*job
	// spent is the time that workers have taken.
	spent time.Duration
}

// lagFor starts low, where each rejection teaches the most, and then grows so that
// several workers can be kept busy.
func lagFor(realTarget bool, examples int) func(n int) int {
	if realTarget && examples > 0 {
		// Calls may be so slow that all scenarios after the examples must run in parallel.
		return func(n int) int { return min(max(n-examples, 0), 15) }
	}
	return func(n int) int { return min(n/4, 31) }
}

// ready reports whether next may be called now. limit is the most scenarios to make, or zero.
func (q *queue) ready(limit int) bool {
	if q.eager {
		q.learn(q.issued)
	}
	return (limit == 0 || q.issued < limit) && q.learn(q.issued-q.lag(q.issued))
}

// learn passes the outcomes of the first count scenarios to the generator, and reports
// whether all of them have ended.
func (q *queue) learn(count int) bool {
	for ; q.learned < count; q.learned++ {
		j, ok := q.finished[q.learned]
		if !ok {
			return false
		}
		delete(q.finished, q.learned)
		if len(j.outcome.Events) == 0 {
			continue // it was not played
		}
		feedback := Feedback(j.outcome)
		feedback.Stalled = j.stalled
		q.generator.Learn(j.generated, feedback)
	}
	return true
}

func (q *queue) next() (number int, generated generate.Generated) {
	number, generated = q.issued, q.generator.Next()
	q.issued++
	if generated.RestartEachPhase {
		// It takes seconds, so the generator does not wait for its outcome.
		q.finished[number] = &job{}
	}
	return number, generated
}

func (q *queue) finish(j *job) {
	if !j.generated.RestartEachPhase {
		q.finished[j.number] = j
	}
}

// Feedback returns what a generator learns from an outcome.
func Feedback(outcome trace.Outcome) generate.Feedback {
	f := generate.Feedback{Accepted: outcome.Accepted, BrokeRule: outcome.HasError(), Names: outcome.Names, LeftBehind: outcome.LeftBehind}
	_, importSkipped := outcome.Skipped[contract.Import]
	f.ImportInconclusive = importSkipped || slices.ContainsFunc(outcome.Events, func(e trace.Event) bool { return e.Command == trace.Import && e.Failed })
	f.EndedProcess = slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool { return v.Rule == contract.Crash || v.Rule == contract.Hang })
	f.Replaced = slices.ContainsFunc(outcome.Events, func(e trace.Event) bool { return e.Action == contract.Replace && e.Command == trace.Apply })
	f.Updating = slices.ContainsFunc(outcome.Events, func(e trace.Event) bool { return e.Step > 0 })
	isStale := func(v trace.Violation) bool { return v.Kind == trace.StaleForDependents }
	f.Stale = slices.ContainsFunc(outcome.Violations, isStale)
	if crashed := outcome.ExtraCrash; crashed != nil {
		f.BrokeRule, f.ExtraCrash = true, crashed.Scenario.Steps[len(crashed.Scenario.Steps)-1].Config
	}
	if r := outcome.Rejection; r != nil && r.Step == outcome.Accepted {
		f.WhileUnknown = r.WhileUnknown
		for _, diagnostic := range r.Diagnostics {
			f.Diagnostics = append(f.Diagnostics, generate.Diagnostic{Path: scenario.PathFromCty(diagnostic.Path), Text: diagnostic.String()})
		}
	}
	return f
}
