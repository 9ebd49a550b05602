// Package checker finds plan and apply faults in a provider. It only wires the stages
// below it: package target makes the provider ready, search plays scenarios on it,
// triage turns the failures into findings, and report holds the result.
package checker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/search"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/plugin/locate"
)

// Run checks a provider. When ctx ends, it deletes what it made and reports what
// it has found so far. Once anything has been played there is a report, even
// beside an error, since it may list objects that were left behind.
func Run(ctx context.Context, options Options) (*report.Report, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	file, err := options.LoadSettings()
	if err != nil {
		return nil, err
	}
	out, release, err := claimOut(options.Out, options.Shard)
	if err != nil {
		return nil, err
	}
	defer release()
	if out != options.Out {
		options.Progress(progress.State{Phase: "another run is using " + options.Out + ", so this one writes to " + out})
		options.Out = out
	}
	if options.Deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, options.Deadline, errDeadline)
		defer cancel()
	}
	return options.run(ctx, file)
}

var errDeadline = errors.New("--deadline has passed")

func pastDeadline(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errDeadline) }

func interrupted(ctx context.Context) bool { return ctx.Err() != nil && !pastDeadline(ctx) }

// within shortens a phase to a share of the time that Deadline leaves, so that the later
// phases get some too.
func (o Options) within(ctx context.Context, limit time.Duration, share float64) time.Duration {
	if end, ok := ctx.Deadline(); ok && o.Deadline > 0 {
		return min(limit, time.Duration(share*float64(max(0, time.Until(end)))).Round(time.Millisecond))
	}
	return limit
}

func (o Options) run(ctx context.Context, file *settings.File) (*report.Report, error) {
	announce := func(phase string) { o.Progress(progress.State{Phase: phase}) }
	announce("starting the provider")
	var seed uint64
	config := target.Config{Options: o.Target, Workers: o.Workers, Out: o.Out, Settings: file, Announce: announce}
	config.ChooseTypes = func(all []string, set *examples.Set) (types []string, err error) {
		types, seed, err = o.chooseTypes(all, set)
		return types, err
	}
	t, err := target.Open(ctx, config)
	if err != nil && pastDeadline(ctx) {
		return failedSetup(ctx, config, err), fmt.Errorf("%w before the provider and the prerequisites were ready: raise it", errDeadline)
	}
	if err != nil {
		return failedSetup(ctx, config, err), err
	}
	defer t.Close()

	result := newReport(t.Provider, o.Target)
	result.Seed, result.Shard, result.Settings = o.Seed, o.Shard, file.Name
	found, err := search.Run(ctx, t, search.Options{Seed: seed, Budget: o.within(ctx, o.Budget, 2.0/3), Scenarios: o.Scenarios, Progress: o.Progress})
	if pastDeadline(ctx) {
		// The search stops long before, so one call has taken a third of the time, and may be a hang.
		result.Failure = "--deadline passed while the search was waiting for the provider: raise it, or lower --call-timeout"
	}
	failures := found.Failures()
	var tolerated []finding.Finding
	if !o.Tolerated {
		failures, tolerated = triage.SetAsideTolerated(t, failures)
	}
	var triaged triage.Result
	if err == nil {
		triaged, err = triage.Run(ctx, t, failures, triage.Options{
			ShrinkLimit: o.within(ctx, o.ShrinkLimit, 0.5), ConfirmLimit: o.ConfirmLimit,
			Accepted: file.Accepted, Out: o.Out, Shard: o.Shard, Announce: announce,
		})
	}
	result.Findings, result.Minor = triaged.Findings, triaged.Minor
	result.Unconfirmed, result.Unrepeated = triaged.Unconfirmed, triaged.Unrepeated
	if _, cutShort := errors.AsType[*engine.ConnectError](err); cutShort && pastDeadline(ctx) {
		err = nil
	}
	found.AddTo(result)
	for i, resource := range result.Resources {
		result.Resources[i].Tolerated = triage.AttributesOf(tolerated, resource.Resource)
		if slices.Contains(triaged.HistoryUndecided, resource.Resource) && resource.RulesNotChecked != nil {
			const reason = "an update differs from a create, with no time left to rule out luck: raise --confirm-limit"
			resource.RulesNotChecked[contract.History] = reason
			if resource.Status == report.Passed {
				result.Resources[i].Status, result.Resources[i].Reason = report.Incomplete, reason
			}
		}
	}
	result.Interrupted, result.DeadlineReached = interrupted(ctx), pastDeadline(ctx)
	result.Acceptances = triage.ListAcceptances(result, slices.Concat(tolerated, result.Minor), file.Accepted, o.Target)
	result.Require(o.Minimums)
	if err = cleanUp(ctx, t, result, o.Out, err); err != nil {
		result.Failure = t.Secrets.Redact(err.Error())
	}
	return result, errors.Join(err, result.Save(o.Out))
}

// chooseTypes returns the types that this run checks, and the seed for them.
func (o Options) chooseTypes(all []string, set *examples.Set) ([]string, uint64, error) {
	types, err := search.ChooseTypes(all, o.Resources, set, o.Examples != "")
	if err != nil {
		return nil, 0, err
	}
	types, seed := o.Shard.Share(types, o.Seed)
	if o.Narrow != nil {
		types = o.Narrow(types)
	}
	return types, seed, nil
}

func newReport(provider locate.Provider, options Target) *report.Report {
	return &report.Report{Version: report.Version, Provider: provider.String(), Applied: options.Apply}
}

// cleanUp deletes what is left, and lists in the report what could not be deleted. It
// returns the run's error joined with its own, without secrets.
func cleanUp(ctx context.Context, t *target.Target, result *report.Report, out string, runErr error) error {
	leftovers, err := t.CleanUp(ctx)
	result.AddLeftovers(leftovers, t.Secrets, t.Policy.ListedLeftovers, out)
	result.AddUnverifiedCreates(t.Seen.Unverified, t.Secrets, t.Policy.ListedLeftovers)
	return t.Secrets.Error(errors.Join(runErr, err))
}

// failedSetup returns a report if target.Open has left objects behind, and otherwise nil.
func failedSetup(ctx context.Context, config target.Config, err error) *report.Report {
	failed, ok := errors.AsType[*target.SetupError](err)
	if !ok {
		return nil
	}
	result := newReport(failed.Provider, config.Options)
	result.Interrupted = interrupted(ctx)
	result.AddLeftovers(failed.Leftovers, redact.FromEnvironment(append(os.Environ(), config.Env...)), config.Policy().ListedLeftovers, config.Out)
	return result
}

// claimOut returns the folder for a run's findings and results, which is the run's own
// until it calls release. That is out or, while another run of the same shard is using
// out, the first free one of out/run-2, out/run-3 and so on.
func claimOut(out string, part shard.Shard) (dir string, release func(), err error) {
	dir = out
	for next := 2; ; next++ {
		_, missing := os.Stat(dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return "", nil, fmt.Errorf("the output folder cannot be made: %w", err)
		}
		lock := flock.New(filepath.Join(dir, fmt.Sprintf(".running-%d-of-%d", part.Index, part.Count)))
		locked, err := lock.TryLock()
		// A file system without locks is not a reason to refuse a run.
		unsupported := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK)
		if err != nil && !unsupported {
			return "", nil, fmt.Errorf("the output folder cannot be written: %w", err)
		}
		if unsupported || locked && stillNamed(lock) {
			return dir, func() {
				// Whatever stays is harmless: the lock ends with the process.
				_ = os.Remove(lock.Path())
				_ = lock.Close()
				if missing != nil {
					_ = os.Remove(dir) // succeeds only if it is empty
				}
			}, nil
		}
		_ = lock.Close()
		dir = filepath.Join(out, fmt.Sprintf("run-%d", next))
	}
}

// stillNamed is false if the run that held the lock has removed its file since it was opened.
func stillNamed(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}
