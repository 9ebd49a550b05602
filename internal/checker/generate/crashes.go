package generate

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
)

// A crash, a hang, a stalled rejection or a failed delete costs a restart or a long wait, or
// leaves an object behind. Once is enough, so later scenarios avoid what provoked it.

// A feature is something that a configuration holds, regardless of positions and map keys.
type feature struct {
	schemaPath string
	kind       scenario.Kind
	text       string
	// empty is set for a collection or a block with nothing in it, and part for an element.
	empty, unknown, part bool
}

type features map[feature]bool

func (g *Generator) featuresOf(configs ...scenario.Value) features {
	found := features{}
	for _, config := range configs {
		config.Walk(func(path scenario.Path, v scenario.Value) {
			f := feature{schemaPath: path.SchemaPath(g.resource.Object), kind: v.Kind, part: !path.Shape(g.resource.Object).IsField(), unknown: v.Unknown}
			if v.Unknown {
				found[f] = true
			}
			// A value that is unknown at plan still reaches the provider at apply.
			f.unknown, f.text, f.empty = false, v.Text, len(v.Items)+len(v.Fields) == 0
			found[f] = true
		})
		// Leaving an argument out may be the cause too.
		for _, field := range g.resource.Fields {
			if config.Fields[field.Name].Kind == scenario.Null {
				found[feature{schemaPath: field.Name, empty: true}] = true
			}
		}
	}
	return found
}

// noteCrash suspects what no accepted configuration has. If an earlier crash shares some
// of that, only the shared part stays suspect.
func (g *Generator) noteCrash(config scenario.Value) {
	suspects, harmless := g.featuresOf(config), g.featuresOf(g.accepted...)
	maps.DeleteFunc(suspects, func(f feature, _ bool) bool { return harmless[f] })
	for i, earlier := range g.crashes {
		shared := maps.Clone(earlier)
		maps.DeleteFunc(shared, func(f feature, _ bool) bool { return !suspects[f] })
		if len(shared) > 0 && len(g.accepted) > 0 {
			g.crashes[i] = shared
			return
		}
	}
	if len(suspects) > 0 {
		g.crashes = append(g.crashes, suspects)
	}
}

func (g *Generator) provokesKnownCrash(s scenario.Scenario) bool {
	return len(g.crashes) > 0 && slices.ContainsFunc(s.Steps, func(step scenario.Step) bool {
		present := g.featuresOf(step.Config)
		return slices.ContainsFunc(g.crashes, func(suspects features) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(suspects)), func(f feature) bool { return !present[f] })
		})
	})
}
