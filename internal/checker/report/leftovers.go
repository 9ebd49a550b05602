package report

import (
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/text/printable"
)

// AddLeftovers lists a journal's open entries by type and reason, with at most
// maxConfigs configurations for each. dir is the folder to sweep.
func (r *Report) AddLeftovers(entries []journal.Entry, secrets redact.Secrets, maxConfigs int, dir string) {
	type group struct {
		resource         string
		deletable, stays bool
	}
	positions := map[group]int{}
	for _, entry := range entries {
		reason := "the create never answered, so there is nothing to delete it by"
		if entry.Deletable() {
			reason, r.Sweep = "the delete failed", "asplanned sweep "+printable.ShellWord(dir)
		}
		if entry.Stays {
			reason = "its destroy succeeded, but the provider still reads it as it was"
		}
		if entry.DeleteError != "" {
			reason += ": " + printable.Line(entry.DeleteError)
		}
		key := group{entry.Resource, entry.Deletable(), entry.Stays}
		if _, listed := positions[key]; !listed {
			positions[key] = len(r.Leftovers)
			r.Leftovers = append(r.Leftovers, Leftover{Resource: entry.Resource, Reason: secrets.Redact(reason)})
		}
		r.Leftovers[positions[key]].add(entry, secrets, maxConfigs)
	}
}

// add does not shorten the configuration, in which the name may come last.
func (l *Leftover) add(entry journal.Entry, secrets redact.Secrets, maxConfigs int) {
	l.Count++
	if len(l.Configs) >= maxConfigs {
		return
	}
	if config := secrets.Redact(entry.Config); !slices.Contains(l.Configs, config) {
		l.Configs = append(l.Configs, config)
	}
}

// AddUnverifiedCreates lists such creates by type, with at most maxConfigs configurations for each.
func (r *Report) AddUnverifiedCreates(entries []journal.Entry, secrets redact.Secrets, maxConfigs int) {
	for _, entry := range entries {
		at := slices.IndexFunc(r.UnverifiedCreates, func(l Leftover) bool { return l.Resource == entry.Resource })
		if at < 0 {
			at = len(r.UnverifiedCreates)
			const reason = "the create failed, and there was no way to look for its object"
			r.UnverifiedCreates = append(r.UnverifiedCreates, Leftover{Resource: entry.Resource, Reason: reason})
		}
		r.UnverifiedCreates[at].add(entry, secrets, maxConfigs)
	}
}

// unverifiedText counts those creates in one line, or returns nothing. Nearly all of them have made nothing.
func (r *Report) unverifiedText() string {
	count, types := 0, []string{}
	for _, l := range r.UnverifiedCreates {
		count, types = count+l.Count, append(types, l.Resource)
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("There was no way to see that %s of %s made nothing. --format text-full lists them.",
		printable.Plural(count, "failed create"), printable.Line(printable.List(union(types, nil))))
}
