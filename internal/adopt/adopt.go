// Package adopt rewrites a configuration to use our provider, and back.
//
// It edits bytes rather than printing a syntax tree, so whatever it does not add
// stays as it was. Each addition carries a comment that holds all that Undo
// needs, so there is no backup to keep or to fall out of date.
package adopt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Result is a rewrite that has been worked out and not yet written.
type Result struct {
	Changes []Change
	// Moved lists what changes provider: resources, and calls of functions.
	Moved []Finding
	// Left lists what stays as it is, and why.
	Left []Finding
	// Warnings lists what changes, but needs a look.
	Warnings []Finding
	// Diverged lists what an earlier run adopted and may no longer reach the same
	// place as the official provider.
	Diverged []Finding
	// Breaks lists what works now, and will not after the change.
	Breaks []Finding
	// Untaint holds the command for each moved instance that a local state marks as tainted.
	Untaint []string
	// StateRead says that Untaint is complete, because the state is local and could be read.
	StateRead bool
	// StillUsed says that something uses our provider even after the undo.
	StillUsed bool
}

// A Finding is something at a place in the configuration.
type Finding struct {
	File    string
	Line    int
	Subject string // such as "time_rotating.key" or "module.vpc"
	Reason  string
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Subject, f.Reason)
}

// UpToDate reports that Adopt has nothing to change, and that no copy has come apart.
func (r Result) UpToDate() bool { return len(r.Changes) == 0 && len(r.Diverged) == 0 }

// Moves reports whether a resource of the type changes provider.
func (r Result) Moves(resourceType string) bool {
	return slices.ContainsFunc(r.Moved, func(f Finding) bool { return strings.HasPrefix(f.Subject, resourceType+".") })
}

// Adopt works out how the configuration in dir moves to our provider. Unless
// only is empty, it takes just the resources that match one of its patterns.
func Adopt(dir string, only []string) (Result, error) { return rewrite(dir, only, adoptTree) }

// Undo works out how to take back what Adopt did.
func Undo(dir string, only []string) (Result, error) { return rewrite(dir, only, undoTree) }

func rewrite(dir string, only []string, edit func(*tree, selection, *Result)) (Result, error) {
	for _, pattern := range only {
		if _, err := path.Match(pattern, ""); err != nil {
			return Result{}, fmt.Errorf("%q is not a valid pattern: write one such as 'time_*' or 'module.keys.*'", pattern)
		}
	}
	t, err := loadTree(dir)
	if err != nil {
		return Result{}, err
	}
	var result Result
	edit(t, selection(only), &result)
	for _, f := range t.files {
		if len(f.edits) == 0 {
			continue
		}
		change, err := f.change()
		if err != nil {
			return Result{}, err
		}
		result.Changes = append(result.Changes, change)
		if !t.contains(f) {
			result.Warnings = append(result.Warnings, Finding{File: f.Path, Line: 1, Subject: "outside " + dir,
				Reason: "if other configurations use this file, run the same command in each of them"})
		}
	}
	byPlace := func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) }
	slices.SortStableFunc(result.Left, byPlace)
	slices.SortFunc(result.Breaks, func(a, b Finding) int { return cmp.Or(byPlace(a, b), cmp.Compare(a.Subject, b.Subject)) })
	return result, nil
}

// A selection is the patterns of --only.
type selection []string

// takes matches a resource or function by its kind alone, by its address within
// its module, or by any of its full addresses.
func (s selection) takes(m *module, kind, address string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(pattern string) bool {
		matches := func(name string) bool {
			matched, _ := path.Match(pattern, name) // rewrite has checked the pattern
			return matched
		}
		return matches(kind) || matches(address) || strings.Contains(pattern, "module.") &&
			slices.ContainsFunc(m.prefixes(), func(prefix string) bool { return matches(prefix + address) })
	})
}
