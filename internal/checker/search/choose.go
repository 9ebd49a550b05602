package search

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/text/suggest"
)

// ChooseTypes returns the types that match the patterns. Without patterns it returns
// those in the examples, and without an examples folder all.
func ChooseTypes(all, patterns []string, set *examples.Set, hasExamples bool) ([]string, error) {
	types, err := matchTypes(all, patterns, set.Types(), hasExamples)
	if err != nil {
		for _, skip := range set.Skipped {
			err = fmt.Errorf("%w\n%s was not used: %s", err, skip.Where, skip.Reason)
		}
	}
	return types, err
}

func matchTypes(all, patterns, inExamples []string, hasExamples bool) ([]string, error) {
	if len(patterns) == 0 {
		chosen := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return hasExamples && !slices.Contains(inExamples, name) })
		if len(chosen) == 0 {
			return nil, fmt.Errorf("the examples hold no resource of this provider: add one, or name types with --resource")
		}
		return chosen, nil
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		matched := false
		for _, name := range all {
			if ok, _ := path.Match(pattern, name); ok { // the pattern has been validated
				chosen[name], matched = true, true
			}
		}
		if !matched {
			return nil, fmt.Errorf("no resource type matches %q.%s", pattern, suggest.DidYouMean(pattern, all))
		}
	}
	return slices.Sorted(maps.Keys(chosen)), nil
}
