package mend

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// A cursor follows the paths of some mends down through a value.
type cursor struct {
	// ahead holds the mends for attributes further down.
	ahead []target
	// active holds the mends for this attribute, and for those above it.
	active []*Mend
	// inherited is how many of the first of active are for attributes above this one.
	inherited int
}

// everywhere is a cursor that no part of a value is idle under.
var everywhere = cursor{active: []*Mend{{}}}

// A target is a mend with what is left of a path.
type target struct {
	mend *Mend
	rest string
}

func cursorFor(mends ...*Mend) cursor {
	var c cursor
	for _, m := range mends {
		c.ahead = append(c.ahead, target{m, m.Path})
	}
	return c
}

// cursorAt follows any path, for a walk that only looks.
func cursorAt(path string) cursor { return cursorFor(&Mend{Path: path}) }

// named returns the mends whose paths end at this very attribute.
func (c cursor) named() []*Mend { return c.active[c.inherited:] }

// only returns the cursor with those of its mends that pass a test.
func (c cursor) only(keep func(*Mend) bool) cursor {
	var kept cursor
	for _, t := range c.ahead {
		if keep(t.mend) {
			kept.ahead = append(kept.ahead, t)
		}
	}
	for i, m := range c.active {
		if keep(m) {
			kept.active = append(kept.active, m)
			if i < c.inherited {
				kept.inherited++
			}
		}
	}
	return kept
}

func (c cursor) isIdle() bool { return len(c.ahead)+len(c.active) == 0 }

// enter steps into an attribute or a key. A key with dots in it takes several of a
// path's names, so a path needs no quotes.
func (c cursor) enter(name string) cursor {
	inner := cursor{active: slices.Clip(c.active), inherited: len(c.active)}
	for _, t := range c.ahead {
		switch rest, found := strings.CutPrefix(t.rest, name); {
		case found && rest == "":
			inner.active = append(inner.active, t.mend)
		case found && rest[0] == '.':
			inner.ahead = append(inner.ahead, target{t.mend, rest[1:]})
		}
	}
	return inner
}

// enterList steps into a list's element. An `order` is about that list, and says
// nothing about lists inside it.
func (c cursor) enterList() cursor {
	if !claims(c.active, Order) {
		return c
	}
	return c.only(func(m *Mend) bool { return m.Equivalence() != Order || !slices.Contains(c.active, m) })
}

// with returns the active mends that claim an equivalence.
func (c cursor) with(equivalence Equivalence) []*Mend {
	var found []*Mend
	for _, m := range c.active {
		if m.Equivalence() == equivalence {
			found = append(found, m)
		}
	}
	return found
}

// step returns the shape and the cursor of one element of a container of type t.
func step(shape schema.Shape, c cursor, t cty.Type, key cty.Value) (schema.Shape, cursor) {
	switch {
	case t.IsSetType():
		return shape.Index(0), c
	case key.Type() == cty.Number:
		position, _ := key.AsBigFloat().Int64()
		return shape.Index(int(position)), c.enterList()
	case isMapOfObjects(shape):
		return shape.Index(0), c
	default:
		return shape.Key(key.AsString()), c.enter(key.AsString())
	}
}

// isMapOfObjects reports whether a path passes over a map's keys as it does over a
// list's positions. In any other map, a path may name a key.
func isMapOfObjects(shape schema.Shape) bool {
	return shape.IsMap() && innermost(shape).Type.IsObjectType()
}

// innermost returns what a collection holds, through any number of collections.
func innermost(shape schema.Shape) schema.Shape {
	for shape.IsMap() || shape.IsSequence() {
		shape = shape.Index(0)
	}
	return shape
}
