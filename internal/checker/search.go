package checker

import (
	"cmp"
	"context"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/report"
)

// lag returns how many of the trials just before trial n its generator has not
// heard back about. It depends on nothing but n, so neither the number of workers
// nor their speed can change the scenarios. It starts low, where each rejection
// teaches the most.
func lag(n int) int { return min(n/4, 31) }

// A job is one trial, on its way to a worker and back.
type job struct {
	subject *subject
	number  int
	played
	aside bool
	took  time.Duration
	err   error
}

// search plays scenarios until the budget is spent. Only this goroutine touches
// the subjects.
func (s *session) search(parent context.Context, subjects []*subject, options Options) error {
	start := time.Now()
	deadline := start.Add(options.Budget)
	// A step that is under way at the deadline gets the time to prove a hang.
	ctx, cancel := context.WithDeadline(parent, deadline.Add(s.CallTimeout+time.Second))
	defer cancel()

	done := make(chan *job, len(s.engines))
	var workers sync.WaitGroup
	defer workers.Wait()
	serve := func(e *engine.Engine, jobs <-chan *job) {
		for j := range jobs {
			if began := time.Now(); began.Before(deadline) && ctx.Err() == nil {
				j.outcome, j.err = e.Play(ctx, j.subject.resource, j.trial.Scenario, deadline)
				j.took = time.Since(began)
			}
			done <- j
		}
	}
	todo := make(chan *job)
	defer close(todo)
	for _, e := range s.engines {
		workers.Go(func() { serve(e, todo) })
	}
	// An unhurried trial mostly sleeps, so it queues for a process of its own rather
	// than hold up a worker. Not on a real target, where two objects could collide.
	const longestQueue = 64
	aside := make(chan *job, longestQueue)
	defer close(aside)
	spare, failure := s.newEngine()
	workers.Go(func() {
		defer spare.Close()
		serve(spare, aside)
	})

	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for busy, queued := 0, 0; ; {
		for busy < len(s.engines) && failure == nil && ctx.Err() == nil && time.Now().Before(deadline) {
			subject := neediest(subjects, options.Scenarios)
			if subject == nil {
				break
			}
			if failure = s.prepare(subject, options); failure != nil {
				break
			}
			if j := subject.issue(); j.trial.Unhurried && !s.Disposable && queued < longestQueue {
				j.aside = true
				aside <- j
				queued++
			} else {
				todo <- j
				busy++
			}
		}
		if busy+queued == 0 {
			return failure
		}
		select {
		case j := <-done:
			if j.aside {
				queued--
			} else {
				busy--
				j.subject.spent += j.took
			}
			failure = cmp.Or(failure, j.err)
			s.receive(j)
		case <-ticker.C:
			options.Progress(searchProgress(parent, subjects, time.Since(start), options.Budget))
		}
	}
}

func (s *session) receive(j *job) {
	// The generator takes values from error messages, and must find no secret there.
	if rejection := j.outcome.Rejection; rejection != nil {
		const longest = 4000
		known := s.secrets.with(j.outcome.Secrets...)
		for i, d := range rejection.Diagnostics {
			d.Summary, d.Detail = abridge(known.redact(d.Summary), longest), abridge(known.redact(d.Detail), longest)
			rejection.Diagnostics[i] = d
		}
	}
	if !j.trial.Unhurried {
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
		if !subject.halted && (limit == 0 || subject.issued < limit) && (chosen == nil || subject.spent < chosen.spent) && subject.catchUp() {
			chosen = subject
		}
	}
	return chosen
}

// catchUp teaches the generator exactly what it should know before its next
// trial, and reports whether all of that is in.
func (subject *subject) catchUp() bool {
	return subject.learn(subject.issued - lag(subject.issued))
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

func (subject *subject) issue() *job {
	trial := subject.generator.Next()
	if trial.Unhurried {
		// Nothing waits to learn from it.
		subject.finished[subject.issued] = played{}
	}
	subject.issued++
	return &job{subject: subject, number: subject.issued - 1, played: played{trial: trial}}
}

func searchProgress(ctx context.Context, subjects []*subject, spent, budget time.Duration) report.Progress {
	progress := report.Progress{Phase: "searching", Spent: spent, Limit: budget}
	if ctx.Err() != nil {
		progress = report.Progress{Phase: "interrupted: deleting what was made"}
	}
	for _, subject := range subjects {
		progress.Scenarios += subject.counts.Scenarios
		progress.Lifecycles += subject.counts.Lifecycles
		rules := map[contract.Rule]bool{}
		for _, suspect := range subject.suspects {
			rules[suspect.violation.Rule] = true
		}
		progress.Suspects += len(rules)
	}
	return progress
}
