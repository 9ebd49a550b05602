package checker

import (
	"fmt"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/scenario"
)

// On a real target the first engine plays scenarios as they are. The others join
// in for a type whose calls are slow, each under names of its own, once a scout
// has shown that other names are accepted and make other objects. The scenarios
// and the findings hold the plain names.

// slowPlay is the mean time from which on further processes pay.
const slowPlay = 3 * time.Second

// A naming is what is known of how to keep a type's objects apart.
type naming struct {
	// config is a configuration that has worked.
	config scenario.Value
	// choices holds the sets of arguments that may do. The first is being tried, or
	// has been proven.
	choices          [][]scenario.Path
	scouting, proven bool
}

// consider takes the names from the first object that has any: all of them
// together, since objects may also collide within a parent, and then each alone.
func (n *naming) consider(p played) {
	if n.config.Kind != scenario.Null || len(p.outcome.Names) == 0 {
		return
	}
	n.config, n.choices = p.trial.Steps[0].Config.Known(), [][]scenario.Path{p.outcome.Names}
	if len(p.outcome.Names) > 1 {
		n.choices = slices.AppendSeq(n.choices, slices.Chunk(p.outcome.Names, 1))
	}
}

// learn takes a scout's outcome. Its object must have gone by the new names.
func (n *naming) learn(outcome engine.Outcome) {
	n.scouting = false
	n.proven = !outcome.Stranded && slices.ContainsFunc(outcome.Names, func(name scenario.Path) bool { return slices.ContainsFunc(n.choices[0], name.Within) })
	if !n.proven {
		n.choices = n.choices[1:]
	}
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
func (s *session) sideJob(subjects []*subject, lane int, options Options) *job {
	var open []*subject
	for _, subject := range subjects {
		n := &subject.naming
		switch {
		case subject.halted || len(n.choices) == 0 || n.scouting || subject.spent < slowPlay*time.Duration(subject.counts.Scenarios):
		case n.proven:
			open = append(open, subject)
		case options.Scenarios == 0 || subject.issued < options.Scenarios:
			n.scouting = true
			return &job{subject: subject, lane: lane, scouting: true, renamed: n.rename(scenario.Applying(subject.name, n.config), lane, options.Seed)}
		}
	}
	subject := neediest(open, options.Scenarios)
	if subject == nil {
		return nil
	}
	j := subject.issue(lane)
	j.renamed = subject.naming.rename(j.renamed, lane, options.Seed)
	return j
}
