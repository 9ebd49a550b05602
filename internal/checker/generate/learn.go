package generate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
)

// Feedback is how the provider responded to a scenario.
type Feedback struct {
	// Accepted counts the steps that went through.
	Accepted int
	// Updating is set if the play got as far as its second step.
	Updating bool
	// Diagnostics holds the errors with which the next step was rejected.
	Diagnostics []Diagnostic
	// WhileUnknown is set if they came while part of it was unknown.
	WhileUnknown bool
	// BrokeRule is set for an error finding, and EndedProcess for a crash or a hang.
	BrokeRule, EndedProcess bool
	// Stalled is set if the rejection came only after a long time, as when a provider retries in vain.
	Stalled bool
	// LeftBehind is set if the object could not be deleted.
	LeftBehind bool
	// Replaced is set if a step replaced the object, and Stale if an update changed a value that its plan kept.
	Replaced, Stale bool
	// ExtraCrash is the configuration, if any, whose fresh create for the history rule crashed the provider.
	ExtraCrash scenario.Value
	// ImportInconclusive is set if an import was tried, and could not be judged.
	ImportInconclusive bool
	// Names lists the arguments that the object's id is made of.
	Names []scenario.Path
}

// A Diagnostic is one error message, with the place that it points at if any.
type Diagnostic struct {
	Path scenario.Path
	Text string
}

// Learn adjusts later scenarios to the outcome of an earlier one.
func (g *Generator) Learn(generated Generated, feedback Feedback) {
	g.learn(generated, feedback)
	s := &g.survey
	if generated.bySurvey {
		s.open--
	}
	s.done = s.done || s.begun && s.open+len(s.next)+len(s.arguments)+len(s.values) == 0
}

func (g *Generator) learn(generated Generated, feedback Feedback) {
	if feedback.ImportInconclusive {
		g.inconclusiveImports++
	}
	if g.names == nil {
		g.names = feedback.Names
	}
	g.followUpWithLifecycle(generated, feedback)
	g.followUpWithSwitches(generated, feedback)
	// After an upgrade, a rejection may have come from the old version.
	if generated.Upgrade || generated.teachesNothing {
		return
	}
	if feedback.ExtraCrash.Kind != scenario.Null {
		g.noteCrash(feedback.ExtraCrash)
	}
	if generated.trial != nil {
		g.learnTrial(*generated.trial, feedback)
	}
	// The last configuration may protect its object from deletion, so nothing is built on it.
	protected := feedback.LeftBehind && feedback.Accepted > 0 && len(g.accepted) > 0
	if protected {
		g.noteCrash(generated.Steps[feedback.Accepted-1].Config.Known())
	}
	for step := range feedback.Accepted {
		config := generated.Steps[step].Config.Known()
		for _, c := range generated.changes[step] {
			g.score(c, nil, counts{accepted: 1})
		}
		g.noteExercised(config)
		// An example is built on even if an update of it broke a rule.
		isExample := step == 0 && feedback.Updating && slices.ContainsFunc(g.options.Examples, config.Equal)
		if (!feedback.BrokeRule || isExample) && !protected {
			g.keep(config)
			g.extendSurvey(config, generated.bySurvey)
		}
	}
	step := feedback.Accepted
	if step == len(generated.Steps) {
		return
	}
	config, changes := generated.Steps[step].Config, generated.changes[step]
	if feedback.BrokeRule {
		g.noteExercised(config)
	}
	if feedback.EndedProcess || feedback.Stalled {
		g.noteCrash(config)
		g.countRejection(changes, nil)
	}
	g.rejectedArguments = nil
	for _, diagnostic := range feedback.Diagnostics {
		g.learnFromError(config, changes, diagnostic, feedback.WhileUnknown)
	}
}

// keep adds a configuration to those that later ones start from. The first few
// stay, and later ones replace each other, so memory does not grow.
func (g *Generator) keep(config scenario.Value) {
	const permanent, most = 8, 48
	switch {
	case slices.ContainsFunc(g.accepted, config.Equal):
	case slices.ContainsFunc(config.Keys(), func(name string) bool { return g.options.LeftToProvider[name] }):
	case len(g.accepted) < most:
		g.accepted = append(g.accepted, config)
	default:
		g.accepted[permanent+g.random.IntN(most-permanent)] = config
	}
}

// score adds to the counts of an edit, and of the values that it brought in at or
// below a place. A rejection counts against the values if there are any, and
// only a little against the edit.
func (g *Generator) score(c change, below scenario.Path, add counts) {
	var used []*candidate
	c.value.Walk(func(inner scenario.Path, v scenario.Value) {
		path := slices.Concat(c.path, inner)
		if v.IsPrimitive() && strings.HasPrefix(path.SchemaPath(g.resource.Object), below.SchemaPath(g.resource.Object)) {
			if candidate := g.pool(path, v.Kind).find(v); candidate != nil {
				used = append(used, candidate)
			}
		}
	})
	for _, candidate := range used {
		for _, t := range []*counts{&candidate.counts, candidate.group} {
			t.accepted += add.accepted
			t.rejected += add.rejected / float64(len(used))
		}
	}
	if len(used) > 0 {
		add.rejected *= 0.15
	}
	known := g.edits[c.key]
	g.edits[c.key] = counts{known.accepted + add.accepted, known.rejected + add.rejected}
}

func (g *Generator) countRejection(candidates []change, below scenario.Path) {
	for _, c := range candidates {
		g.score(c, below, counts{rejected: 1 / float64(len(candidates))})
	}
}

var (
	identifier   = regexp.MustCompile(`[a-z][a-z0-9_]*`)
	conflictWord = words(`conflicts?|cannot be (specified|set|used|combined)|only one|exactly one|one \(and only one\)|` +
		`mutually|(not|specify|set|use) both|more than (1|one)`)
	missingWord = words(`must (also )?be (specified|set|configured|provided)|required|requires|missing|` +
		`is not (specified|set)|at least one|one \(and only one\)|needs`)
)

// learnFromError works out which change an error is about, and what it asks for.
func (g *Generator) learnFromError(config scenario.Value, changes []change, diagnostic Diagnostic, whileUnknown bool) {
	named := identifier.FindAllString(diagnostic.Text, -1)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.operation == setUnknown && !whileUnknown })
	candidates := narrow(changes, func(c change) bool {
		return len(diagnostic.Path) > 0 && (c.path.Within(diagnostic.Path) || diagnostic.Path.Within(c.path))
	})
	if len(candidates) == len(changes) {
		best := 0.5
		for _, c := range changes {
			best = max(best, mentionScore(diagnostic.Text, lastName(c.path)))
		}
		candidates = narrow(changes, func(c change) bool { return mentionScore(diagnostic.Text, lastName(c.path)) == best })
	}
	if g.learnRelation(config, candidates, diagnostic, named) {
		return
	}
	var below scenario.Path
	if len(candidates) == 1 && diagnostic.Path.Within(candidates[0].path) {
		below = diagnostic.Path
	}
	g.countRejection(candidates, below)
	if len(g.accepted) == 0 && len(candidates) < len(changes) {
		g.lastRejected = config
		for _, c := range candidates {
			g.rejectedArguments = append(g.rejectedArguments, c.path[0].Key)
		}
	}

	// The message may say what the values at fault should look like.
	config.Walk(func(path scenario.Path, v scenario.Value) {
		pointedAt := len(diagnostic.Path) > 0 && path.Within(diagnostic.Path)
		implicated := len(diagnostic.Path) == 0 &&
			(slices.Contains(named, lastName(path)) || len(candidates) == 1 && path.Within(candidates[0].path))
		if v.IsPrimitive() && !v.Secret && (pointedAt || implicated) {
			g.pool(path, v.Kind).addFromText(priorFromError, diagnostic.Text, func(word string) bool {
				echo := word == v.Text || v.Kind == scenario.String && len(word) > 1 && strings.Contains(v.Text, word)
				// A message often quotes the object's name, or another of its values.
				echo = echo || len(config.Where(func(other scenario.Value) bool { return other.Kind == scenario.String && other.Text == word })) > 0
				return echo || word == redact.Placeholder || word == lastName(path) || isArgumentNear(g.resource, path, word)
			})
			if pointedAt || len(candidates) == 1 && path.Within(candidates[0].path) && strings.Contains(diagnostic.Text, strconv.Quote(v.Text)) {
				g.pool(path, v.Kind).restrictTo(extractAllowed(diagnostic.Text))
			}
		}
	})
}

// learnRelation reads an error that names several arguments as a rule between them. It
// reports whether that rule is new, in which case the error counts against no edit.
func (g *Generator) learnRelation(config scenario.Value, candidates []change, diagnostic Diagnostic, named []string) (learned bool) {
	var parent scenario.Path
	switch {
	case len(diagnostic.Path) > 0:
		parent = diagnostic.Path.Parent()
		named = append(named, diagnostic.Path.Last().Key)
	case len(candidates) == 1:
		parent = candidates[0].path.Parent()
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
			schemaPath := parent.Key(a).SchemaPath(g.resource.Object)
			for _, b := range to {
				if a != b && !slices.Contains(relation[schemaPath], b) {
					relation[schemaPath], learned = append(relation[schemaPath], b), true
				}
			}
		}
	}
	switch {
	case len(present) > 1 && conflictWord.MatchString(diagnostic.Text):
		note(g.conflicts, present, present)
	case len(present) > 0 && missingWord.MatchString(diagnostic.Text):
		note(g.requiredWith, present, absent)
	}
	if len(parent) == 0 {
		for _, name := range absent {
			learned = learned || g.askedFor[name] == 0 && len(present) == 0
			g.askedFor[name]++
		}
	}
	return learned
}

// mentionScore rates how clearly a text refers to an argument: 2 by its name, or else
// the share of the name's words with which a word of the text begins.
func mentionScore(text, name string) float64 {
	if slices.Contains(identifier.FindAllString(text, -1), name) {
		return 2
	}
	textWords, parts := identifier.FindAllString(strings.ToLower(text), -1), strings.Split(name, "_")
	found := 0
	for _, part := range parts {
		if slices.ContainsFunc(textWords, func(word string) bool { return strings.HasPrefix(word, part) }) {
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
