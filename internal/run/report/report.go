// Package report puts into words what the shims of a run have recorded.
package report

import (
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/settings"
)

// A Run is a finished `asplanned run`.
type Run struct {
	Entries  []record.Entry
	Settings settings.File
	// Failed is set if the command ended in an error. Exit code 2 of
	// -detailed-exitcode is none.
	Failed bool
}
