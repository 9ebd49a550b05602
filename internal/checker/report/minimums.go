package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

// Minimums is the least that a run must have tried on each type. Zero asks for nothing.
type Minimums struct {
	Lifecycles int
	// Coverage is the share of the arguments that were exercised, from 0 to 1.
	Coverage float64
}

// Require fails each type that falls below the minimums.
func (r *Report) Require(least Minimums) {
	for i, resource := range r.Resources {
		var reasons []string
		if resource.Lifecycles < least.Lifecycles {
			reasons = append(reasons, fmt.Sprintf("%s, and the minimum is %d", printable.Plural(resource.Lifecycles, "lifecycle"), least.Lifecycles))
		}
		if share := resource.coverage(); share < least.Coverage {
			reasons = append(reasons, fmt.Sprintf("%.0f%% of its arguments exercised, and the minimum is %.4g%%", math.Floor(100*share), 100*least.Coverage))
		}
		if len(reasons) > 0 {
			r.Resources[i].Status, r.Resources[i].Shortfall = Failed, strings.Join(reasons, "; ")
		}
	}
}

func (r Resource) coverage() float64 {
	arguments := len(r.Exercised) + len(r.NeverExercised)
	switch {
	case r.Status == NotChecked:
		return 0
	case arguments == 0:
		return 1
	default:
		return float64(len(r.Exercised)) / float64(arguments)
	}
}

// shortfalls counts the types that fell below a minimum.
func (r *Report) shortfalls() int {
	return len(slices.DeleteFunc(slices.Clone(r.Resources), func(resource Resource) bool { return resource.Shortfall == "" }))
}

// Fails reports whether there is an error that is not accepted, or a type below a minimum.
func (r *Report) Fails() bool { return r.Count(contract.Error) > 0 || r.shortfalls() > 0 }
