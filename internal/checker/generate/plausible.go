package generate

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
)

// plausible makes the value that a user would most likely write: one element in each
// collection, and in an object what it needs. With filled, an object that needs nothing
// gets its simplest argument.
func (g *Generator) plausible(path scenario.Path, filled bool) scenario.Value {
	shape := path.Shape(g.resource.Object)
	if v, ok := g.likeliestHint(path); ok {
		return v
	}
	switch {
	case kindOf(shape.Type) != scenario.Null:
		return g.pool(path, kindOf(shape.Type)).byLikelihood()[0].value
	case shape.IsSequence():
		v := scenario.List()
		for i := range max(1, shape.Field.MinItems) {
			v.Items = append(v.Items, g.plausible(path.Index(i), filled))
		}
		return v
	case shape.IsMap():
		if similar := g.similarMap(path); similar.Kind != scenario.Null {
			return similar
		}
		return scenario.Object(map[string]scenario.Value{mapKeys[0]: g.plausible(path.Key(mapKeys[0]), filled)})
	case shape.IsDynamic() || shape.Type.IsTupleType():
		return g.build(path, 0)
	}
	keys := g.neededKeys(path)
	if optional := g.simplestFirst(path); len(keys) == 0 && filled && len(optional) > 0 {
		keys = optional[:1]
	}
	v := scenario.Object(map[string]scenario.Value{})
	for _, key := range keys {
		v.Fields[key] = g.plausible(path.Key(key), filled)
	}
	return v
}

func (g *Generator) neededKeys(path scenario.Path) []string {
	object := path.Shape(g.resource.Object).Object
	return slices.DeleteFunc(g.settable(path), func(key string) bool { return object != nil && !object.Field(key).Needed() })
}

// simplestFirst lists an object's arguments: the primitive ones first, and among them those with
// the shortest names, since `end_port` needs `port` and not the other way round.
func (g *Generator) simplestFirst(path scenario.Path) []string {
	var primitive, others []string
	for _, key := range g.settable(path) {
		if path.Key(key).Shape(g.resource.Object).Type.IsPrimitiveType() {
			primitive = append(primitive, key)
		} else {
			others = append(others, key)
		}
	}
	slices.SortStableFunc(primitive, func(a, b string) int { return strings.Count(a, "_") - strings.Count(b, "_") })
	return append(primitive, others...)
}

// byLikelihood orders the candidates by their chance of being accepted. Among equals, a
// value that the provider has named comes before one that its name only suggests.
func (p *pool) byLikelihood() []*candidate {
	likelihood := func(c *candidate) float64 {
		chance := c.prior * c.acceptance()
		if c.offered {
			chance *= 1.1
		}
		if c.value.Text == "" || c.excluded {
			chance /= 10
		}
		return chance
	}
	return slices.SortedStableFunc(slices.Values(p.candidates), func(a, b *candidate) int { return cmp.Compare(likelihood(b), likelihood(a)) })
}
