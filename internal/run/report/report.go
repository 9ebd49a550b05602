// Package report puts into words what the shims of a run have recorded.
package report

import (
	"fmt"
	"maps"
	"slices"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/settings"
)

// A Run is a finished `asplanned run`.
type Run struct {
	Entries  []record.Entry
	Settings settings.File
	// Failed is set if the command ended in an error. Exit code 2 under
	// -detailed-exitcode is not an error.
	Failed bool
}

// diagnoses returns each distinct diagnosis once, in an order that does not depend on timing.
func (r Run) diagnoses() []record.Diagnosis {
	distinct := map[string]record.Diagnosis{}
	for _, entry := range r.Entries {
		if d := entry.Diagnosis; d != nil {
			distinct[fmt.Sprint(d.Provider, d.Resource, d.Rule, d.Cause, d.Changes, d.Mends)] = *d
		}
	}
	var sorted []record.Diagnosis
	for _, key := range slices.Sorted(maps.Keys(distinct)) {
		sorted = append(sorted, distinct[key])
	}
	return sorted
}
