// Package search plays generated scenarios on a target until its time is spent, and
// collects the failures. It decides which type gets the next scenario and which
// worker plays it.
package search

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

// Options says how long to search.
type Options struct {
	Seed   uint64
	Budget time.Duration
	// Scenarios ends the search of a type after so many, unless it is zero.
	Scenarios int
	// Progress is called often, from one goroutine at a time.
	Progress func(progress.State)
}

// A search is a run in progress. Only the goroutine of Run touches it.
type search struct {
	target  *target.Target
	options Options
	types   []*typeSearch
	// waiting holds the jobs that are not apart, and came up while another such was being played.
	waiting []*job
	// rejectedExamples lists the examples that the provider did not accept as they stand.
	rejectedExamples []examples.Skip
}

// A job is one scenario, on its way to a worker and back.
type job struct {
	typ *typeSearch
	// number is its position among the scenarios of its type.
	number    int
	generated generate.Generated
	// toPlay is the generated scenario with its fresh names or, if isTrial is set, a trial of those.
	toPlay  scenario.Scenario
	isTrial bool
	// apart is set if its objects are known to be its own. Of the other jobs, only one is played at a time.
	apart  bool
	worker int
	// lastPhase is when it last began a plan, an apply or a destroy. It is nil while its provider starts.
	lastPhase atomic.Pointer[time.Time]
	// onSlowWorker is set if it went to the extra engine in place of that worker.
	onSlowWorker bool

	outcome trace.Outcome
	took    time.Duration
	// stalled is set if its rejection took far longer than a scenario usually does.
	stalled bool
	err     error
}

// Run searches the target's types. There is a result even beside an error.
func Run(ctx context.Context, t *target.Target, options Options) (*Result, error) {
	s := &search{target: t, options: options}
	for _, typ := range t.Types {
		s.types = append(s.types, newTypeSearch(typ, t.Policy))
	}
	return &Result{s}, s.run(ctx)
}

func (s *search) run(parent context.Context) error {
	start := time.Now()
	deadline := start.Add(s.options.Budget)
	// A step that is under way at the deadline gets the time to prove a hang.
	ctx, cancel := context.WithDeadline(parent, deadline.Add(s.target.Policy.CallTimeout+time.Second))
	defer cancel()
	pool, err := startWorkers(ctx, s.target, deadline)
	if err != nil {
		return err
	}
	defer pool.stop()

	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for {
		if err == nil && ctx.Err() == nil && time.Now().Before(deadline) {
			err = s.assign(pool)
		}
		if pool.idle() {
			for _, j := range s.waiting {
				j.typ.queue.finish(j)
			}
			return err
		}
		select {
		case j := <-pool.done:
			pool.release(j)
			if !j.onSlowWorker {
				j.typ.queue.spent += j.took
			}
			err = cmp.Or(err, j.err)
			s.receive(j)
		case <-ticker.C:
			s.options.Progress(s.progress(parent, time.Since(start)))
		}
	}
}

// assign starts jobs while there is a worker for one.
func (s *search) assign(pool *workers) error {
	for pool.hasRoom(time.Now()) {
		j, err := s.nextJob(pool.allApart())
		if j == nil {
			return err
		}
		pool.start(j)
	}
	return nil
}

// nextJob returns nil if there is none just now. Unless alone is set, it must be apart.
func (s *search) nextJob(alone bool) (*job, error) {
	s.waiting = slices.DeleteFunc(s.waiting, func(j *job) bool { return j.typ.halted() })
	if alone && len(s.waiting) > 0 {
		j := s.waiting[0]
		s.waiting = s.waiting[1:]
		return j, nil
	}
	for {
		typ := leastSearched(s.types, s.options.Scenarios, alone)
		if typ == nil {
			return nil, nil
		}
		if err := typ.prepare(s.target, s.options.Seed); err != nil {
			return nil, err
		}
		j := typ.newJob()
		if j.apart || alone {
			return j, nil
		}
		s.waiting = append(s.waiting, j)
	}
}

// leastSearched returns the type that has had the least time, among those that can
// make a scenario now.
func leastSearched(types []*typeSearch, limit int, alone bool) *typeSearch {
	var chosen *typeSearch
	for _, typ := range types {
		fits := alone || typ.naming.mayOverlap() && typ.failedDeletes == 0
		if fits && !typ.halted() && (chosen == nil || typ.queue.spent < chosen.queue.spent) && typ.queue.ready(limit) {
			chosen = typ
		}
	}
	return chosen
}

func (s *search) receive(j *job) {
	typ := j.typ
	if j.outcome.LeftBehind {
		typ.failedDeletes++
	}
	if j.isTrial {
		typ.naming.learn(j.outcome)
		return
	}
	redactOutcome(j.outcome, s.target.Secrets)
	j.stalled = s.target.Policy.RealTarget && j.outcome.Rejection != nil && typ.isUnusuallyLong(j.took)
	typ.queue.finish(j)
	if len(j.outcome.Events) == 0 {
		return // the deadline came first
	}
	typ.record(j.generated.Scenario, j.outcome)
	if crashed := j.outcome.ExtraCrash; crashed != nil {
		typ.keepFailures(crashed.Scenario, crashed.Outcome)
	}
	if r := j.outcome.Rejection; r != nil && j.number < len(typ.Examples) && j.outcome.Accepted == 0 {
		reason := "the provider rejects it: " + rejectionText(r)
		s.rejectedExamples = append(s.rejectedExamples, examples.Skip{Where: typ.Examples[j.number].Where, Reason: reason})
	}
}

// redactOutcome removes secrets from the texts that the search keeps. The generator
// also takes values from error messages, and must find no secret there.
func redactOutcome(outcome trace.Outcome, secrets redact.Secrets) {
	for rule, skip := range outcome.Skipped {
		skip.Reason = secrets.Text(skip.Reason)
		outcome.Skipped[rule] = skip
	}
	if outcome.Rejection == nil {
		return
	}
	const longest = 4000
	secrets = secrets.With(outcome.Secrets...)
	for i, d := range outcome.Rejection.Diagnostics {
		d.Summary, d.Detail = printable.Abridge(secrets.Text(d.Summary), longest), printable.Abridge(secrets.Text(d.Detail), longest)
		outcome.Rejection.Diagnostics[i] = d
	}
}

func (s *search) progress(ctx context.Context, spent time.Duration) progress.State {
	state := progress.State{Phase: "searching", Spent: spent, Limit: s.options.Budget}
	if ctx.Err() != nil {
		state = progress.State{Phase: "interrupted: deleting what was made"}
	}
	for _, typ := range s.types {
		state.Scenarios += typ.stats.scenarios
		state.Lifecycles += typ.stats.lifecycles
		rules := map[contract.Rule]bool{}
		for _, failure := range typ.failures {
			if !failure.Tolerated() {
				rules[failure.Rule()] = true
			}
		}
		state.Failures += len(rules)
	}
	return state
}
