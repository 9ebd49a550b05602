package generate

import (
	"maps"
	"math"
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// An operation is one way to change a configuration at a place.
type operation int

const (
	set        operation = iota // give a value where there is none
	alter                       // give another value
	respell                     // write the same value differently
	remove                      // drop an argument, a key or an element
	empty                       // leave a collection without elements
	nullify                     // make an element null
	insert                      // add an element or a key
	repeat                      // add an element that is there already
	reorder                     // move an element
	setUnknown                  // make the value unknown
)

// operationWeight is how often an operation is worth trying, relative to the others.
var operationWeight = [...]float64{set: 3, alter: 3, respell: 1, remove: 2, empty: 1, nullify: 0.4, insert: 1.5, repeat: 0.4, reorder: 1, setUnknown: 1}

type edit struct {
	path scenario.Path
	operation
}

// An editKey identifies an edit regardless of positions and map keys.
type editKey struct {
	schemaPath string
	// part is set for an element, as opposed to the whole argument.
	part bool
	operation
}

// A change is an edit that was made, with the value that it put there.
type change struct {
	edit
	key   editKey
	value scenario.Value
}

func (g *Generator) keyOf(e edit) editKey {
	return editKey{e.path.SchemaPath(g.resource.Object), !e.path.Shape(g.resource.Object).IsField(), e.operation}
}

func (g *Generator) changeAt(path scenario.Path, op operation, value scenario.Value) change {
	c := change{edit{path, op}, g.keyOf(edit{path, op}), value}
	g.tried[c.key]++
	return c
}

// editWeight prefers edits that get through and have seldom been tried.
func (g *Generator) editWeight(e edit) float64 {
	key := g.keyOf(e)
	weight := operationWeight[e.operation] * g.edits[key].acceptance() / math.Sqrt(float64(1+g.tried[key]))
	if (e.operation == set || e.operation == alter) && g.tried[key] < 20 && g.hasUntriedHint(key.schemaPath) {
		weight *= 10
	}
	if g.isName(e.path) || g.options.LeftToProvider[e.path[0].Key] {
		weight /= 50
	}
	return weight
}

// edit makes count edits, each at a place of its own.
func (g *Generator) edit(config scenario.Value, count int) (scenario.Value, []change) {
	var changes []change
	for range count {
		choices := slices.DeleteFunc(g.possibleEdits(config), func(e edit) bool {
			overlaps := func(c change) bool { return e.path.Within(c.path) || c.path.Within(e.path) }
			return g.options.Fixed.covers(e.path) || slices.ContainsFunc(changes, overlaps)
		})
		if len(choices) == 0 {
			break
		}
		var made []change
		config, made = g.perform(config, weighted(g.random, choices, g.editWeight))
		changes = append(changes, made...)
	}
	return config, changes
}

func (g *Generator) possibleEdits(config scenario.Value) []edit {
	const mostElements = 5
	var edits []edit
	config.Walk(func(path scenario.Path, v scenario.Value) {
		offer := func(possible bool, op operation) {
			if possible {
				edits = append(edits, edit{path, op})
			}
		}
		shape := path.Shape(g.resource.Object)
		if g.isGivenTimeout(config, path) {
			return
		}
		if g.isWaitCondition(path) {
			offer(!g.isWaitCondition(path.Parent()) && !v.IsPrimitive() && g.removable(config, path), remove)
			return
		}
		for _, key := range g.settable(path) {
			if v.Kind == scenario.Mapping && v.Fields[key].Kind == scenario.Null {
				edits = append(edits, edit{path.Key(key), set})
				if inner := shape.Key(key); !inner.IsBlock() && (inner.IsSequence() || inner.IsMap()) {
					edits = append(edits, edit{path.Key(key), empty})
				}
			}
		}
		if len(path) == 0 || v.Kind == scenario.Null && shape.IsField() {
			return
		}
		size := len(v.Items) + len(v.Fields)
		open := (shape.IsSequence() || shape.IsMap() || shape.IsDynamic()) && (v.Kind == scenario.Sequence || v.Kind == scenario.Mapping)
		room := open && size < mostElements && (!shape.IsBlock() || shape.Field.MaxItems == 0 || size < shape.Field.MaxItems)
		offer(v.Kind == scenario.Null || v.IsPrimitive() || shape.IsDynamic() && size < 3 || g.hints[path.SchemaPath(g.resource.Object)] != nil, alter)
		offer(v.Kind == scenario.String && !v.Secret && len(respellings(v.Text)) > 0, respell)
		offer(g.removable(config, path), remove)
		offer(open && size > 0 && !shape.IsBlock(), empty)
		offer(!shape.IsField() && !shape.IsBlock() && v.Kind != scenario.Null, nullify)
		offer(room, insert)
		offer(room && len(v.Items) > 0, repeat)
		offer(open && len(v.Items) > 1, reorder)
	})
	return edits
}

func (g *Generator) removable(config scenario.Value, path scenario.Path) bool {
	shape := path.Shape(g.resource.Object)
	if shape.IsField() {
		return !shape.Field.Needed() && !g.options.Fixed.covers(path)
	}
	parent, _ := config.At(path.Parent())
	return !path.Parent().Shape(g.resource.Object).Type.IsTupleType() &&
		(!shape.IsBlock() || len(parent.Items) > shape.Field.MinItems || shape.Field.Nesting == schema.Map)
}

func (g *Generator) perform(config scenario.Value, e edit) (scenario.Value, []change) {
	if g.options.Fixed.covers(e.path) {
		return config, nil
	}
	current, _ := config.At(e.path)
	var next, added scenario.Value
	switch e.operation {
	case set:
		next = g.build(e.path, 0)
	case alter:
		if v, ok := g.hinted(e.path, current); ok {
			next = v
		} else if current.IsPrimitive() && (!e.path.Shape(g.resource.Object).IsDynamic() || g.chance(0.8)) {
			next = g.choose(e.path, current.Kind, current)
		} else {
			next = g.build(e.path, 0)
		}
	case respell:
		next = scenario.Text(pick(g.random, respellings(current.Text)))
	case remove:
		return g.setAlternative(config.Without(e.path), e.path, []change{g.changeAt(e.path, remove, scenario.Value{})})
	case empty:
		next = scenario.Object(nil)
		if current.Kind == scenario.Sequence || e.path.Shape(g.resource.Object).IsSequence() {
			next = scenario.List()
		}
	case insert:
		next, added = g.withNewElement(e.path, current)
	case repeat:
		next = scenario.List(append(slices.Clone(current.Items), pick(g.random, current.Items))...)
	case reorder:
		from := 1 + g.random.IntN(len(current.Items)-1)
		next = scenario.List(slices.Concat(current.Items[from:], current.Items[:from])...)
	case nullify, setUnknown:
	}
	if e.operation == set || e.operation == alter {
		added = next
	}
	config, changes := config.With(e.path, next), []change{g.changeAt(e.path, e.operation, added)}
	if current.Kind == scenario.Null && e.path.Shape(g.resource.Object).IsField() {
		return g.adjustSiblings(config, e.path, changes)
	}
	return config, changes
}

// withNewElement returns a collection with one more element, and a collection of
// that element alone.
func (g *Generator) withNewElement(path scenario.Path, current scenario.Value) (whole, added scenario.Value) {
	if current.Kind == scenario.Mapping {
		key := pick(g.random, g.keysFor(path))
		added = g.buildMapping(path, []string{key}, 1)
		return current.With(scenario.Path{}.Key(key), added.Fields[key]), added
	}
	element := g.build(path.Index(0), 1)
	if len(current.Items) > 0 && current.Items[0].Kind == scenario.Mapping && g.chance(0.6) {
		// A copy of an existing element, with a few values changed, is likelier to be accepted than a new one.
		element = pick(g.random, current.Items)
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(element.Fields)), func(key string) bool { return !element.Fields[key].IsPrimitive() })
		// An argument that differs in all elements probably identifies them, so only it must change.
		changing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isUniqueAmong(key, current.Items) })
		for len(changing) == 0 && len(keys) > 0 {
			changing = slices.Compact([]string{pick(g.random, keys), pick(g.random, keys)})
		}
		for _, key := range changing {
			old := element.Fields[key]
			element = element.With(scenario.Path{}.Key(key), g.choose(path.Index(0).Key(key), old.Kind, old))
		}
	}
	at := g.random.IntN(len(current.Items) + 1)
	return scenario.List(slices.Insert(slices.Clone(current.Items), at, element)...), scenario.List(element)
}

func isUniqueAmong(key string, elements []scenario.Value) bool {
	seen := map[string]bool{}
	for _, element := range elements {
		seen[element.Fields[key].Text] = true
	}
	return len(elements) > 1 && len(seen) == len(elements)
}

// adjustSiblings removes or adds the siblings of an argument that was just set, as earlier
// errors asked. Now and then it does not, in case they were misread.
func (g *Generator) adjustSiblings(config scenario.Value, path scenario.Path, changes []change) (scenario.Value, []change) {
	schemaPath := path.SchemaPath(g.resource.Object)
	for _, name := range g.conflicts[schemaPath] {
		if sibling := path.Parent().Key(name); g.removable(config, sibling) && g.chance(0.95) {
			config = config.Without(sibling)
		}
	}
	for _, name := range g.requiredWith[schemaPath] {
		sibling := path.Parent().Key(name)
		v, _ := config.At(sibling)
		if v.Kind == scenario.Null && !slices.Contains(g.conflicts[schemaPath], name) && !g.options.Fixed.covers(sibling) && g.chance(0.8) {
			value := g.build(sibling, 0)
			config, changes = config.With(sibling, value), append(changes, g.changeAt(sibling, set, value))
		}
	}
	return config, changes
}

// setAlternative sometimes puts one of an argument's alternatives in its place.
func (g *Generator) setAlternative(config scenario.Value, removed scenario.Path, changes []change) (scenario.Value, []change) {
	alternatives := g.conflicts[removed.SchemaPath(g.resource.Object)]
	if len(alternatives) == 0 || !removed.Shape(g.resource.Object).IsField() || g.chance(0.4) {
		return config, changes
	}
	config, made := g.perform(config, edit{removed.Parent().Key(pick(g.random, alternatives)), set})
	return config, append(changes, made...)
}
