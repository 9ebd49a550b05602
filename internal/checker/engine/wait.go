package engine

import (
	"regexp"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
)

var waitName = regexp.MustCompile(`sleep|delay|wait|pause|duration`)

// configuredWait is how long a resource with these values may sleep without
// hanging: the sum of the durations and the numbers of seconds that are named
// like a wait. A timeouts block only gives a limit, and is not a wait.
func configuredWait(value cty.Value) time.Duration {
	const longest = 24 * time.Hour
	var total time.Duration
	for path, part := range cty.DeepValues(value) {
		if part.IsNull() || !part.IsKnown() || !part.Type().IsPrimitiveType() {
			continue
		}
		var wait time.Duration
		switch at := scenario.PathFromCty(path); {
		case at[0].Key == "timeouts" || !waitName.MatchString(at.String()):
		case part.Type() == cty.String:
			wait, _ = time.ParseDuration(part.AsString()) // zero for any other string
		case part.Type() == cty.Number:
			seconds, _ := part.AsBigFloat().Float64()
			wait = time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
		}
		total += min(max(wait, 0), longest)
	}
	return total
}
