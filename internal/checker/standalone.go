package checker

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
)

// standalone returns a reproduction that works after this run's prerequisites
// are gone: it creates its own, and refers to what they compute.
func (s *session) standalone(r repro.Repro) repro.Repro {
	mentions := s.references(r.Resource.Name)
	var links links
	for _, p := range s.settings.Needed(mentions) {
		made, ok := s.prerequisites[p]
		if !ok {
			continue
		}
		saved := &repro.Prerequisite{
			Prerequisite: scenario.Prerequisite{Resource: p.Type, Name: p.Name, Config: links.insert(made.config, p.References)},
			Schema:       made.resource.Object,
		}
		r.Prerequisites, links = append(r.Prerequisites, saved), append(links, linksTo(saved, made)...)
		// An id is often a part of a longer name, such as an ARN.
		slices.SortStableFunc(links, func(a, b link) int { return len(b.value.Text) - len(a.value.Text) })
	}
	r.Scenario = r.Scenario.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return links.insert(config, mentions) })
	return r
}

// A link is a value that a prerequisite has computed.
type link struct {
	to    *repro.Prerequisite
	path  scenario.Path
	value scenario.Value
}

type links []link

func linksTo(saved *repro.Prerequisite, made prerequisite) (found links) {
	scenario.FromCty(made.state).Walk(func(path scenario.Path, v scenario.Value) {
		if _, configured := made.config.At(path); configured || v.Text == "" || v.Kind == scenario.Bool {
			return
		}
		for i := range path {
			if path[:i].Shape(saved.Schema).Type.IsSetType() {
				return // no expression can name an element of a set
			}
		}
		found = append(found, link{saved, path, v})
	})
	return found
}

// insert puts placeholders where a configuration holds a value that it mentions.
func (all links) insert(config scenario.Value, mentions []examples.Reference) scenario.Value {
	return config.Transform(func(at scenario.Path, v scenario.Value) scenario.Value {
		if v.Text == "" {
			return v
		}
		var replacements []string
		for _, l := range all {
			if !l.occursIn(v, at, mentions) {
				continue
			}
			place := l.path.String()
			if !slices.Contains(l.to.ComputedPaths, place) {
				l.to.ComputedPaths = append(l.to.ComputedPaths, place)
			}
			if v.Text == l.value.Text {
				return scenario.Value{Kind: scenario.String, Text: l.to.Placeholder(place), Unknown: v.Unknown}
			}
			replacements = append(replacements, l.value.Text, l.to.Placeholder(place))
		}
		v.Text = strings.NewReplacer(replacements...).Replace(v.Text)
		return v
	})
}

// occursIn takes a short value, such as the id 1, for a coincidence anywhere but
// in an argument that mentions it.
func (l link) occursIn(v scenario.Value, at scenario.Path, mentions []examples.Reference) bool {
	const distinctive = 8
	holds := v.Text == l.value.Text || v.Kind == scenario.String && !v.Secret && strings.Contains(v.Text, l.value.Text)
	return holds && slices.ContainsFunc(mentions, func(m examples.Reference) bool {
		return m.Address == l.to.Address() && (m.Attribute == "" || m.Attribute == l.path[0].Key) &&
			(len(l.value.Text) >= distinctive || m.Argument == at[0].Key)
	})
}
