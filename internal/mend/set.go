package mend

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/text/suggest"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Set is the mends of one resource type. It is safe for concurrent use.
type Set struct {
	equivalent, planUnknown, fillUnknown, keepKnown, recompute []*Mend
}

// NewSet sorts mends by what they do. They should have passed Check.
func NewSet(mends []Mend) *Set {
	s := new(Set)
	for _, m := range mends {
		addIf := func(applies bool, group *[]*Mend) {
			if applies {
				*group = append(*group, &m)
			}
		}
		addIf(m.Equivalent != "", &s.equivalent)
		addIf(m.PlanUnknown, &s.planUnknown)
		addIf(m.FillUnknown, &s.fillUnknown)
		addIf(m.KeepKnown, &s.keepKnown)
		addIf(len(m.RecomputeWhen) > 0, &s.recompute)
	}
	return s
}

// Respells reports whether the set has an equivalence. Nothing else changes a read.
func (s *Set) Respells() bool { return len(s.equivalent) > 0 }

// PlansUnknown reports whether the set has a plan_unknown. No other mend can
// change a plan that is empty.
func (s *Set) PlansUnknown() bool { return len(s.planUnknown) > 0 }

// Check returns an error, which starts with the mend's Where, if the schema lacks its
// attribute or if it could never act on it.
func (m Mend) Check(object *schema.Object) error {
	if err := m.check(object); err != nil {
		return fmt.Errorf("%s: mend %q %q: %w", m.Where, m.Type, m.Path, err)
	}
	return nil
}

func (m Mend) check(object *schema.Object) error {
	found, err := resolve(object, m.Path)
	if err != nil {
		return err
	}
	hasComputed := found.computed || found.shape.Field.Contains(func(f *schema.Field) bool { return f.Computed || f.Block })
	switch {
	case found.writeOnly:
		return errors.New("the attribute is write-only, so it is in no plan and no state")
	case m.Equivalent == Order && !holds(found.shape, isList):
		return errors.New(`equivalent = "order" needs a list, and the attribute holds none. A set has no order already`)
	case m.Equivalent != "" && m.Equivalent != Order && m.Equivalent != Empty && !holds(found.shape, isString):
		return fmt.Errorf("equivalent = %q compares strings, and the attribute holds none", m.Equivalent)
	case m.FillUnknown && !hasComputed:
		return errors.New("fill_unknown needs a computed attribute: any other is known before apply")
	case m.KeepKnown && !hasComputed:
		return errors.New("keep_known needs a computed attribute: any other is unknown only if the configuration makes it so")
	case len(m.RecomputeWhen) > 0 && !found.computed:
		return errors.New("recompute_when needs a computed attribute: the server cannot choose any other")
	case len(m.RecomputeWhen) > 0 && m.Path == idAttribute:
		return errors.New("recompute_when cannot be used on the id, without which the provider could not find the object")
	}
	for _, path := range m.RecomputeWhen {
		argument, err := resolve(object, path)
		switch {
		case err != nil:
			return fmt.Errorf("in recompute_when, %w", err)
		case path == m.Path:
			return errors.New("recompute_when lists the attribute itself. List the arguments that it derives from")
		case argument.readOnly || argument.writeOnly:
			return fmt.Errorf("in recompute_when, %q is not an argument whose change a plan shows", path)
		}
	}
	return nil
}

// idAttribute is where nearly all providers keep what they find an object by.
const idAttribute = "id"

// A resolved path has a shape, and the flags of every field on the way to it.
type resolved struct {
	shape                         schema.Shape
	computed, readOnly, writeOnly bool
}

func resolve(object *schema.Object, path string) (resolved, error) {
	found := resolved{shape: object.Shape()}
	names := strings.Split(path, ".")
	for i, name := range names {
		holder := found.shape
		for holder.IsSequence() || isMapOfObjects(holder) {
			holder = holder.Index(0)
		}
		above := strings.Join(names[:i], ".")
		switch {
		case holder.IsMap() || holder.IsDynamic() || holder.Type.IsTupleType():
			// No schema says which keys there are, and the rest may be one key with dots.
			found.shape = holder.Index(0)
			return found, nil
		case !holder.Type.IsObjectType():
			return found, fmt.Errorf("%q has no attributes inside it, and a path has no positions. Did you mean %q?", above, above)
		case !holder.Type.HasAttribute(name):
			return found, missingAttribute(above, names[i:], holder.Names())
		}
		found.shape = holder.Key(name)
		field := found.shape.Field
		found.computed = found.computed || field.Computed
		found.readOnly = found.readOnly || !field.Configurable()
		found.writeOnly = found.writeOnly || field.WriteOnly
	}
	return found, nil
}

func missingAttribute(above string, rest, names []string) error {
	holder := "the resource type"
	if above != "" {
		holder = fmt.Sprintf("%q", above)
	}
	hint := suggest.DidYouMean(rest[0], names)
	if strings.Trim(rest[0], "0123456789*") == "" {
		hint = " A path has no positions, so leave that part out."
	}
	return fmt.Errorf("%s has no attribute %q.%s", holder, rest[0], hint)
}

func isString(shape schema.Shape) bool { return shape.Type == cty.String }

func isList(shape schema.Shape) bool {
	return shape.Type.IsTupleType() || shape.IsSequence() && !shape.Type.IsSetType()
}

// holds reports whether a value of a shape may be, or contain, one that matches.
func holds(shape schema.Shape, match func(schema.Shape) bool) bool {
	switch {
	case match(shape) || shape.IsDynamic() || shape.Type.IsTupleType():
		return true
	case shape.IsSequence() || shape.IsMap():
		return holds(shape.Index(0), match)
	}
	for _, name := range shape.Names() {
		if holds(shape.Key(name), match) {
			return true
		}
	}
	return false
}
