package mend

import (
	"maps"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// A name is the path for a suggested mend. It ends before any step that could reveal a value.
type name struct {
	path string
	// closed is set where any further name would come from a value that is not to be shown.
	closed bool
	// steps lead to the place. Only a search keeps them.
	steps cty.Path
}

// enter returns the name of a child. It takes no key of a map, and below a sensitive
// attribute only what the schema names.
func (n name) enter(parent, child place) name {
	switch {
	case n.closed || !values.HasKeys(parent.value) || isMapOfObjects(parent.shape):
		return n
	case parent.value.Type().IsMapType(), parent.shape.Secret && !parent.shape.Type.IsObjectType(),
		!isPlainName(child.key.AsString()):
		return name{path: n.path, closed: true}
	case n.path == "":
		return name{path: child.key.AsString()}
	default:
		return name{path: n.path + "." + child.key.AsString()}
	}
}

var isPlainName = regexp.MustCompile(`^[\w/:@$-]+(\.[\w/:@$-]+)*$`).MatchString

// A search looks for mends that explain how a value differs from the wanted one. What it
// finds is only a guess, until it has been tested.
type search struct {
	rule contract.Rule
	// object says which keys a name may hold. It is nil where the names are not shown.
	object *timeline.Object
	// plan is the plan that the mends would have to change, and changes returns changesIn of it.
	plan    contract.PlanCall
	changes func() []change
	// inferred is set if the configuration may lack arguments that the user has written.
	inferred bool
	// followsApply is set if the plan starts from the state that an apply was seen to leave.
	followsApply bool
	// isFine reports whether a place needs no mend. It may say no for a container that
	// holds nothing wrong.
	isFine func(place) bool
	// kinds are those that may guess, in order.
	kinds []guesser
}

// run returns mends for all that is wrong at and below a place, or reports false.
// It prefers the innermost attribute, about which a mend claims the least.
func (s search) run(p place, n name) ([]Mend, bool) {
	p.cursor = cursor{active: anySpelling}
	if s.isFine(p) {
		return nil, true
	}
	if found, ok := s.descend(p, n); ok {
		return found, true
	}
	for _, kind := range s.kinds {
		if n.path == "" {
			break
		}
		if found := kind.guess(s, p, n); len(found) > 0 {
			return found, true
		}
	}
	return nil, false
}

func (s search) descend(p place, n name) ([]Mend, bool) {
	if values.SameKind(p.value, p.want) && p.value.Type().IsObjectType() && p.want.Type().IsObjectType() &&
		!p.shape.IsMap() {
		p.value, p.want = withAttributesOf(p.value, p.want), withAttributesOf(p.want, p.value)
	}
	if !sameOutline(p.value, p.want) {
		return nil, false
	}
	var all []Mend
	var gains, loses bool
	for _, child := range p.children() {
		found, ok := s.run(child, s.enter(n, p, child))
		if !ok || isAbsent(child.want) {
			return nil, false
		}
		all = append(all, found...)
		gains = gains || child.want.IsNull() && !child.unset && isObject(child.value)
		loses = loses || child.value.IsNull() && isObject(child.want)
	}
	// One empty object in place of another is another choice, as `allow = {}` is for `block = {}`.
	return all, !gains || !loses
}

// enter is name.enter, but takes a key of a dynamic value only if the CLI's plan would show it.
func (s search) enter(n name, parent, child place) name {
	inner := n.enter(parent, child)
	if s.object == nil || inner.closed {
		return inner
	}
	inner.steps = n.steps.Index(child.key)
	isKey := inner.path != n.path && (!parent.shape.Type.IsObjectType() || s.object.GuessedSchema && n.path != "")
	if isKey && !s.object.MayShowKeys(inner.steps) {
		return name{path: n.path, closed: true}
	}
	return inner
}

func isObject(v cty.Value) bool { return values.IsContainer(v) && v.Type().IsObjectType() }

// withAttributesOf gives an object in a dynamic value a null for each attribute that only the other has.
func withAttributesOf(object, other cty.Value) cty.Value {
	if values.SameKeys(object, other) {
		return object
	}
	attributes := map[string]cty.Value{}
	for attribute := range other.Type().AttributeTypes() {
		attributes[attribute] = cty.NullVal(cty.DynamicPseudoType)
	}
	maps.Copy(attributes, object.AsValueMap())
	return cty.ObjectVal(attributes)
}
