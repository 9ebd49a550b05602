// Package progress says how far a run has come.
package progress

import "time"

// A State is how far a run has come.
type State struct {
	// Phase is a few words, such as "searching".
	Phase string
	// Spent and Limit are the phase's time. Limit is zero if it has none.
	Spent, Limit          time.Duration
	Scenarios, Lifecycles int
	// Failures counts the pairs of resource and rule that have failed.
	Failures int
}
