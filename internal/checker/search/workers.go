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

// heldUpAfter is the time after which a phase of a scenario is taken to be waiting for something.
const heldUpAfter = time.Second

// workers plays jobs on the target's engines, one at a time on each.
//
// A scenario that restarts the provider mostly sleeps, so if it is apart, it goes to one
// extra engine and holds up no worker.
type workers struct {
	target *target.Target
	play   func(*engine.Engine, *job)
	// done receives each job that has ended. It must then be released.
	done chan *job
	// playing holds each worker's job, or nil. At most width of them have one.
	playing []*job
	width   int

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
		playing: make([]*job, len(t.Engines)), width: len(t.ParallelEngines()),
	}
	w.play = func(e *engine.Engine, j *job) {
		if began := time.Now(); began.Before(deadline) && ctx.Err() == nil {
			j.outcome, j.err = e.Play(ctx, engine.Request{
				Resource: j.typ.resource, Scenario: j.toPlay, ImportID: j.typ.Settings.ImportID, Deadline: deadline,
				OnPhase: func() { j.lastPhase.Store(new(time.Now())) },
			})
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

func (w *workers) jobs() []*job {
	return slices.DeleteFunc(slices.Clone(w.playing), func(j *job) bool { return j == nil })
}

// hasRoom reports whether another job may start. On a real target, a further worker joins only while all others are
// held up, as by a provider that waits or retries. It would not help one that is starting, or short of CPU.
func (w *workers) hasRoom(now time.Time) bool {
	jobs := w.jobs()
	isWorking := func(j *job) bool {
		began := j.lastPhase.Load()
		return began == nil || now.Sub(*began) < heldUpAfter
	}
	return len(jobs) < w.width || len(jobs) < len(w.playing) && !slices.ContainsFunc(jobs, isWorking)
}

func (w *workers) allApart() bool {
	return !slices.ContainsFunc(w.jobs(), func(j *job) bool { return !j.apart })
}

func (w *workers) start(j *job) {
	j.onSlowWorker = j.toPlay.RestartEachPhase && j.apart && w.slowJobs < slowQueueLength
	if j.onSlowWorker {
		w.slowJobs++
		w.slowQueue <- j
		return
	}
	j.worker = slices.Index(w.playing, nil)
	w.playing[j.worker] = j
	w.width = max(w.width, len(w.jobs()))
	go w.play(w.target.Engines[j.worker], j)
}

func (w *workers) release(j *job) {
	if j.onSlowWorker {
		w.slowJobs--
		return
	}
	w.playing[j.worker] = nil
	if j.took < heldUpAfter && j.outcome.Accepted > 0 {
		w.width = max(w.width-1, len(w.target.ParallelEngines()))
	}
}

func (w *workers) idle() bool { return w.slowJobs+len(w.jobs()) == 0 }

// stop needs all workers to be idle.
func (w *workers) stop() {
	close(w.slowQueue)
	w.slowWorker.Wait()
}
