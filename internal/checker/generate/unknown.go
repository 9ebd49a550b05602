package generate

import (
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// makeUnknown makes parts of a configuration unknown at plan: what has just changed,
// every argument, or a few places of any depth. An argument that is not set may
// be unknown too, and turn out null.
func (g *Generator) makeUnknown(config scenario.Value, changes []change) (scenario.Value, []change) {
	var places []scenario.Path
	switch roll := g.random.Float64(); {
	case roll < 0.45:
		for _, c := range changes {
			path := c.path
			if len(path) > 1 && g.chance(0.3) {
				path = path[:1+g.random.IntN(len(path)-1)]
			}
			places = append(places, path)
		}
	case roll < 0.55:
		for _, key := range config.Keys() {
			places = append(places, scenario.Path{}.Key(key))
		}
	}
	places = slices.DeleteFunc(places, func(path scenario.Path) bool { return !g.canBeUnknown(config, path) })
	if len(places) == 0 {
		places = g.pickUnknowns(config)
	}
	return g.makeUnknownAt(config, changes, places...)
}

func (g *Generator) makeUnknownAt(config scenario.Value, changes []change, places ...scenario.Path) (scenario.Value, []change) {
	changes = slices.Clone(changes)
	for _, path := range places {
		if !slices.ContainsFunc(config.Unknowns(), func(other scenario.Path) bool { return path.Within(other) || other.Within(path) }) {
			v, _ := config.At(path)
			v.Unknown = true
			config, changes = config.With(path, v), append(changes, g.changeAt(path, setUnknown, scenario.Value{}))
		}
	}
	return config, changes
}

func (g *Generator) pickUnknowns(config scenario.Value) []scenario.Path {
	var present, absent []scenario.Path
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if g.canBeUnknown(config, path) {
			present = append(present, path)
		}
		for _, key := range g.settable(path) {
			if _, set := v.Fields[key]; !set && g.canBeUnknown(config, path.Key(key)) {
				absent = append(absent, path.Key(key))
			}
		}
	})
	var places []scenario.Path
	for range 1 + g.few() {
		from := present
		if len(present) == 0 || len(absent) > 0 && g.chance(0.2) {
			from = absent
		}
		if len(from) > 0 {
			places = append(places, weighted(g.random, from, func(path scenario.Path) float64 { return g.editWeight(edit{path, setUnknown}) }))
		}
	}
	return places
}

// canBeUnknown reports whether a configuration can leave the place unknown. Blocks
// can be only all at once, through a dynamic block. Nobody writes one for a block that
// must occur exactly once.
func (g *Generator) canBeUnknown(config scenario.Value, path scenario.Path) bool {
	if len(path) == 0 || g.options.Fixed.covers(path) || g.isGivenTimeout(config, path) {
		return false
	}
	v, present := config.At(path)
	parent, _ := config.At(path.Parent())
	shape := path.Shape(g.resource.Object)
	if shape.IsBlock() {
		exactlyOnce := shape.Field.MinItems == 1 && shape.Field.MaxItems == 1
		return shape.IsField() && !exactlyOnce && len(v.Items) > 0 && (shape.Field.Nesting == schema.List || shape.Field.Nesting == schema.Set)
	}
	return present || shape.IsField() && parent.Kind == scenario.Mapping
}
