// Package checker finds plan and apply faults in a provider. It only wires the stages
// below it: package target makes the provider ready, search plays scenarios on it,
// triage turns the failures into findings, and report holds the result.
package checker

import (
	"context"
	"errors"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/search"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/plugin/locate"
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
	announce := func(phase string) { options.Progress(progress.State{Phase: phase}) }
	announce("starting the provider")
	var seed uint64
	config := target.Config{Options: options.Target, Workers: options.Workers, Out: options.Out, Settings: file, Announce: announce}
	config.ChooseTypes = func(all []string, set *examples.Set) (types []string, err error) {
		types, seed, err = options.chooseTypes(all, set)
		return types, err
	}
	t, err := target.Open(ctx, config)
	if err != nil {
		return failedSetup(ctx, config, err), err
	}
	defer t.Close()

	result := newReport(t.Provider, options.Target)
	result.Seed, result.Shard, result.Settings = options.Seed, options.Shard, file.Name
	found, err := search.Run(ctx, t, search.Options{Seed: seed, Budget: options.Budget, Scenarios: options.Scenarios, Progress: options.Progress})
	if err == nil {
		result.Findings, err = triage.Run(ctx, t, found.Failures(), triage.Options{ShrinkLimit: options.ShrinkLimit, Out: options.Out, Announce: announce})
	}
	triage.Accept(result.Findings, file.Accepted)
	found.AddTo(result)
	result.Interrupted = ctx.Err() != nil
	result.Acceptances = triage.ListAcceptances(result, file.Accepted, options.Target)
	if err = cleanUp(ctx, t, result, options.Out, err); err != nil {
		result.Failure = err.Error()
	}
	return result, errors.Join(err, result.Save(options.Out))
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
	result.AddLeftovers(leftovers, t.Policy.ListedLeftovers, out)
	return t.Secrets.Error(errors.Join(runErr, err))
}

// failedSetup returns a report if target.Open has left objects behind, and otherwise nil.
func failedSetup(ctx context.Context, config target.Config, err error) *report.Report {
	failed, ok := errors.AsType[*target.SetupError](err)
	if !ok {
		return nil
	}
	result := newReport(failed.Provider, config.Options)
	result.Interrupted = ctx.Err() != nil
	result.AddLeftovers(failed.Leftovers, config.Policy().ListedLeftovers, config.Out)
	return result
}
