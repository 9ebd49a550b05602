// Package checker finds plan and apply faults in a provider. One run generates
// scenarios, plays them, shrinks those that fail, has a real CLI confirm them,
// and writes each finding to a folder.
package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/shard"
)

// The defaults.
const (
	DefaultBudget      = time.Minute
	DefaultShrinkLimit = 20 * time.Second
	DefaultOut         = "findings"
	// A provider without credentials has nothing to wait for. One with them may
	// wait for a cloud.
	DefaultCallTimeout           = 15 * time.Second
	DefaultDisposableCallTimeout = 10 * time.Minute
)

const mostWorkers = 256

// A Target is a provider, and what may be done with it.
type Target struct {
	// Provider is a binary, a Go package folder or a name.
	Provider string
	// Examples is a folder of configurations, or empty.
	Examples string
	// Apply allows creates, updates and deletes.
	Apply bool
	// Disposable gives the provider the environment and the examples' provider
	// block. It is the user's word that whatever those reach may be damaged.
	Disposable  bool
	CallTimeout time.Duration
	// From is an older version of the provider, in any form of Provider, whose
	// states the upgrade rule opens. It may be empty.
	From string
	// TimeTravel allows steps in which the provider's clock jumps.
	TimeTravel bool
	// Env holds NAME=VALUE entries that the provider gets in any case. Those named
	// TF_VAR_ also set variables.
	Env []string
}

// Options describes a run. Only Provider is required.
type Options struct {
	Target
	// Resources holds patterns for path.Match.
	Resources []string
	// Shard takes a part of those types, and Narrow, unless it is nil, a part of that.
	Shard  shard.Shard
	Narrow func(types []string) []string
	// Settings names the settings file, in place of the one that would be found.
	Settings   string
	NoSettings bool
	// Budget is the time for the search, and ShrinkLimit for shrinking afterwards.
	Budget, ShrinkLimit time.Duration
	// Scenarios ends the search of a resource after so many, unless it is zero.
	Scenarios int
	Seed      uint64
	// Workers is the number of provider processes.
	Workers int
	// Out receives the findings, the results and the journal.
	Out string
	// Progress is called often, from one goroutine at a time.
	Progress func(progress.State)
}

func (o Options) withDefaults() (Options, error) {
	for _, pattern := range o.Resources {
		if _, err := path.Match(pattern, ""); err != nil {
			return o, fmt.Errorf("--resource %q is no valid pattern: use * and ? as in a shell", pattern)
		}
	}
	switch {
	case o.Budget < 0 || o.ShrinkLimit < 0 || o.CallTimeout < 0 || o.Workers < 0 || o.Scenarios < 0:
		return o, errors.New("times and counts cannot be negative")
	case o.Workers > mostWorkers:
		return o, fmt.Errorf("each worker is a provider process, so --workers can be at most %d", mostWorkers)
	case slices.ContainsFunc(o.Env, func(entry string) bool { return strings.Index(entry, "=") < 1 }):
		return o, errors.New("each entry of Env must have the form NAME=VALUE")
	case o.Disposable && o.Examples == "" && len(o.Resources) == 0:
		return o, errors.New("--disposable needs an examples folder or --resource, so that it never tries every type that your credentials can create")
	}
	workers := min(runtime.GOMAXPROCS(0), 8)
	if o.Disposable {
		workers = 8 // all but one stay idle unless calls are slow, and then they mostly wait
	}
	o.Workers, o.Out = cmp.Or(o.Workers, workers), cmp.Or(o.Out, DefaultOut)
	o.Budget, o.ShrinkLimit = cmp.Or(o.Budget, DefaultBudget), cmp.Or(o.ShrinkLimit, DefaultShrinkLimit)
	if o.Progress == nil {
		o.Progress = func(progress.State) {}
	}
	return o, nil
}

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
	options.Progress(progress.State{Phase: "starting the provider"})
	s, err := open(ctx, options.Target, options.Workers)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.useSettings(file); err != nil {
		return nil, err
	}
	result := &report.Report{
		Version: report.Version, Provider: s.provider.String(), Seed: options.Seed, Shard: options.Shard, Applied: options.Apply, Settings: file.Name,
	}
	var types []string
	if types, options.Seed, err = s.chooseTypes(options); err != nil {
		return nil, err
	}
	if err := s.readProviderBlock(s.examples); err != nil {
		return nil, err
	}
	if err := s.connect(ctx, options.Out); err != nil {
		return nil, err
	}
	subjects, err := s.setUp(ctx, types, options)
	if err != nil {
		return s.abandon(ctx, options.Out, err)
	}

	if err = s.search(ctx, subjects, options); err == nil {
		result.Findings, err = s.conclude(ctx, subjects, options)
	}
	file.Accept(result.Findings)
	for _, subject := range subjects {
		result.Resources = append(result.Resources, subject.summary(result.Findings, options.Apply))
		result.Lifecycles += subject.counts.Lifecycles
	}
	for _, skip := range s.examples.Skipped {
		result.SkippedExamples = append(result.SkippedExamples, report.SkippedExample{Where: skip.Where, Reason: s.secrets.Text(skip.Reason)})
	}
	result.Interrupted = ctx.Err() != nil
	result.Acceptances = listAcceptances(result, file.Accepted, options.Target)
	if err = s.secrets.Error(errors.Join(err, s.finish(ctx, result, options.Out))); err != nil {
		result.Failure = err.Error()
	}
	return result, errors.Join(err, saveResults(result, options.Out))
}
