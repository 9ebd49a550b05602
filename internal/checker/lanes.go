package checker

import (
	"fmt"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
)

// On a real target the first engine plays scenarios as they are. The others join
// in for a type whose calls are slow, each under names of its own. Until an object
// has gone by such names, a play that makes none says nothing of its trial, which is
// played again. The scenarios and the findings hold the plain names.

// slowPlay is the mean time from which on further processes pay.
const slowPlay = 3 * time.Second

// A naming is what is known of how to keep a type's objects apart.
type naming struct {
	// choices holds the sets of arguments that may do. The first is being tried, or
	// has been proven. It is nil until an object has had a name.
	choices [][]scenario.Path
	// trying counts the plays under way with the first choice, and doubted is set once
	// one of them has failed to prove it.
	trying          int
	doubted, proven bool
}

// consider takes the names from the first object that has any: all of them
// together, since objects may also collide within a parent, and then each alone.
func (n *naming) consider(names []scenario.Path) {
	if n.choices != nil || len(names) == 0 {
		return
	}
	if n.choices = [][]scenario.Path{names}; len(names) > 1 {
		n.choices = slices.AppendSeq(n.choices, slices.Chunk(names, 1))
	}
}

// ready reports whether a further play under other names may begin.
func (n *naming) ready() bool { return n.proven || len(n.choices) > 0 && !n.doubted }

// learn takes the outcome of a play under other names, and reports whether it
// counts. A choice is given up once all its plays have failed to prove it.
func (n *naming) learn(outcome trace.Outcome) bool {
	n.trying--
	n.proven = n.proven || slices.ContainsFunc(outcome.Names, func(name scenario.Path) bool { return slices.ContainsFunc(n.choices[0], name.Within) })
	if n.doubted = !n.proven; n.doubted && n.trying == 0 {
		n.choices, n.doubted = n.choices[1:], false
	}
	return n.proven
}

// rename adds letters and digits, which every kind of name allows, and enough of
// them not to hit upon somebody's object.
func (n *naming) rename(s scenario.Scenario, lane int, seed uint64) scenario.Scenario {
	return s.MapConfigs(func(_ int, config scenario.Value) scenario.Value {
		for _, path := range n.choices[0] {
			if v, _ := config.At(path); v.Kind == scenario.String {
				v.Text += fmt.Sprintf("x%03xn%d", seed%(1<<12), lane)
				config = config.With(path, v)
			}
		}
		return config
	})
}

// sideJob returns work for a further engine on a real target, or nil.
func sideJob(subjects []*subject, lane int, options Options) *job {
	subject := neediest(slices.DeleteFunc(slices.Clone(subjects), func(subject *subject) bool {
		return !subject.naming.ready() || subject.stranded > 0 || subject.spent < slowPlay*time.Duration(subject.counts.Scenarios)
	}), options.Scenarios)
	if subject == nil {
		return nil
	}
	j := subject.issue(lane)
	j.onTheSide, j.renamed = true, subject.naming.rename(j.renamed, lane, options.Seed)
	subject.naming.trying++
	return j
}
