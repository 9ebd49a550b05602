package report

import (
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
)

// HasMistake reports whether a provider's schema has shown a mistake in the settings.
func (r Run) HasMistake() bool {
	return r.count(func(e record.Entry) bool { return e.Mistake != "" }) > 0
}

// Closing returns the lines with which the run ends, for standard error.
func (r Run) Closing() []string {
	var lines []string
	add := func(format string, args ...any) {
		if line := prefix + fmt.Sprintf(format, args...); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, entry := range r.Entries {
		if text := entry.Mistake + entry.Notice; text != "" {
			add("%s", text)
		}
	}
	for _, d := range r.diagnoses() {
		// The CLI has printed the others, with their addresses.
		if d.Rule == contract.Crash || d.Tolerated && r.Failed {
			_, detail := Warning(d)
			add("%s\n\n%s\n", headline(d), detail)
		}
	}
	// Without a schema nothing was wrapped, and so nothing is known about a block.
	if r.HasMistake() || r.count(func(e record.Entry) bool { return e.Schema != "" }) == 0 {
		return lines
	}
	for _, block := range r.Settings.Routes {
		if !r.matched(block.Where) {
			add("%s: route %q names no resource type of the locked providers", block.Where, block.Pattern)
		}
	}
	for _, block := range r.Settings.Mends {
		add("%s: mend %q %q %s", block.Where, block.Type, block.Path, r.mendOutcome(block.Where))
	}
	return lines
}

func (r Run) mendOutcome(where string) string {
	switch acted := r.count(func(e record.Entry) bool { return e.Acted == where }); {
	case !r.matched(where):
		return "names no resource type of the locked providers"
	case acted == 0 && r.count(func(e record.Entry) bool { return e.StoodAside == where }) > 0:
		return "did not act in this run, because it had to stand aside"
	case acted == 0:
		return "was not needed in this run; it may go once a provider upgrade has fixed the fault"
	case acted == 1:
		return "acted once"
	default:
		return fmt.Sprintf("acted %d times", acted)
	}
}

func (r Run) matched(where string) bool {
	return r.count(func(e record.Entry) bool { return e.Matched == where }) > 0
}

func (r Run) count(match func(record.Entry) bool) (n int) {
	for _, entry := range r.Entries {
		if match(entry) {
			n++
		}
	}
	return n
}
