package search

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/checker/triage"
)

// On a real target, each scenario is played under fresh names, so that nothing which an earlier one has left can
// spoil it. Scenarios and findings always hold the plain names.
//
// A name may refer to an object that must exist, and a provider may wait minutes for a missing one. So a trial, which
// only creates a configuration that has worked, finds out which names can change. Until then scenarios keep theirs.

// A naming is what is known of how to give a type's objects different names.
type naming struct {
	// Names.Fresh is empty until a trial has succeeded.
	triage.Names
	// choices holds the sets of arguments that are still to be tried, and id is that of the first object.
	choices [][]scenario.Path
	id      string
	trying  bool
}

// consider takes the names from the first object that has any: all of them together, since objects may also
// collide within a parent, and then each alone. fixed holds the arguments that must not change.
func (n *naming) consider(created scenario.Value, outcome trace.Outcome, fixed map[string]scenario.Value) {
	if n.Config.Kind != scenario.Null || outcome.Accepted == 0 {
		return
	}
	names := outcome.Names
	if len(names) == 0 {
		names = likelyName(created)
	}
	isFixed := func(name scenario.Path) bool { return fixed[name[0].Key].Kind != scenario.Null }
	if len(names) == 0 || slices.ContainsFunc(names, isFixed) {
		return
	}
	n.Config, n.Apart, n.id, n.choices = created, len(outcome.Names) > 0, outcome.ID(), [][]scenario.Path{names}
	if len(names) > 1 {
		n.choices = slices.AppendSeq(n.choices, slices.Chunk(names, 1))
	}
}

// likelyName is for an id that shows no name. The server may still want one to be unique, or file the object under it.
func likelyName(config scenario.Value) []scenario.Path {
	names := config.Where(func(v scenario.Value) bool { return v.Kind == scenario.String && v.Text != "" && !v.Secret })
	for _, isName := range []func(scenario.Path) bool{
		func(place scenario.Path) bool { return place.String() == "name" },
		func(place scenario.Path) bool { return len(place) <= 3 && place.Last().Key == "path" },
	} {
		if at := slices.IndexFunc(names, isName); at >= 0 {
			return names[at : at+1]
		}
	}
	return nil
}

func (n *naming) needsTrial() bool { return len(n.choices) > 0 && !n.trying }

// mayOverlap reports whether the next job may be apart from all others.
func (n *naming) mayOverlap() bool { return n.Apart && (n.needsTrial() || len(n.Fresh) > 0) }

func (n *naming) trial(resource string) scenario.Scenario {
	s := scenario.Applying(resource, n.Config)
	s.FreshNames, n.trying = n.choices[0], true
	return s
}

func (n *naming) learn(trial trace.Outcome) {
	first := n.choices[0]
	n.choices, n.trying = n.choices[1:], false
	if trial.Accepted > 0 {
		n.Fresh, n.Apart, n.choices = first, n.Apart || trial.ID() != n.id, nil
	}
}
