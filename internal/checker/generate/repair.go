package generate

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
)

// How often a trial is played in all, and how often while its errors name no argument.
const (
	mostAttempts      = 4
	mostBlindAttempts = 2
)

var conditionWord = words(`only|unless|without|must (specify|have|set|provide)`)

// repair changes the argument that an error names: it removes one that conflicts, adds
// one that is missing, or gives another value to one that is wrong.
func (g *Generator) repair(t trial, diagnostic Diagnostic) (trial, bool) {
	t.rejected = append(slices.Clip(t.rejected), t.config)
	if len(t.rejected) >= mostAttempts {
		return t, false
	}
	if config, changes := g.meetConditions(t, diagnostic.Text); len(changes) > 0 {
		t.config, t.changes = config, changes
		return t, true
	}
	for _, e := range g.repairs(t, diagnostic) {
		for _, v := range g.repairValues(t, e) {
			config := t.config.With(e.path, v)
			if e.operation == remove {
				config = t.config.Without(e.path)
			}
			if slices.ContainsFunc(t.rejected, config.Equal) {
				continue
			}
			t.config, t.changes = config, []change{g.changeAt(e.path, e.operation, v)}
			return t, true
		}
	}
	return t, false
}

// meetConditions gives the arguments beside a trial's the values that an error spells out for them.
func (g *Generator) meetConditions(t trial, text string) (config scenario.Value, changes []change) {
	config = t.config
	if !conditionWord.MatchString(text) {
		return config, nil
	}
	for _, match := range condition.FindAllStringSubmatch(text, -1) {
		for _, path := range g.placesNear(t) {
			current, _ := config.At(path)
			v := scenario.Text(match[2])
			if kindOf(path.Shape(g.resource.Object).Type) == scenario.String && mentionsIn(match[1]).has(lastName(path)) && !current.Equal(v) {
				config, changes = config.With(path, v), append(changes, g.changeAt(path, set, v))
			}
		}
	}
	return config, changes
}

// repairs lists the edits that may answer an error, the likeliest first.
func (g *Generator) repairs(t trial, diagnostic Diagnostic) []edit {
	var conflicting, incomplete, missing, wrong, wrongNeighbours, blind []edit
	mentions := mentionsIn(diagnostic.Text)
	for _, path := range g.placesNear(t) {
		v, _ := t.config.At(path)
		inside := path.Within(t.path)
		named := mentions.has(lastName(path)) || len(diagnostic.Path) > 0 && path.Within(diagnostic.Path) && v.Kind != scenario.Null
		switch {
		case v.Kind == scenario.Null && named && inside:
			incomplete = append(incomplete, edit{path, set})
		case v.Kind == scenario.Null && named:
			missing = append(missing, edit{path, set})
		case v.Kind == scenario.Null && inside:
			blind = append(blind, edit{path, set})
		case v.Kind == scenario.Null || inside && t.furtherValue:
		case inside && v.IsPrimitive() && named:
			wrong = append(wrong, edit{path, alter})
		case inside && v.IsPrimitive():
			blind = slices.Insert(blind, 0, edit{path, alter})
		case !inside && g.removable(t.config, path) && conflictWord.MatchString(diagnostic.Text):
			conflicting = append(conflicting, edit{path, remove})
		case !inside && named && v.IsPrimitive():
			wrongNeighbours = append(wrongNeighbours, edit{path, alter})
		}
	}
	// A long name in an error is less likely to be there by chance.
	rank := func(e edit) int {
		if !mentions.has(lastName(e.path)) {
			return 0
		}
		return len(lastName(e.path))
	}
	for _, edits := range [][]edit{conflicting, incomplete, missing, wrong} {
		slices.SortStableFunc(edits, func(a, b edit) int { return rank(b) - rank(a) })
	}
	if len(t.rejected) >= mostBlindAttempts {
		blind = nil
	}
	if !missingWord.MatchString(diagnostic.Text) && !conditionWord.MatchString(diagnostic.Text) || enumeration.MatchString(diagnostic.Text) && len(wrong) > 0 {
		return slices.Concat(conflicting, wrong, incomplete, blind)
	}
	return slices.Concat(conflicting, incomplete, missing, wrongNeighbours, wrong, blind)
}

// placesNear lists the places in what a trial has changed and beside it, whether they are set or not.
func (g *Generator) placesNear(t trial) (places []scenario.Path) {
	argument := t.path
	for len(argument) > 1 && !argument.Shape(g.resource.Object).IsField() {
		argument = argument.Parent()
	}
	for _, key := range g.settable(argument.Parent()) {
		if sibling := argument.Parent().Key(key); key != argument.Last().Key && g.isEditable(t.config, sibling) {
			places = append(places, sibling)
		}
	}
	t.config.Walk(func(path scenario.Path, v scenario.Value) {
		if !path.Within(t.path) {
			return
		}
		places = append(places, path)
		for _, key := range g.settable(path) {
			if v.Kind == scenario.Mapping && v.Fields[key].Kind == scenario.Null {
				places = append(places, path.Key(key))
			}
		}
	})
	return places
}

// repairValues lists what an edit could put at its place, the likeliest first.
func (g *Generator) repairValues(t trial, e edit) (values []scenario.Value) {
	current, _ := t.config.At(e.path)
	switch {
	case e.operation == remove:
		return []scenario.Value{{}}
	case e.operation == set:
		return []scenario.Value{g.plausible(e.path, true)}
	case current.IsPrimitive():
		for _, c := range g.pool(e.path, current.Kind).byLikelihood() {
			// After one guess, only what the provider has asked for is worth another scenario.
			if !c.excluded && c.value.Text != "" && (c.prior >= priorFromError || len(t.rejected) < mostBlindAttempts) {
				values = append(values, c.value)
			}
		}
		return values
	}
	return nil
}

// mentions holds the words of a text, and each run of up to three, in lower case and
// without separators. An API may write node_port as nodePort or as "node port".
type mentions map[string]bool

var word = regexp.MustCompile(`\w+`)

func mentionsIn(text string) mentions {
	found := mentions{}
	all := word.FindAllString(strings.ReplaceAll(strings.ToLower(text), "_", ""), -1)
	for i := range all {
		for _, length := range []int{1, 2, 3} {
			found[strings.Join(all[i:min(i+length, len(all))], "")] = true
		}
	}
	return found
}

// has also accepts the plural, which an API often has for what Terraform writes as repeated blocks.
func (m mentions) has(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	return m[name] || m[name+"s"]
}
