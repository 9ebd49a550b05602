package checker

import (
	"fmt"

	"terraform.local/asplanned/internal/checker/report"
)

// share returns what falls to one of several jobs. The types are dealt out in
// turn. If there are more jobs than types, the deal starts again with another
// seed, so that no job is idle and none repeats another.
func share(shard report.Shard, types []string, seed uint64) ([]string, uint64) {
	if shard.Count == 0 {
		return types, seed
	}
	first := shard.Index - 1
	if shard.Count > len(types) {
		// The step is far from 1, so that the next run's seed repeats none of these.
		return []string{types[first%len(types)]}, seed + uint64(first/len(types))<<32
	}
	var dealt []string
	for i := first; i < len(types); i += shard.Count {
		dealt = append(dealt, types[i])
	}
	return dealt, seed
}

// chooseTypes returns the types that this run checks, and the seed for them.
func (s *session) chooseTypes(options Options) ([]string, uint64, error) {
	types, err := selectTypes(s.catalog.Resources(), options.Resources, s.examples.Types(), s.Examples != "")
	if err != nil {
		for _, skip := range s.examples.Skipped {
			err = fmt.Errorf("%w\n%s was not used: %s", err, skip.Where, skip.Reason)
		}
		return nil, 0, err
	}
	types, seed := share(options.Shard, types, options.Seed)
	if options.Narrow != nil {
		types = options.Narrow(types)
	}
	return types, seed, nil
}
