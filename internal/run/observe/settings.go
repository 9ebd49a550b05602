package observe

import (
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/run/record"
)

// Problems lists why routes or mends have not taken effect. With any, the run has failed.
func (r Result) Problems() []string {
	var problems []string
	for _, u := range r.Units {
		problems = append(problems, u.Command.Problem)
		for _, entry := range u.entries() {
			problems = append(problems, entry.Mistake)
		}
	}
	return distinct(problems)
}

// WasRefused reports whether a link did not start its CLI.
func (r Result) WasRefused() bool {
	return slices.ContainsFunc(r.Units, func(u Unit) bool { return u.Refusal != "" })
}

// Notices returns the warnings of the run, and what its routes and mends did.
func (r Result) Notices() []string {
	notices := slices.Clone(r.Warnings)
	matched, acted, stoodAside, hasSchema := map[string]bool{}, map[string]int{}, map[string]bool{}, false
	for _, u := range r.Units {
		notices = append(notices, u.Command.Warning)
		for _, entry := range u.entries() {
			notices = append(notices, entry.Notice)
			matched[entry.Matched], stoodAside[entry.StoodAside] = true, true
			acted[entry.Acted]++
			hasSchema = hasSchema || entry.Schema != ""
		}
	}
	// Without a schema nothing was wrapped, and so nothing is known about a block.
	if !hasSchema || len(r.Problems()) > 0 {
		return distinct(notices)
	}
	for _, u := range r.Units {
		for _, block := range u.Command.Settings.Routes {
			if !matched[block.Origin] {
				notices = append(notices, fmt.Sprintf("%s: route %q names no resource type of the locked providers", block.Origin, block.Pattern))
			}
		}
		for _, block := range u.Command.Settings.Mends {
			outcome := ""
			switch times := acted[block.Origin]; {
			case !matched[block.Origin]:
				outcome = "names no resource type of the locked providers"
			case times == 0 && stoodAside[block.Origin]:
				outcome = "did not act in this run, because it had to stand aside"
			case times == 0:
				continue
			case times == 1:
				outcome = "acted once"
			default:
				outcome = fmt.Sprintf("acted %d times", times)
			}
			notices = append(notices, fmt.Sprintf("%s: mend %q %q %s", block.Origin, block.Type, block.Path, outcome))
		}
	}
	return distinct(notices)
}

// entries lists what the shims have recorded of the unit's own command, and of its plan.
func (u Unit) entries() []record.Entry {
	if u.Plan == nil {
		return u.Recording.Entries()
	}
	return append(u.Recording.Entries(), u.Plan.Made.Entries()...)
}

// distinct keeps the first of equal texts, and drops empty ones.
func distinct(texts []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
