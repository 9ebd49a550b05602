package triage

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
)

// withOwnPrerequisites returns a reproduction that works after this run's prerequisites
// are gone: it creates its own, and refers to what they compute.
func withOwnPrerequisites(r repro.Repro, typ *target.Type) repro.Repro {
	var links links
	for _, p := range typ.Prerequisites {
		saved := &repro.Prerequisite{
			Prerequisite: scenario.Prerequisite{Resource: p.Type, Name: p.Name, Config: links.insert(p.Config, p.References)},
			Schema:       p.Schema.Object,
		}
		r.Prerequisites, links = append(r.Prerequisites, saved), append(links, linksTo(saved, p)...)
		// An id is often a part of a longer name, such as an ARN.
		slices.SortStableFunc(links, func(a, b link) int { return len(b.value.Text) - len(a.value.Text) })
	}
	r.Scenario = r.Scenario.MapConfigs(func(_ int, config scenario.Value) scenario.Value { return links.insert(config, typ.References) })
	return r
}

// A link is a value that a prerequisite has computed.
type link struct {
	to    *repro.Prerequisite
	path  scenario.Path
	value scenario.Value
}

type links []link

func linksTo(saved *repro.Prerequisite, made *target.Prerequisite) (found links) {
	scenario.FromCty(made.State).Walk(func(path scenario.Path, v scenario.Value) {
		if _, configured := made.Config.At(path); configured || v.Text == "" || v.Kind == scenario.Bool {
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

// occursIn reports whether v holds the linked value. A short one, such as the id 1,
// counts only in an argument that refers to it, since it may occur by chance.
func (l link) occursIn(v scenario.Value, at scenario.Path, mentions []examples.Reference) bool {
	const distinctive = 8
	holds := v.Text == l.value.Text || v.Kind == scenario.String && !v.Secret && strings.Contains(v.Text, l.value.Text)
	return holds && slices.ContainsFunc(mentions, func(m examples.Reference) bool {
		return m.Address == l.to.Address() && (m.Attribute == "" || m.Attribute == l.path[0].Key) &&
			(len(l.value.Text) >= distinctive || m.Argument == at[0].Key)
	})
}
