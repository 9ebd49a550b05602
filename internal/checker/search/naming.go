package search

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
)

// On a real target, each scenario is played under fresh names, so that nothing which an
// earlier one has left can spoil it. That also lets further workers join in while the
// others wait for a slow call.
//
// Until one renamed create succeeds, a failure may be due to the renaming, so such a
// scenario is played again. Scenarios and findings always hold the plain names.

// A naming is what is known of how to give a type's objects different names.
type naming struct {
	// choices holds the sets of arguments to try renaming. The first is being tried, or
	// has worked. It is nil until an object with a name has been created.
	choices [][]scenario.Path
	// created is the configuration of that object.
	created scenario.Value
	// trying counts the renamed scenarios that are being played.
	trying int
	// failed is set once a create with the first choice has failed, and works once one has succeeded.
	failed, works bool
}

// namesOf returns the arguments that name the object which a scenario has created. Where
// the server makes up the id, `name` must often be unique all the same.
func namesOf(s scenario.Scenario, outcome trace.Outcome) []scenario.Path {
	name := s.Steps[0].Config.Fields["name"]
	if len(outcome.Names) == 0 && outcome.Accepted > 0 && name.Kind == scenario.String && name.Text != "" && !name.Secret {
		return []scenario.Path{scenario.Path{}.Key("name")}
	}
	return outcome.Names
}

// consider takes the names from the first object that has any: all of them
// together, since objects may also collide within a parent, and then each alone.
func (n *naming) consider(created scenario.Value, names []scenario.Path) {
	if n.choices != nil || len(names) == 0 {
		return
	}
	n.created, n.choices = created, [][]scenario.Path{names}
	if len(names) > 1 {
		n.choices = slices.AppendSeq(n.choices, slices.Chunk(names, 1))
	}
}

// ready reports whether a further play under other names may begin.
func (n *naming) ready() bool { return n.works || len(n.choices) > 0 && !n.failed }

// learn takes the names of what a renamed scenario has created, and reports whether the
// scenario counts. A choice is given up once all scenarios that used it have failed.
func (n *naming) learn(names []scenario.Path) bool {
	n.trying--
	n.works = n.works || slices.ContainsFunc(names, func(name scenario.Path) bool { return slices.ContainsFunc(n.choices[0], name.Within) })
	n.failed = !n.works
	if n.failed && n.trying == 0 {
		n.choices, n.failed = n.choices[1:], false
	}
	return n.works
}

// freshNames returns the arguments that are known to take a suffix.
func (n *naming) freshNames() []scenario.Path {
	if !n.works {
		return nil
	}
	return n.choices[0]
}

func (n *naming) rename(j *job) {
	j.renamed, j.toPlay.FreshNames = true, n.choices[0]
	n.trying++
}

// renameIfTelling renames a job of the first worker. While the names are in doubt it does so only for a
// scenario whose create is known to succeed, since nothing else can then be the cause of a failure.
func (n *naming) renameIfTelling(j *job) {
	if n.works || n.ready() && !j.toPlay.Upgrade && j.toPlay.Steps[0].Config.Equal(n.created) {
		n.rename(j)
	}
}

// renamedJob returns work for a further worker on a real target, or nil.
func (s *search) renamedJob(worker int) *job {
	typ := leastSearched(slices.DeleteFunc(slices.Clone(s.types), func(typ *typeSearch) bool {
		return !typ.naming.ready() || typ.failedDeletes > 0
	}), s.options.Scenarios)
	if typ == nil {
		return nil
	}
	j := typ.newJob(worker)
	typ.naming.rename(j)
	return j
}
