package generate

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// mapKeys holds the keys for maps and dynamic objects, simplest first.
var mapKeys = []string{"a", "b", "Key", "c.d"}

const deepestDynamic = 2

// build makes a value for a place. Below it, only what is needed is always set.
func (g *Generator) build(path scenario.Path, depth int) scenario.Value {
	if v, ok := g.hinted(path, scenario.Value{}); ok {
		return v
	}
	shape := path.Shape(g.resource.Object)
	switch {
	case kindOf(shape.Type) != scenario.Null:
		return g.choose(path, kindOf(shape.Type), scenario.Value{})
	case shape.IsSequence():
		count := max(1+min(g.few(), 2), shape.Field.MinItems)
		if shape.IsBlock() && shape.Field.MaxItems > 0 {
			count = min(count, shape.Field.MaxItems)
		}
		return g.buildSequence(path, count, depth)
	case shape.Type.IsTupleType():
		return g.buildSequence(path, shape.Type.Length(), depth)
	case shape.IsMap():
		return g.buildMapping(path, g.keysFor(path)[:1+min(g.few(), 1)], depth)
	case shape.IsDynamic():
		return g.buildDynamic(path, depth)
	}
	keys := g.settable(path)
	share := min(0.5, 2/float64(len(keys)+depth))
	return g.buildMapping(path, slices.DeleteFunc(keys, func(key string) bool {
		needed := shape.Object == nil || shape.Object.Field(key).Needed()
		return !needed && (len(path) == 0 || !g.chance(share*g.edits[g.keyOf(edit{path.Key(key), set})].acceptance()))
	}), depth)
}

// keysFor lists the keys to try in a map, the likeliest first.
func (g *Generator) keysFor(path scenario.Path) []string {
	return slices.Concat(g.similarMap(path).Keys(), mapKeys)
}

// similarMap returns a map of the same type that an example has at a place or beside it, or null.
// Such maps often take only certain keys, and the same ones.
func (g *Generator) similarMap(path scenario.Path) scenario.Value {
	shape := path.Shape(g.resource.Object)
	if !shape.IsField() || !shape.IsMap() {
		return scenario.Value{}
	}
	for _, example := range g.options.Examples {
		parent, _ := example.At(path.Parent())
		for _, name := range slices.Concat([]string{path.Last().Key}, parent.Keys()) {
			other := path.Parent().Key(name).Shape(g.resource.Object)
			if len(parent.Fields[name].Fields) > 0 && other.Type.Equals(shape.Type) && other.Secret == shape.Secret {
				return parent.Fields[name]
			}
		}
	}
	return scenario.Value{}
}

func (g *Generator) buildSequence(path scenario.Path, count, depth int) scenario.Value {
	v := scenario.List()
	for i := range count {
		v.Items = append(v.Items, g.build(path.Index(i), depth+1))
	}
	return v
}

func (g *Generator) buildMapping(path scenario.Path, keys []string, depth int) scenario.Value {
	v := scenario.Object(map[string]scenario.Value{})
	for _, key := range keys {
		v.Fields[key] = g.build(path.Key(key), depth+1)
	}
	return v
}

func (g *Generator) buildDynamic(path scenario.Path, depth int) scenario.Value {
	kinds := []scenario.Kind{scenario.String, scenario.String, scenario.Number, scenario.Bool}
	if depth < deepestDynamic && len(path) < 6 {
		kinds = append(kinds, scenario.Mapping, scenario.Mapping, scenario.Sequence)
	}
	if !path.Shape(g.resource.Object).IsField() {
		kinds = append(kinds, scenario.Null)
	}
	switch kind := pick(g.random, kinds); kind {
	case scenario.Null:
		return scenario.Value{}
	case scenario.Mapping:
		return g.buildMapping(path, mapKeys[:1+g.random.IntN(2)], depth)
	case scenario.Sequence:
		return g.buildSequence(path, 1+g.random.IntN(2), depth)
	default:
		return g.choose(path, kind, scenario.Value{})
	}
}

// choose picks a primitive other than the current one. Until a configuration has
// been accepted it prefers the likeliest value, and from then on also untried ones.
func (g *Generator) choose(path scenario.Path, kind scenario.Kind, current scenario.Value) scenario.Value {
	return weighted(g.random, g.pool(path, kind).candidates, func(c *candidate) float64 {
		switch {
		case current.Kind == kind && c.value.Text == current.Text:
			return 0
		case len(g.accepted) == 0:
			return c.prior * c.prior * c.acceptance()
		case c.accepted == 0 && c.rejected == 0:
			return 2 * c.prior * c.acceptance()
		default:
			return c.prior * c.acceptance()
		}
	}).value
}

// settable lists the attributes and blocks that a configuration may hold in the
// object at a place.
func (g *Generator) settable(path scenario.Path) []string {
	shape := path.Shape(g.resource.Object)
	if shape.Object == nil {
		return shape.Names()
	}
	var names []string
	for _, field := range shape.Object.Fields {
		if isArgument(field, len(path) == 0) && !g.isWaitCondition(path.Key(field.Name)) {
			names = append(names, field.Name)
		}
	}
	return names
}

// isArgument leaves out the id, which the legacy SDK declares optional although
// nobody may set it.
func isArgument(field *schema.Field, topLevel bool) bool {
	return field.Configurable() && (!topLevel || field.Name != "id" || !field.Computed)
}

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
