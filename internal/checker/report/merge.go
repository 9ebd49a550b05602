package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/shard"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

// A Run is one of the checks in a merged report.
type Run struct {
	Seed       uint64      `json:"seed"`
	Shard      shard.Shard `json:"shard,omitzero"`
	Lifecycles int         `json:"lifecycles"`
}

// Flags returns those that repeat the run's scenarios.
func (r Run) Flags() string {
	if r.Shard.Count > 0 {
		return fmt.Sprintf("--seed %d --shard %s", r.Seed, r.Shard)
	}
	return fmt.Sprintf("--seed %d", r.Seed)
}

// AllRuns returns Runs or, for a report that is not merged, its only run.
func (r *Report) AllRuns() []Run {
	if len(r.Runs) > 0 {
		return r.Runs
	}
	return []Run{{Seed: r.Seed, Shard: r.Shard, Lifecycles: r.Lifecycles}}
}

// Incomplete returns why a report without errors is still not a pass, or nil.
func (r *Report) Incomplete() error {
	unfinished := slices.IndexFunc(r.Resources, Resource.unfinished)
	switch {
	case r.Failure != "":
		return errors.New(string(r.Failure))
	case len(r.MissingShards) > 0:
		return errors.New(r.missingText())
	case r.Interrupted:
		return errors.New("interrupted")
	case !r.CheckedAnything():
		return errors.New("nothing was checked: no resource got past validation")
	case unfinished >= 0:
		first := r.Resources[unfinished]
		return fmt.Errorf("too little was checked to pass. %s: %s", printable.Line(first.Resource),
			printable.Line(first.Reason))
	case r.Applied && !slices.ContainsFunc(r.Resources, func(resource Resource) bool { return resource.Status == Passed || resource.Status == Failed }):
		return errors.New("no create succeeded, so only plans were checked: see whether the target is up, and give an example that works")
	default:
		return nil
	}
}

func (r Resource) unfinished() bool { return r.Status == Incomplete || r.unreached() }

func (r *Report) missingText() string {
	var names []string
	for _, part := range r.MissingShards {
		names = append(names, part.String())
	}
	return fmt.Sprintf("results are missing for --shard %s", printable.List(names))
}

// Merge makes one report of several on the same provider, and of at least one.
func Merge(reports []*Report) (*Report, error) {
	merged := &Report{Version: Version, Provider: reports[0].Provider, Seed: reports[0].Seed}
	resources := map[string]Resource{}
	for _, r := range reports {
		if r.Provider != merged.Provider {
			return nil, fmt.Errorf("the results are of different providers, %s and %s: make a report for each",
				printable.Line(merged.Provider), printable.Line(r.Provider))
		}
		merged.addRun(r)
		merged.addFindings(r.Findings)
		for _, resource := range r.Resources {
			if earlier, ok := resources[resource.Resource]; ok {
				resource = earlier.plus(resource)
			}
			resources[resource.Resource] = resource
		}
	}
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		merged.Resources = append(merged.Resources, resources[name])
	}
	slices.SortStableFunc(merged.Findings, finding.Compare)
	slices.SortStableFunc(merged.Runs, func(a, b Run) int { return cmp.Or(a.Shard.Count-b.Shard.Count, a.Shard.Index-b.Shard.Index) })
	merged.MissingShards = missingShards(merged.Runs)
	return merged, nil
}

func (r *Report) addRun(other *Report) {
	r.Runs = append(r.Runs, other.AllRuns()...)
	r.Lifecycles, r.Unconfirmed = r.Lifecycles+other.Lifecycles, r.Unconfirmed+other.Unconfirmed
	r.Unrepeated, r.Minor = r.Unrepeated+other.Unrepeated, append(r.Minor, other.Minor...)
	r.Applied, r.Interrupted = r.Applied || other.Applied, r.Interrupted || other.Interrupted
	r.DeadlineReached = r.DeadlineReached || other.DeadlineReached
	r.Settings, r.Failure = cmp.Or(r.Settings, other.Settings), cmp.Or(r.Failure, other.Failure)
	r.Leftovers, r.UnverifiedCreates = append(r.Leftovers, other.Leftovers...), append(r.UnverifiedCreates, other.UnverifiedCreates...)
	if !strings.Contains(r.Sweep+";", other.Sweep+";") {
		r.Sweep = strings.TrimPrefix(r.Sweep+"; "+other.Sweep, "; ")
	}
	for _, skipped := range other.SkippedExamples {
		if !slices.Contains(r.SkippedExamples, skipped) {
			r.SkippedExamples = append(r.SkippedExamples, skipped)
		}
	}
	for _, a := range other.Acceptances {
		if at := slices.IndexFunc(r.Acceptances, func(earlier Acceptance) bool { return earlier.Where == a.Where }); at >= 0 {
			r.Acceptances[at].Occurred = r.Acceptances[at].Occurred || a.Occurred
		} else {
			r.Acceptances = append(r.Acceptances, a)
		}
	}
}

// addFindings leaves out those that an earlier run has found too, unless their input is more
// plausible. Two findings of one run stay two, since that run had more to tell them apart by.
func (r *Report) addFindings(findings []finding.Finding) {
	unmatched := make([]int, len(r.Findings))
	for i := range unmatched {
		unmatched[i] = i
	}
	for _, f := range findings {
		if at := slices.IndexFunc(unmatched, func(earlier int) bool { return sameFinding(f, r.Findings[earlier]) }); at >= 0 {
			if r.Findings[unmatched[at]].UnusualInput && !f.UnusualInput {
				r.Findings[unmatched[at]] = f
			}
			unmatched = slices.Delete(unmatched, at, at+1)
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
}

func sameFinding(f, other finding.Finding) bool {
	if f.Resource != other.Resource || f.Rule != other.Rule || f.Severity != other.Severity || f.Accepted != other.Accepted {
		return false
	}
	if f.Path == "" && other.Path == "" {
		return f.Kind == other.Kind && f.Site == other.Site
	}
	return f.Attribute == other.Attribute ||
		slices.Contains(f.OtherPaths, other.Attribute) && slices.Contains(other.OtherPaths, f.Attribute)
}

// statusOrder orders the statuses so that each overrules those before it.
var statusOrder = []Status{NotChecked, PlannedOnly, Incomplete, Passed, Failed}

// plus adds up two searches of one type.
func (r Resource) plus(other Resource) Resource {
	rank := func(r Resource) int { return slices.Index(statusOrder, r.Status) }
	if rank(other) > rank(r) || r.Scenarios == 0 {
		r, other = other, r
	}
	if other.Shortfall != "" {
		r.Status, r.Shortfall = Failed, other.Shortfall
	}
	if other.Scenarios == 0 {
		return r
	}
	r.Scenarios, r.WithUnknowns = r.Scenarios+other.Scenarios, r.WithUnknowns+other.WithUnknowns
	r.Lifecycles, r.Rejected = r.Lifecycles+other.Lifecycles, r.Rejected+other.Rejected
	r.RejectedShare = math.Round(1000*float64(r.Rejected)/float64(max(1, r.Scenarios))) / 1000
	r.CommonRejection = cmp.Or(r.CommonRejection, other.CommonRejection)
	r.Tolerated = union(r.Tolerated, other.Tolerated)
	r.Exercised = union(r.Exercised, other.Exercised)
	r.NeverExercised = slices.DeleteFunc(union(r.NeverExercised, other.NeverExercised), func(name string) bool { return slices.Contains(r.Exercised, name) })
	r.RulesNotChecked = maps.Clone(r.RulesNotChecked)
	maps.DeleteFunc(r.RulesNotChecked, func(rule contract.Rule, _ redact.Text) bool {
		return rank(other) >= slices.Index(statusOrder, Passed) && other.RulesNotChecked[rule] == ""
	})
	return r
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// missingShards takes runs in the order of their shards.
func missingShards(runs []Run) (missing []shard.Shard) {
	present := map[shard.Shard]bool{}
	for _, run := range runs {
		present[run.Shard] = true
	}
	for _, run := range slices.CompactFunc(slices.Clone(runs), func(a, b Run) bool { return a.Shard.Count == b.Shard.Count }) {
		for i := range run.Shard.Count {
			if part := (shard.Shard{Index: i + 1, Count: run.Shard.Count}); !present[part] {
				missing = append(missing, part)
			}
		}
	}
	return missing
}
