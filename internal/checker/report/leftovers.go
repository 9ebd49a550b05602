package report

import (
	"slices"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/redact"
)

// AddLeftovers lists a journal's open entries by type and reason, with at most
// maxConfigs configurations for each. dir is the folder to sweep.
func (r *Report) AddLeftovers(entries []journal.Entry, secrets redact.Secrets, maxConfigs int, dir string) {
	type group struct {
		resource  string
		deletable bool
	}
	positions := map[group]int{}
	for _, entry := range entries {
		reason := "the create never answered, so there is nothing to delete it by"
		if entry.Deletable() {
			reason, r.Sweep = "the delete failed", "asplanned sweep "+printable.ShellWord(dir)
		}
		if entry.DeleteError != "" {
			reason += ": " + printable.Line(entry.DeleteError)
		}
		key := group{entry.Resource, entry.Deletable()}
		if _, listed := positions[key]; !listed {
			positions[key] = len(r.Leftovers)
			r.Leftovers = append(r.Leftovers, Leftover{Resource: entry.Resource, Reason: secrets.Redact(reason)})
		}
		leftover := &r.Leftovers[positions[key]]
		leftover.Count++
		if config := printable.Abridge(secrets.Redact(entry.Config), 300); len(leftover.Configs) < maxConfigs && !slices.Contains(leftover.Configs, config) {
			leftover.Configs = append(leftover.Configs, config)
		}
	}
}
