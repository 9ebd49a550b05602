package observe

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/launch"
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

// Faults returns the warnings of the run, and those about routes and mends that could not do their work.
func (r Result) Faults() []string {
	faults, use := slices.Clone(r.Warnings), r.useOfSettings()
	for _, u := range r.Units {
		faults = append(faults, u.Command.Warning)
		for _, entry := range u.entries() {
			faults = append(faults, entry.Notice)
		}
		// A block of a shared file may be for a provider that only other modules use.
		unmatched := func(origin, pattern string) bool {
			isFor := func(provider string) bool { return launch.HasPrefixOf(pattern, provider) }
			isForOwnProvider := !strings.HasPrefix(pattern, "*") && slices.ContainsFunc(u.Command.Providers, isFor)
			return use.isKnown && !use.matched[origin] && (!u.isShared(origin) || isForOwnProvider)
		}
		const namesNothing = "names no resource type of the locked providers"
		for _, block := range u.Command.Settings.Routes {
			if unmatched(block.Origin, block.Pattern) {
				faults = append(faults, fmt.Sprintf("%s: route %q %s", block.Origin, block.Pattern, namesNothing))
			}
		}
		for _, block := range u.Command.Settings.Mends {
			if unmatched(block.Origin, block.Type) {
				faults = append(faults, blockName(block)+" "+namesNothing)
			}
		}
	}
	return distinct(faults)
}

// Notices returns the Faults, and then which settings were loaded and what their mends did.
func (r Result) Notices() []string {
	notices, use := r.Faults(), r.useOfSettings()
	var acted, idle []mend.Mend
	for _, u := range r.Units {
		notices = append(notices, u.Command.Notices...)
		for _, m := range u.Command.Settings.Mends {
			if use.acted[m.Origin] > 0 {
				acted = append(acted, m)
			} else if !use.stoodAside[m.Origin] && u.showsIdle(m) {
				idle = append(idle, m)
			}
		}
	}
	switch names := blockNames(acted); {
	case len(names) > 1:
		notices = append(notices, fmt.Sprintf("%d mends acted: %s", len(names), firstFew(names)))
	case len(names) == 1 && use.acted[acted[0].Origin] > 1:
		notices = append(notices, fmt.Sprintf("%s acted %d times", names[0], use.acted[acted[0].Origin]))
	case len(names) == 1:
		notices = append(notices, names[0]+" acted once")
	}
	if len(idle) > 0 {
		const evidence = "nothing to do in this full plan, and so removable unless an apply needs it: "
		notices = append(notices, evidence+firstFew(blockNames(idle)))
	}
	return distinct(notices)
}

func blockName(m mend.Mend) string { return fmt.Sprintf("%s: mend %q %q", m.Origin, m.Type, m.Path) }

// blockNames names each block once, though it holds a mend for each of its arguments.
func blockNames(mends []mend.Mend) []string {
	var names []string
	for _, m := range mends {
		names = append(names, blockName(m))
	}
	return distinct(names)
}

func firstFew(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// A useOfSettings is what the shims of all units have recorded about blocks, by their file and line.
type useOfSettings struct {
	// isKnown is false if the blocks were not held against all schemas, or if records were lost.
	isKnown             bool
	matched, stoodAside map[string]bool
	acted               map[string]int
}

func (r Result) useOfSettings() useOfSettings {
	use := useOfSettings{matched: map[string]bool{}, stoodAside: map[string]bool{}, acted: map[string]int{}}
	isComplete := len(r.Problems()) == 0
	for _, u := range r.Units {
		isComplete = isComplete && u.Recording.IsComplete()
		for _, entry := range u.entries() {
			use.matched[entry.Matched], use.stoodAside[entry.StoodAside] = true, true
			use.acted[entry.Acted]++
			use.isKnown = use.isKnown || entry.Schema != ""
		}
	}
	use.isKnown = use.isKnown && isComplete
	return use
}

func (u Unit) isShared(origin string) bool {
	holdsIt := func(file string) bool { return strings.HasPrefix(origin, file+":") }
	return slices.ContainsFunc(u.Command.SharedSettings, holdsIt)
}

// showsIdle reports whether it is evidence that a mend has not acted in this unit. That takes a full
// plan that has refreshed an object of its type, and a kind of mend that acts without a pending change.
// It says nothing of the other modules that share a file.
func (u Unit) showsIdle(m mend.Mend) bool {
	in := u.Command.Invocation
	partial := []string{"target", "target-file", "exclude", "exclude-file", "destroy", "refresh-only"}
	isFullPlan := in.Subcommand == "plan" && !slices.ContainsFunc(partial, in.IsOn) && !u.Command.Failed()
	if !isFullPlan || !u.Recording.IsComplete() || u.isShared(m.Origin) {
		return false
	}
	actsInAnyPlan := []string{"equivalent", "server_adds", "skip"}
	for _, other := range u.Command.Settings.Mends {
		if other.Origin == m.Origin && !slices.Contains(actsInAnyPlan, other.Argument()) {
			return false
		}
	}
	meetsIt := func(entry record.Entry) bool { return entry.Refreshed != "" && m.Names(entry.Refreshed) }
	return slices.ContainsFunc(u.Recording.Entries(), meetsIt)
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
