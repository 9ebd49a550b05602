package checker

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"terraform.local/asplanned/internal/checker/progress"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/checker/target"
)

// The defaults.
const (
	DefaultBudget       = time.Minute
	DefaultShrinkLimit  = 20 * time.Second
	DefaultConfirmLimit = 5 * time.Minute
	DefaultOut          = "findings"
)

const maxWorkers = 256

// A Target is a provider, and what may be done with it.
type Target = target.Options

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
	// Budget is the time for the search, ShrinkLimit for shrinking afterwards, and ConfirmLimit for confirming.
	Budget, ShrinkLimit, ConfirmLimit time.Duration
	// Deadline bounds the whole run but for its clean-up, unless it is zero.
	Deadline time.Duration
	// Tolerated makes findings of what Terraform tolerates from the legacy SDK, which is otherwise only counted.
	Tolerated bool
	// Minimums fails the types on which too little was tried.
	Minimums report.Minimums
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
			return o, fmt.Errorf("--resource %q is not a valid pattern: use * and ? as in a shell", pattern)
		}
	}
	switch {
	case o.Budget < 0 || o.ShrinkLimit < 0 || o.ConfirmLimit < 0 || o.CallTimeout < 0 || o.Deadline < 0,
		o.Workers < 0 || o.Scenarios < 0 || o.Minimums.Lifecycles < 0:
		return o, errors.New("times and counts cannot be negative")
	case math.IsNaN(o.Minimums.Coverage) || o.Minimums.Coverage < 0 || o.Minimums.Coverage > 1:
		return o, errors.New("--min-coverage must be a share from 0 to 1, such as 0.9 or 90%")
	case o.Minimums.Lifecycles > 0 && !o.Apply:
		return o, errors.New("--min-lifecycles needs --apply, since a lifecycle creates and destroys an object")
	case o.Workers > maxWorkers:
		return o, fmt.Errorf("each worker is a provider process, so --workers can be at most %d", maxWorkers)
	case slices.ContainsFunc(o.Env, func(entry string) bool { return strings.Index(entry, "=") < 1 }):
		return o, errors.New("each entry of Env must have the form NAME=VALUE")
	case o.Disposable && o.Examples == "" && len(o.Resources) == 0:
		return o, errors.New("--disposable needs an examples folder or --resource, so that it never tries every type that your credentials can create")
	}
	o.Workers, o.Out = cmp.Or(o.Workers, o.Policy().Workers), cmp.Or(o.Out, DefaultOut)
	o.Budget, o.ShrinkLimit = cmp.Or(o.Budget, DefaultBudget), cmp.Or(o.ShrinkLimit, DefaultShrinkLimit)
	o.ConfirmLimit = cmp.Or(o.ConfirmLimit, DefaultConfirmLimit)
	if o.Progress == nil {
		o.Progress = func(progress.State) {}
	}
	return o, nil
}

// LoadSettings reads the settings that the options name or, unless they say to
// use none, those beside the examples, in the provider's folder or in the working
// folder.
func (o Options) LoadSettings() (*settings.File, error) {
	name := cmp.Or(o.Settings, settings.Find(o.Examples, o.Provider, "."))
	if name == "" || o.NoSettings {
		return &settings.File{}, nil
	}
	return settings.Load(name, o.LookupEnv)
}
