package mend

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/text/suggest"
	"terraform.local/asplanned/internal/wire/schema"
)

// Check returns an error, which starts with the mend's Origin, if the schema lacks its
// attribute or if it could never act on it.
func (m Mend) Check(object *schema.Object) error {
	if err := m.check(object); err != nil {
		return fmt.Errorf("%s: mend %q %q: %w", m.Origin, m.Type, m.Path, err)
	}
	return nil
}

// CheckAny is Check for the types of one provider that the mend names. A pattern passes over
// those that it does not fit, so the error is that of the first, if it fits none.
func (m Mend) CheckAny(types []string, schemaOf func(resourceType string) (*schema.Resource, error)) error {
	var first error
	for _, name := range types {
		resource, err := schemaOf(name)
		if err != nil {
			return fmt.Errorf("%s: %w", m.Origin, err)
		}
		if err = m.Check(resource.Object); err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

func (m Mend) check(object *schema.Object) error {
	found, err := resolve(object, m.Path)
	if err != nil {
		return err
	}
	if found.writeOnly {
		return errors.New("the attribute is write-only, so it is in no plan and no state")
	}
	return cmp.Or(m.Where.check(object), m.Kind.check(found))
}

// idAttribute is where nearly all providers keep what they find an object by.
const idAttribute = "id"

// An attribute is what a path leads to in a schema.
type attribute struct {
	root  *schema.Object
	path  string
	shape schema.Shape
	// These are set if any field on the way has the flag.
	computed, readOnly, writeOnly bool
}

// hasComputed reports whether the provider may choose the attribute or a part of it.
func (a attribute) hasComputed() bool {
	return a.computed || a.shape.Field.Contains(func(f *schema.Field) bool { return f.Computed || f.Block })
}

func resolve(object *schema.Object, path string) (attribute, error) {
	found := attribute{root: object, path: path, shape: object.Shape()}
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
			return found, fmt.Errorf("%q has no attributes inside it, and a path has no positions. Did you mean %[1]q?",
				above)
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
