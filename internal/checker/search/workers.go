package search

import (
	"context"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/target"
)

// slowQueueLength bounds the scenarios that wait for the slow worker.
const slowQueueLength = 64

// heldUpAfter is the time after which a scenario is taken to be waiting for something.
const heldUpAfter = time.Second

// workers plays jobs on the target's engines, one at a time on each.
//
// A scenario that restarts the provider mostly sleeps, so it goes to one extra engine
// and holds up no worker. That is not done on a real target, where its object could
// collide with another.
type workers struct {
	target *target.Target
	play   func(*engine.Engine, *job)
	// done receives each job that has ended. It must then be released.
	done chan *job
	busy []bool
	// started holds when each worker began its last job.
	started []time.Time

	slowQueue  chan *job
	slowJobs   int
	slowWorker sync.WaitGroup
}

func startWorkers(ctx context.Context, t *target.Target, deadline time.Time) (*workers, error) {
	extra, err := t.NewEngine()
	if err != nil {
		return nil, err
	}
	w := &workers{
		target: t, done: make(chan *job), slowQueue: make(chan *job, slowQueueLength),
		busy: make([]bool, len(t.Engines)), started: make([]time.Time, len(t.Engines)),
	}
	w.play = func(e *engine.Engine, j *job) {
		if began := time.Now(); began.Before(deadline) && ctx.Err() == nil {
			j.outcome, j.err = e.Play(ctx, engine.Request{Resource: j.typ.resource, Scenario: j.toPlay, ImportID: j.typ.Settings.ImportID, Deadline: deadline})
			j.took = time.Since(began)
		}
		w.done <- j
	}
	w.slowWorker.Go(func() {
		defer extra.Close()
		for j := range w.slowQueue {
			w.play(extra, j)
		}
	})
	return w, nil
}

// mayStart reports whether a worker may take a job. On a real target, a further worker
// joins only while all others are held up, as by a provider that waits or retries.
func (w *workers) mayStart(worker int, now time.Time) bool {
	if w.busy[worker] {
		return false
	}
	if worker == 0 || !w.target.Policy.RealTarget {
		return true
	}
	for other, busy := range w.busy {
		if busy && now.Sub(w.started[other]) < heldUpAfter {
			return false
		}
	}
	return true
}

func (w *workers) start(j *job) {
	j.onSlowWorker = j.toPlay.RestartEachPhase && !w.target.Policy.RealTarget && w.slowJobs < slowQueueLength
	if j.onSlowWorker {
		w.slowJobs++
		w.slowQueue <- j
		return
	}
	w.busy[j.worker], w.started[j.worker] = true, time.Now()
	go w.play(w.target.Engines[j.worker], j)
}

func (w *workers) release(j *job) {
	if j.onSlowWorker {
		w.slowJobs--
	} else {
		w.busy[j.worker] = false
	}
}

func (w *workers) idle() bool { return w.slowJobs == 0 && !slices.Contains(w.busy, true) }

// stop needs all workers to be idle.
func (w *workers) stop() {
	close(w.slowQueue)
	w.slowWorker.Wait()
}
