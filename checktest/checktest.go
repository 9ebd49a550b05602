// Package checktest runs asplanned's checker from go test.
//
// [Run] searches a provider for plan and apply faults, with a subtest for each
// resource type. [Replay] plays saved findings again, as regression tests.
//
//	func TestProvider(t *testing.T) {
//		checktest.Run(t, checktest.Options{Provider: ".", Apply: true, Scenarios: 200})
//	}
//
// The provider runs as a process of its own, as you: this is not a sandbox.
package checktest

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/report"
)

// Options says what to check, and what may be done with it. Each field but Env is
// like the argument or the flag of that name of `asplanned check`. Relative paths
// start at the folder of the package under test. Only Provider is required.
type Options struct {
	// Provider is a folder with a Go main package, which is built, a binary, or a
	// name such as "hashicorp/time" that is installed on this machine.
	Provider string
	// Examples is a folder of .tf files to start from.
	Examples string
	// Settings is the settings file. The default is asplanned.hcl in Examples, in
	// the folder Provider or in the working folder, if there is one.
	Settings string
	// Resources holds patterns such as "example_*". The default is the types in
	// Examples or, without examples, all.
	Resources []string

	// Apply allows creates, updates and deletes. Without it, creates are only
	// validated and planned.
	Apply bool
	// Disposable gives the provider the test's environment and the examples'
	// provider block. With it, you confirm that whatever those reach may be damaged: a
	// create may overwrite an object that exists.
	Disposable bool
	// AllowReset lets the settings' reset command run in [Run], given Apply and Disposable.
	AllowReset bool
	// Env holds NAME=VALUE entries that the provider gets with or without
	// Disposable, such as the address of a test server. Whatever they reach may be
	// damaged too. Entries named TF_VAR_ set variables in examples and settings.
	Env []string

	// From is an older version, in any form of Provider, whose states must open.
	From string
	// TimeTravel adds steps in which the provider's clock jumps (Linux on amd64).
	TimeTravel bool

	// Seed selects the scenarios. Zero is a seed like any other, so a test repeats.
	Seed uint64
	// Budget is the time for the search of all types. The default is a minute.
	Budget time.Duration
	// Scenarios ends the search of each type after so many, unless it is zero. With
	// an ample Budget, it makes a run the same on a slow machine and a fast one.
	Scenarios int
	// ShrinkLimit is the time for shrinking, after the search. The default is 20 s.
	ShrinkLimit time.Duration
	// ConfirmLimit is the time for confirming findings on a real CLI, after that. The default is 5 minutes.
	ConfirmLimit time.Duration
	// Deadline bounds the whole run, clean-up aside, unless it is zero.
	Deadline time.Duration
	// CallTimeout is the time after which a call counts as a hang. The default is
	// 15 s, or 10 minutes with Disposable.
	CallTimeout time.Duration
	// Workers is the number of provider processes. The default is one for each core
	// up to 8. With Disposable it is 8, of which one works unless calls are slow.
	Workers int
	// Shard, such as "1/4", makes this one of several jobs that share the types.
	Shard string
	// Out receives the findings, the results and the journal. The default is "findings".
	Out string

	// Tolerated lists what Terraform tolerates from the legacy SDK, in place of counting it.
	Tolerated bool
	// MinLifecycles fails a type with fewer whole lifecycles.
	MinLifecycles int
	// MinCoverage, from 0 to 1, fails a type with a smaller share of its arguments exercised.
	MinCoverage float64
	// AllowRejection declares that an error from a plan or an apply is the fix of the findings
	// in [Replay]. Their subtests then also pass while the target is down.
	AllowRejection bool
	// FailIfRejected fails a subtest of [Replay] on any error, even one from validation.
	FailIfRejected bool
}

func (o Options) internal() (checker.Options, error) {
	converted := checker.Options{
		Target: checker.Target{
			Provider: o.Provider, Examples: o.Examples, Apply: o.Apply, Disposable: o.Disposable, Env: o.Env,
			From: o.From, TimeTravel: o.TimeTravel, CallTimeout: o.CallTimeout, AllowReset: o.AllowReset,
		},
		Settings: o.Settings, Resources: o.Resources, Seed: o.Seed, Budget: o.Budget, Scenarios: o.Scenarios,
		ShrinkLimit: o.ShrinkLimit, ConfirmLimit: o.ConfirmLimit, Workers: o.Workers, Out: o.Out,
		Tolerated: o.Tolerated, Deadline: o.Deadline, Minimums: report.Minimums{Lifecycles: o.MinLifecycles, Coverage: o.MinCoverage},
	}
	if o.Provider == "" {
		return converted, errors.New(`checktest needs Options.Provider, such as "." for the main package in the test's folder`)
	}
	err := converted.Shard.UnmarshalText([]byte(o.Shard))
	return converted, err
}

// contextWithCleanupTime returns a context that ends on Ctrl-C and ahead of go test's -timeout.
// Either would otherwise end the process before it has deleted what it made.
func contextWithCleanupTime(t *testing.T) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	deadline, limited := t.Deadline()
	if !limited {
		return ctx, stop
	}
	reserve := min(time.Until(deadline)/4, time.Minute)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(-reserve), errTimeout)
	return ctx, func() {
		cancel()
		stop()
	}
}

var errTimeout = errors.New("go test's -timeout is near: raise it, or lower the budget")

// failIfCutShort also passes an interrupt on, which contextWithCleanupTime has held back.
func failIfCutShort(ctx context.Context, t *testing.T, release context.CancelFunc) {
	t.Helper()
	cause := context.Cause(ctx)
	release()
	if cause == nil {
		return
	}
	t.Errorf("The check was cut short: %v", cause)
	if self, err := os.FindProcess(os.Getpid()); err == nil && !errors.Is(cause, errTimeout) {
		t.Cleanup(func() { _ = self.Signal(os.Interrupt) }) // where that is unsupported, the remaining tests run
	}
}
