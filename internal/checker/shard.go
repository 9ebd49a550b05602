package checker

import "fmt"

// chooseTypes returns the types that this run checks, and the seed for them.
func (s *session) chooseTypes(options Options) ([]string, uint64, error) {
	types, err := selectTypes(s.catalog.Resources(), options.Resources, s.examples.Types(), s.Examples != "")
	if err != nil {
		for _, skip := range s.examples.Skipped {
			err = fmt.Errorf("%w\n%s was not used: %s", err, skip.Where, skip.Reason)
		}
		return nil, 0, err
	}
	types, seed := options.Shard.Share(types, options.Seed)
	if options.Narrow != nil {
		types = options.Narrow(types)
	}
	return types, seed, nil
}
