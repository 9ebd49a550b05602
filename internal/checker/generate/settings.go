package generate

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// Fixed holds top-level arguments that never change. A null one is never set.
type Fixed map[string]scenario.Value

func (f Fixed) covers(path scenario.Path) bool {
	if len(path) == 0 {
		return false
	}
	_, ok := f[path[0].Key]
	return ok
}

// apply returns a configuration with the fixed arguments.
func (f Fixed) apply(config scenario.Value) scenario.Value {
	for name, v := range f {
		path := scenario.Path{}.Key(name)
		if v.Kind == scenario.Null {
			config = config.Without(path)
		} else {
			config = config.With(path, v)
		}
	}
	return config
}

// A hint is a value that the user has suggested for a schema path.
type hint struct {
	value scenario.Value
	tried bool
}

func newHints(values map[string][]scenario.Value) map[string][]*hint {
	hints := map[string][]*hint{}
	for schemaPath, suggested := range values {
		hints[schemaPath] = each(suggested, func(v scenario.Value) *hint { return &hint{value: v} })
	}
	return hints
}

// fit returns the hint as a value of a shape. A collection shares its schema path with
// its elements, so a hint is for whichever of them it looks like.
func (h *hint) fit(shape schema.Shape) (scenario.Value, bool) {
	v, kind := h.value, kindOf(shape.Type)
	switch {
	case shape.IsDynamic():
		return v, true
	case v.Kind == scenario.Sequence:
		return v, shape.IsSequence() || shape.Type.IsTupleType()
	case v.Kind == scenario.Mapping:
		return v, kind == scenario.Null && !shape.IsSequence()
	case kind == scenario.Null || v.Kind == scenario.Null:
		return v, false
	}
	_, err := convert.Convert(cty.StringVal(v.Text), shape.Type)
	v.Kind = kind
	return v, err == nil
}

// hinted returns a hint for a place, other than its current value: each one in
// turn at first, and later one now and then.
func (g *Generator) hinted(path scenario.Path, current scenario.Value) (scenario.Value, bool) {
	if len(g.hints) == 0 {
		return scenario.Value{}, false
	}
	var fitting []scenario.Value
	for _, h := range g.hints[path.SchemaPath(g.resource.Object)] {
		if v, ok := h.fit(path.Shape(g.resource.Object)); ok && !v.Equal(current) {
			if !h.tried {
				h.tried = true
				return v, true
			}
			fitting = append(fitting, v)
		}
	}
	if len(fitting) == 0 || len(g.accepted) > 0 && g.chance(0.5) {
		return scenario.Value{}, false
	}
	return pick(g.random, fitting), true
}

// hasUntriedHint reports whether a hint for the schema path, or for one below it, is untried.
func (g *Generator) hasUntriedHint(schemaPath string) bool {
	return g.hasHint(schemaPath, func(h *hint) bool { return !h.tried })
}

func (g *Generator) hasHint(schemaPath string, askedFor func(*hint) bool) bool {
	for name, hints := range g.hints {
		if strings.HasPrefix(name+".", schemaPath+".") && slices.ContainsFunc(hints, askedFor) {
			return true
		}
	}
	return false
}

// likeliestHint returns a hint for a place that is untried. Once all for its schema path
// have been tried, it returns the first.
func (g *Generator) likeliestHint(path scenario.Path) (scenario.Value, bool) {
	hints := g.hints[path.SchemaPath(g.resource.Object)]
	allTried := !slices.ContainsFunc(hints, func(h *hint) bool { return !h.tried })
	for _, h := range hints {
		if v, ok := h.fit(path.Shape(g.resource.Object)); ok && (allTried || !h.tried) {
			h.tried = true
			return v, true
		}
	}
	return scenario.Value{}, false
}
