package search

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// A typeSearch is all that the search knows of one resource type.
type typeSearch struct {
	*target.Type
	// resource is nil until the type's first turn.
	resource   *schema.Resource
	realTarget bool
	// filled holds the first value that the provider gave each optional argument by itself.
	filled map[string]cty.Value

	queue    queue
	naming   naming
	stats    stats
	coverage coverage
	failures []*triage.Failure
	// guessedImports holds the imports that failed with an ID whose format may be wrong.
	guessedImports []*triage.Failure
	// At maxFailedDeletes, no more objects are made.
	failedDeletes, maxFailedDeletes int
}

func newTypeSearch(typ *target.Type, policy target.Policy) *typeSearch {
	return &typeSearch{
		Type: typ, coverage: newCoverage(), maxFailedDeletes: policy.MaxFailedDeletes,
		realTarget: policy.RealTarget, filled: map[string]cty.Value{},
		queue: queue{lag: lagFor(policy.RealTarget, len(typ.Examples)), eager: policy.RealTarget, finished: map[int]*job{}},
	}
}

func (typ *typeSearch) halted() bool { return typ.failedDeletes >= typ.maxFailedDeletes }

// prepare decodes the schema and makes the generator, at the type's first turn.
func (typ *typeSearch) prepare(t *target.Target, seed uint64) (err error) {
	if typ.queue.generator != nil {
		return nil
	}
	if typ.resource, err = typ.Schema(); err != nil {
		return err
	}
	for _, field := range typ.resource.Fields {
		if field.Optional && !typ.isGiven(field.Name) && overridesProviderBlock(t.Catalog, field.Name) {
			typ.LeftToProvider[field.Name] = true
		}
	}
	options := generate.Options{
		Seed: seed, Hints: typ.Settings.Hints, Fixed: typ.Settings.Fixed,
		CreateOnly: !t.Options.Apply, ImportAndHistory: t.Options.Apply, TimeTravel: t.Options.TimeTravel, RealTarget: t.Policy.RealTarget,
	}
	if t.Policy.RealTarget {
		// Elsewhere the scenarios must not depend on when an outcome arrives.
		options.LeftToProvider = typ.LeftToProvider
	}
	for _, example := range typ.Examples {
		if !t.Policy.RealTarget {
			example.Config = generate.Confine(example.Config)
		}
		options.Examples = append(options.Examples, example.Config)
	}
	if t.Old != nil {
		var unusable error
		if options.Old, unusable = engine.OldSchema(t.Old.Catalog, typ.Name); unusable != nil {
			typ.coverage.reasons[contract.Upgrade] = unusable.Error()
		}
	}
	typ.queue.generator = generate.New(typ.resource, options)
	return nil
}

func (typ *typeSearch) newJob() *job {
	j := &job{typ: typ, isTrial: typ.naming.needsTrial()}
	if j.isTrial {
		j.toPlay = typ.naming.trial(typ.Name)
	} else {
		j.number, j.generated = typ.queue.next()
		j.toPlay = j.generated.Scenario
		j.toPlay.FreshNames = typ.naming.Fresh
	}
	j.apart = !typ.realTarget || typ.naming.Apart && j.toPlay.HasFreshNames()
	return j
}

// record counts an outcome, and keeps its failures.
func (typ *typeSearch) record(s scenario.Scenario, outcome trace.Outcome) {
	typ.stats.add(s, outcome)
	typ.coverage.add(outcome)
	if typ.realTarget {
		typ.naming.consider(s.Steps[0].Config.Known(), outcome, typ.Settings.Fixed)
	}
	typ.noteDerived(s, outcome.Applied)
	typ.keepFailures(s, outcome)
}

func (typ *typeSearch) keepFailures(s scenario.Scenario, outcome trace.Outcome) {
	for _, violation := range outcome.Violations {
		failure := triage.NewFailure(typ.Type, typ.resource, s, outcome, violation)
		if violation.GuessedImportID {
			typ.guessedImports = triage.Keep(typ.guessedImports, failure)
		} else {
			typ.failures = triage.Keep(typ.failures, failure)
		}
	}
}

// trustedFailures leaves out those of the import rule if the format of the ID is unknown.
func (typ *typeSearch) trustedFailures() []*triage.Failure {
	if typ.coverage.knowsImportID() {
		return slices.Concat(typ.failures, typ.guessedImports)
	}
	return slices.DeleteFunc(slices.Clone(typ.failures), func(f *triage.Failure) bool { return f.Rule() == contract.Import })
}

// isUnusuallyLong compares the time of the scenario that has just ended with the mean of the earlier ones.
func (typ *typeSearch) isUnusuallyLong(took time.Duration) bool {
	return typ.stats.scenarios > 0 && took > 3*time.Second && took > 10*(typ.queue.spent-took)/time.Duration(typ.stats.scenarios)
}
