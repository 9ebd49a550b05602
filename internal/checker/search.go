package checker

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/printable"
)

// lag returns how many of the trials just before trial n its generator has not
// heard back about. It depends on nothing but n, so neither the number of workers
// nor their speed can change the scenarios. It starts low, where each rejection
// teaches the most.
func (subject *subject) lag(n int) int {
	if subject.realTarget && len(subject.examples) > 0 {
		// What follows the examples may have to be played side by side.
		return min(max(n-len(subject.examples), 0), 15)
	}
	return min(n/4, 31)
}

// A job is one trial, on its way to a worker and back.
type job struct {
	subject *subject
	number  int
	played
	// renamed is the trial as the engine of that lane plays it.
	renamed scenario.Scenario
	lane    int
	// onTheSide is set if it is played under other names, and aside if by the engine
	// for unhurried trials.
	onTheSide, aside bool
	took             time.Duration
	err              error
}

// search plays scenarios until the budget is spent. Only this goroutine touches
// the subjects.
func (s *session) search(parent context.Context, subjects []*subject, options Options) error {
	start := time.Now()
	deadline := start.Add(options.Budget)
	// A step that is under way at the deadline gets the time to prove a hang.
	ctx, cancel := context.WithDeadline(parent, deadline.Add(s.CallTimeout+time.Second))
	defer cancel()

	done := make(chan *job)
	play := func(e *engine.Engine, j *job) {
		if began := time.Now(); began.Before(deadline) && ctx.Err() == nil {
			j.outcome, j.err = e.Play(ctx, j.subject.resource, j.renamed, deadline)
			j.took = time.Since(began)
		}
		done <- j
	}
	// An unhurried trial mostly sleeps, so it queues for a process of its own rather
	// than hold up a worker. Not on a real target, where two objects could collide.
	const longestQueue = 64
	aside := make(chan *job, longestQueue)
	spare, failure := s.newEngine()
	var sleeper sync.WaitGroup
	defer sleeper.Wait()
	defer close(aside)
	sleeper.Go(func() {
		defer spare.Close()
		for j := range aside {
			play(spare, j)
		}
	})
	for _, subject := range subjects {
		s.importIDs[subject.name] = subject.settings.ImportID
	}

	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	busy, queued := make([]bool, len(s.engines)), 0
	for {
		for lane, e := range s.engines {
			for !busy[lane] && failure == nil && ctx.Err() == nil && time.Now().Before(deadline) {
				var j *job
				if j, failure = s.nextJob(subjects, lane, options); j == nil {
					break
				}
				if j.aside = j.trial.RestartEachPhase && !s.Disposable && queued < longestQueue; j.aside {
					aside <- j
					queued++
				} else {
					busy[lane] = true
					go play(e, j)
				}
			}
		}
		if queued == 0 && !slices.Contains(busy, true) {
			return failure
		}
		select {
		case j := <-done:
			if j.aside {
				queued--
			} else {
				busy[j.lane] = false
				j.subject.spent += j.took
			}
			failure = cmp.Or(failure, j.err)
			s.receive(j)
		case <-ticker.C:
			options.Progress(searchProgress(parent, subjects, time.Since(start), options.Budget))
		}
	}
}

// nextJob returns work for one of the engines, or nil if there is none just now.
func (s *session) nextJob(subjects []*subject, lane int, options Options) (*job, error) {
	if s.Disposable && lane > 0 {
		return sideJob(subjects, lane, options), nil
	}
	subject := neediest(subjects, options.Scenarios)
	if subject == nil {
		return nil, nil
	}
	if err := s.prepare(subject, options); err != nil {
		return nil, err
	}
	return subject.issue(lane), nil
}

func (s *session) receive(j *job) {
	if j.onTheSide && !j.subject.naming.learn(j.outcome) {
		j.subject.again = append(j.subject.again, j)
		s.countStranded(j.subject, j.outcome)
		return
	}
	// The generator takes values from error messages, and must find no secret there.
	if rejection := j.outcome.Rejection; rejection != nil {
		const longest = 4000
		known := s.secrets.With(j.outcome.Secrets...)
		for i, d := range rejection.Diagnostics {
			d.Summary, d.Detail = printable.Abridge(known.Text(d.Summary), longest), printable.Abridge(known.Text(d.Detail), longest)
			rejection.Diagnostics[i] = d
		}
	}
	if !j.trial.RestartEachPhase {
		j.subject.finished[j.number] = j.played
	}
	if len(j.outcome.Events) > 0 {
		s.record(j.subject, j.number, j.played)
	}
}

// neediest returns the subject that has had the least time, among those that can
// make a trial now.
func neediest(subjects []*subject, limit int) *subject {
	var chosen *subject
	for _, subject := range subjects {
		if !subject.halted && (chosen == nil || subject.spent < chosen.spent) &&
			(len(subject.again) > 0 || (limit == 0 || subject.issued < limit) && subject.catchUp()) {
			chosen = subject
		}
	}
	return chosen
}

// catchUp teaches the generator exactly what it should know before its next
// trial, and reports whether all of that is in.
func (subject *subject) catchUp() bool {
	return subject.learn(subject.issued - subject.lag(subject.issued))
}

// learn teaches the generator the fate of the first count trials.
func (subject *subject) learn(count int) bool {
	for ; subject.learnt < count; subject.learnt++ {
		p, ok := subject.finished[subject.learnt]
		if !ok {
			return false
		}
		delete(subject.finished, subject.learnt)
		subject.generator.Learn(p.trial, feedback(p.outcome))
	}
	return true
}

// issue hands out a trial that is to be played again, or else a new one.
func (subject *subject) issue(lane int) *job {
	number, trial := subject.issued, generate.Generated{}
	if len(subject.again) > 0 {
		number, trial, subject.again = subject.again[0].number, subject.again[0].trial, subject.again[1:]
	} else {
		if trial = subject.generator.Next(); trial.RestartEachPhase {
			// Nothing waits to learn from it.
			subject.finished[number] = played{}
		}
		subject.issued++
	}
	return &job{subject: subject, number: number, played: played{trial: trial}, renamed: trial.Scenario, lane: lane}
}

func searchProgress(ctx context.Context, subjects []*subject, spent, budget time.Duration) progress.State {
	state := progress.State{Phase: "searching", Spent: spent, Limit: budget}
	if ctx.Err() != nil {
		state = progress.State{Phase: "interrupted: deleting what was made"}
	}
	for _, subject := range subjects {
		state.Scenarios += subject.counts.Scenarios
		state.Lifecycles += subject.counts.Lifecycles
		rules := map[contract.Rule]bool{}
		for _, suspect := range subject.suspects {
			rules[suspect.violation.Rule] = true
		}
		state.Suspects += len(rules)
	}
	return state
}
