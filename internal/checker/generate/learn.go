package generate

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/redact"
	"terraform.local/asplanned/internal/schema"
)

// Feedback is what the provider made of a trial.
type Feedback struct {
	// Accepted counts the steps that went through.
	Accepted int
	// Complaints holds the errors with which the next step was rejected.
	Complaints []Complaint
	// WhileUnknown is set if they came while part of it was unknown.
	WhileUnknown bool
	// Faulty is set if the trial broke a rule, and Costly if it took the process with it.
	Faulty, Costly bool
	// VainImport is set if an import was tried, and could not be judged.
	VainImport bool
	// Names lists the arguments that the object's id is made of.
	Names []scenario.Path
}

// A Complaint is one error message, with the place that it points at if any.
type Complaint struct {
	Path scenario.Path
	Text string
}

// Learn adjusts later scenarios to the fate of a trial.
func (g *Generator) Learn(trial Trial, feedback Feedback) {
	if feedback.VainImport {
		g.vainImports++
	}
	if g.names == nil {
		g.names = feedback.Names
	}
	if trial.Upgrade {
		return // its fate is partly the old version's doing
	}
	for step := range feedback.Accepted {
		config := trial.Steps[step].Config.Known()
		for _, c := range trial.changes[step] {
			g.score(c, nil, tally{accepted: 1})
		}
		g.noteExercised(config)
		if !feedback.Faulty {
			g.keep(config)
		}
	}
	step := feedback.Accepted
	if step == len(trial.Steps) {
		return
	}
	config, changes := trial.Steps[step].Config, trial.changes[step]
	if feedback.Faulty {
		g.noteExercised(config)
	}
	if feedback.Costly {
		// One such finding is enough, and each costs a restart or a long wait.
		g.blame(changes, nil)
	}
	g.culprits = nil
	for _, complaint := range feedback.Complaints {
		g.study(config, changes, complaint, feedback.WhileUnknown)
	}
}

// keep adds a configuration to those that later ones start from. The first few
// stay for good, and the rest make way, so memory does not grow.
func (g *Generator) keep(config scenario.Value) {
	const permanent, most = 8, 48
	switch {
	case slices.ContainsFunc(g.working, config.Equal):
	case len(g.working) < most:
		g.working = append(g.working, config)
	default:
		g.working[permanent+g.random.IntN(most-permanent)] = config
	}
}

// score adds to the tally of an edit, and of the values that it brought in at or
// below a place. A rejection counts against the values if there are any, and
// only a little against the edit.
func (g *Generator) score(c change, below scenario.Path, add tally) {
	var used []*candidate
	c.value.Walk(func(inner scenario.Path, v scenario.Value) {
		path := slices.Concat(c.path, inner)
		if v.IsPrimitive() && strings.HasPrefix(path.Slot(g.resource.Object), below.Slot(g.resource.Object)) {
			if candidate := g.pool(path, v.Kind).find(v); candidate != nil {
				used = append(used, candidate)
			}
		}
	})
	for _, candidate := range used {
		for _, t := range []*tally{&candidate.tally, candidate.family} {
			t.accepted += add.accepted
			t.rejected += add.rejected / float64(len(used))
		}
	}
	if len(used) > 0 {
		add.rejected *= 0.15
	}
	known := g.edits[c.key]
	g.edits[c.key] = tally{known.accepted + add.accepted, known.rejected + add.rejected}
}

func (g *Generator) blame(suspects []change, below scenario.Path) {
	for _, c := range suspects {
		g.score(c, below, tally{rejected: 1 / float64(len(suspects))})
	}
}

var (
	identifier   = regexp.MustCompile(`[a-z][a-z0-9_]*`)
	conflictWord = words(`conflicts?|cannot be (specified|set|used|combined)|only one|exactly one|one \(and only one\)|mutually|not both`)
	missingWord  = words(`must (also )?be (specified|set|configured|provided)|required|requires|missing|at least one|one \(and only one\)|needs`)
)

// study works out which change an error is about, and what it asks for.
func (g *Generator) study(config scenario.Value, changes []change, complaint Complaint, whileUnknown bool) {
	named := identifier.FindAllString(complaint.Text, -1)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.operation == hide && !whileUnknown })
	suspects := narrow(changes, func(c change) bool {
		return len(complaint.Path) > 0 && (c.path.Within(complaint.Path) || complaint.Path.Within(c.path))
	})
	if len(suspects) == len(changes) {
		best := 0.5
		for _, c := range changes {
			best = max(best, mention(complaint.Text, lastName(c.path)))
		}
		suspects = narrow(changes, func(c change) bool { return mention(complaint.Text, lastName(c.path)) == best })
	}
	if g.relate(config, suspects, complaint, named) {
		return
	}
	var below scenario.Path
	if len(suspects) == 1 && complaint.Path.Within(suspects[0].path) {
		below = complaint.Path
	}
	g.blame(suspects, below)
	if len(g.working) == 0 && len(suspects) < len(changes) {
		g.attempt = config
		for _, c := range suspects {
			g.culprits = append(g.culprits, c.path[0].Key)
		}
	}

	// The message may say what the values at fault should look like.
	config.Walk(func(path scenario.Path, v scenario.Value) {
		pointedAt := len(complaint.Path) > 0 && path.Within(complaint.Path)
		suspected := len(complaint.Path) == 0 && (slices.Contains(named, lastName(path)) || len(suspects) == 1 && path.Within(suspects[0].path))
		if v.IsPrimitive() && !v.Secret && (pointedAt || suspected) {
			g.pool(path, v.Kind).study(told, complaint.Text, func(word string) bool {
				echo := word == v.Text || v.Kind == scenario.String && len(word) > 1 && strings.Contains(v.Text, word)
				return echo || word == redact.Placeholder || word == lastName(path) || g.resource.Field(word) != nil
			})
		}
	})
}

// relate reads an error that names several arguments as a rule between them. It
// reports whether that taught it something, in which case no edit is to blame.
func (g *Generator) relate(config scenario.Value, suspects []change, complaint Complaint, named []string) (learnt bool) {
	var parent scenario.Path
	switch {
	case len(complaint.Path) > 0:
		parent = complaint.Path.Parent()
		named = append(named, complaint.Path.Last().Key)
	case len(suspects) == 1:
		parent = suspects[0].path.Parent()
	}
	var present, absent []string
	for _, name := range g.settable(parent) {
		if v, _ := config.At(parent.Key(name)); slices.Contains(named, name) && (v.Kind != scenario.Null || v.Unknown) {
			present = append(present, name)
		} else if slices.Contains(named, name) {
			absent = append(absent, name)
		}
	}
	note := func(relation map[string][]string, from, to []string) {
		for _, a := range from {
			slot := parent.Key(a).Slot(g.resource.Object)
			for _, b := range to {
				if a != b && !slices.Contains(relation[slot], b) {
					relation[slot], learnt = append(relation[slot], b), true
				}
			}
		}
	}
	switch {
	case len(present) > 1 && conflictWord.MatchString(complaint.Text):
		note(g.conflicts, present, present)
	case len(present) > 0 && missingWord.MatchString(complaint.Text):
		note(g.companions, present, absent)
	}
	if len(parent) == 0 {
		for _, name := range absent {
			learnt = learnt || g.wanted[name] == 0 && len(present) == 0
			g.wanted[name]++
		}
	}
	return learnt
}

// mention rates how clearly a text refers to an argument: 2 by its name, or else
// the share of the name's words with which a word of the text begins.
func mention(text, name string) float64 {
	if slices.Contains(identifier.FindAllString(text, -1), name) {
		return 2
	}
	spoken, parts := identifier.FindAllString(strings.ToLower(text), -1), strings.Split(name, "_")
	found := 0
	for _, part := range parts {
		if slices.ContainsFunc(spoken, func(word string) bool { return strings.HasPrefix(word, part) }) {
			found++
		}
	}
	return float64(found) / float64(len(parts))
}

// narrow keeps the changes that match, unless none does.
func narrow(changes []change, match func(change) bool) []change {
	matching := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return !match(c) })
	if len(matching) == 0 {
		return changes
	}
	return matching
}

func lastName(path scenario.Path) string {
	for _, selector := range slices.Backward(path) {
		if !selector.Indexed {
			return selector.Key
		}
	}
	return ""
}

func (g *Generator) noteExercised(config scenario.Value) {
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind != scenario.Null && path.Shape(g.resource.Object).IsField() {
			g.exercised[path.Slot(g.resource.Object)] = true
		}
	})
}

// Unexercised lists the arguments that were set in no accepted configuration. A
// block stands for everything in it.
func (g *Generator) Unexercised() []string { return g.unexercised(g.resource.Object, "") }

func (g *Generator) unexercised(object *schema.Object, prefix string) []string {
	var slots []string
	for _, field := range object.Fields {
		switch slot := prefix + field.Name; {
		case !isArgument(field, prefix == ""), g.options.Fixed.covers(scenario.Path{}.Key(slot)):
		case !g.exercised[slot]:
			slots = append(slots, slot)
		case field.Nested != nil:
			slots = append(slots, g.unexercised(field.Nested, slot+".")...)
		}
	}
	return slots
}
