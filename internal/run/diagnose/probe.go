package diagnose

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

const (
	// probeLimit bounds how much later the CLI learns of an apply's result.
	probeLimit = 20 * time.Second
	// firstProbeWait is how long a type's first probe waits for other calls to end.
	firstProbeWait = 3 * time.Second
	// firstProbePause is how long first probes stop waiting, after one has timed out.
	firstProbePause = 30 * time.Second
	// settleTime is what a server gets to catch up, before its answer is called a fault.
	settleTime = time.Second
)

// A prober finds out, after an apply, whether the next plan will be empty. It makes
// the calls that `terraform plan` would make, none of which may write.
//
// A provider that crashed on those would take other resources' creates with it. So
// a type's first probe is made only while no other call is under way.
type prober struct {
	send    protocol.Handler
	ignored func() ignoredChanges
	// stopped ends when the CLI asks the provider to stop.
	stopped context.Context
	stop    context.CancelFunc

	// calls is held once by each call to the provider, and wholly by a first probe.
	calls *semaphore.Weighted
	// noWaitingUntil is in Unix nanoseconds.
	noWaitingUntil atomic.Int64
	types          sync.Map // resource type → *typeState
}

// typeState is what earlier probes of a resource type have shown.
type typeState struct {
	answered, failed atomic.Bool
	// faulty is set once a fault has outlasted settleTime.
	faulty atomic.Bool
}

const allCalls = math.MaxInt32

func newProber(options Options) *prober {
	p := &prober{send: options.Probe, calls: semaphore.NewWeighted(allCalls)}
	p.ignored = sync.OnceValue(func() ignoredChanges { return findIgnoredChanges(options.RootModule, options.DataDir) })
	p.stopped, p.stop = context.WithCancel(context.Background())
	return p
}

// outsideFirstProbes makes a call to the provider, while no first probe is under way.
func (p *prober) outsideFirstProbes(ctx context.Context, call func() error) error {
	if err := p.calls.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.calls.Release(1)
	return call()
}

// applied is a create or an update that has succeeded.
type applied struct {
	call     protocol.Call
	resource *schema.Resource
	decoded  contract.ApplyCall
	// configure is the request that configured the provider.
	configure protocol.Message
}

// nextPlanFault reports a change that the next plan will show. If it cannot find
// out, it reports nothing.
func (p *prober) nextPlanFault(ctx context.Context, a applied) (fault, bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.stopped, cancel)()
	loaded, _ := p.types.LoadOrStore(a.resource.Name, new(typeState))
	state := loaded.(*typeState)
	if p.stopped.Err() != nil || state.failed.Load() {
		return fault{}, false
	}
	release, ok := p.acquire(ctx, state)
	if !ok {
		return fault{}, false
	}
	defer release()

	limited, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	found, err := p.confirmedFault(limited, a, state)
	switch {
	case err == nil:
		state.answered.Store(true)
	case !errors.Is(err, errNoResult):
		state.failed.Store(true) // a crash or a hang is not provoked again
	}
	if err != nil || found == nil {
		return fault{}, false
	}
	return *found, true
}

// acquire takes the semaphore for a probe. A type's first probe takes all of it.
func (p *prober) acquire(ctx context.Context, state *typeState) (release func(), ok bool) {
	weight := int64(allCalls)
	if state.answered.Load() {
		weight = 1
	}
	release = func() { p.calls.Release(weight) }
	switch {
	case weight == 1:
		return release, p.calls.Acquire(ctx, weight) == nil
	case time.Now().UnixNano() < p.noWaitingUntil.Load():
		ok = p.calls.TryAcquire(weight)
	default:
		waiting, cancel := context.WithTimeout(ctx, firstProbeWait)
		defer cancel()
		if ok = p.calls.Acquire(waiting, weight) == nil; !ok {
			p.noWaitingUntil.Store(time.Now().Add(firstProbePause).UnixNano())
		}
	}
	if ok && state.failed.Load() { // in the probe that this one waited for
		release()
		return nil, false
	}
	return release, ok
}

// confirmedFault returns nil if the next plan is empty. A change does not count if
// ignore_changes may cover it, or if it is gone a moment later.
func (p *prober) confirmedFault(ctx context.Context, a applied, state *typeState) (*fault, error) {
	found, err := planNext(ctx, p.send, a, ignoredAttributes{})
	if found == nil {
		return nil, err
	}
	ignored := p.ignored()[a.resource.Name]
	if state.faulty.Load() && ignored.none() {
		return found, nil
	}
	if !state.faulty.Load() {
		select {
		case <-time.After(settleTime):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if found, err = planNext(ctx, p.send, a, ignored); found != nil {
		state.faulty.Store(true)
	}
	return found, err
}
