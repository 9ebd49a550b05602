package mend

import (
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend/spelling"
)

// A name is the path for a suggested mend. It ends before any step that could reveal a value.
type name struct {
	path string
	// closed is set where any further name would come from a value that is not to be shown.
	closed bool
}

// enter returns the name of a child. It takes no key of a map, and below a sensitive
// attribute only what the schema names.
func (n name) enter(parent, child place) name {
	switch {
	case n.closed || !hasKeys(parent.value) || isMapOfObjects(parent.shape):
		return n
	case parent.value.Type().IsMapType(), parent.shape.Secret && !parent.shape.Type.IsObjectType(), !isPlainName(child.key.AsString()):
		return name{n.path, true}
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
	// isFine reports whether a place needs no mend. It may say no for a container that
	// holds nothing wrong.
	isFine func(place) bool
	// mayBeUnknown reports whether plan_unknown is safe at a place. It is nil for nowhere.
	mayBeUnknown func(place) bool
	// noEquivalences leaves only plan_unknown.
	noEquivalences bool
}

// anySpelling lets elements be paired before it is known how they were respelt.
var anySpelling = func() (all []*Mend) {
	for _, s := range spellings {
		all = append(all, &Mend{Equivalent: s.name})
	}
	return all
}()

// run returns mends for all that is wrong at and below a place, or reports false.
func (s search) run(p place, n name) ([]Mend, bool) {
	p.cursor = cursor{active: anySpelling}
	if s.isFine(p) {
		return nil, true
	}
	if !s.noEquivalences {
		if found, ok := s.equivalences(p, n); ok {
			return found, true
		}
	}
	if s.mayBeUnknown == nil {
		return nil, false
	}
	if !p.isAttribute() {
		if found, ok := s.descend(p, n); ok {
			return found, true
		}
	}
	return []Mend{{Path: n.path, PlanUnknown: true}}, p.shape.IsField() && s.mayBeUnknown(p)
}

// equivalences prefers the innermost attribute, about which a mend claims the least.
func (s search) equivalences(p place, n name) ([]Mend, bool) {
	s.mayBeUnknown = nil
	if found, ok := s.descend(p, n); ok {
		return found, true
	}
	if n.path == "" {
		return nil, false
	}
	ordered := p
	ordered.cursor = cursor{active: append([]*Mend{{Equivalent: Order}}, anySpelling...)}
	p.value = new(Outcome).reorder(ordered)
	if !p.value.RawEquals(ordered.value) {
		if found, ok := s.descend(p, n); ok {
			return append(found, Mend{Path: n.path, Equivalent: Order}), true
		}
	}
	p.value = ordered.value
	for _, combination := range candidates(p) {
		mended := p
		mended.unset, mended.config, mended.cursor = false, noConfig, cursor{}
		found := make([]Mend, len(combination))
		for i, equivalence := range combination {
			found[i] = Mend{Path: n.path, Equivalent: equivalence}
			mended.active = append(mended.active, &found[i])
		}
		respelt := p
		respelt.value = new(Outcome).respell(mended)
		if s.isFine(respelt) {
			return found, true
		}
	}
	return nil, false
}

func (s search) descend(p place, n name) ([]Mend, bool) {
	if sameKind(p.value, p.want) && p.value.Type().IsObjectType() && p.want.Type().IsObjectType() && !p.shape.IsMap() {
		p.value, p.want = withAttributesOf(p.value, p.want), withAttributesOf(p.want, p.value)
	}
	if !sameOutline(p.value, p.want) {
		return nil, false
	}
	var all []Mend
	for _, child := range p.children() {
		found, ok := s.run(child, n.enter(p, child))
		if !ok || isAbsent(child.want) {
			return nil, false
		}
		all = append(all, found...)
	}
	return all, true
}

// withAttributesOf gives an object in a dynamic value a null for each attribute that only the other has.
func withAttributesOf(object, other cty.Value) cty.Value {
	attributes := map[string]cty.Value{}
	for attribute := range other.Type().AttributeTypes() {
		attributes[attribute] = cty.NullVal(cty.DynamicPseudoType)
	}
	maps.Copy(attributes, object.AsValueMap())
	return cty.ObjectVal(attributes)
}

// candidates lists the equivalences that are worth trying on a whole value, alone or together.
func candidates(p place) [][]Equivalence {
	if !isText(p.value) || !isText(p.want) {
		// A block often has a meaning just by being there, as `allow {}` has.
		if p.shape.IsBlock() && !isBlank(p.want) || sameKind(p.value, p.want) {
			return nil
		}
		return [][]Equivalence{{Empty}}
	}
	var all [][]Equivalence
	for _, equivalence := range Equivalences() {
		all = append(all, []Equivalence{equivalence})
	}
	all = append(all, []Equivalence{Whitespace, Empty}, []Equivalence{Case, TrailingDot}, []Equivalence{Whitespace, Case})
	if differsAsAmount(p.value, p.want) {
		all = slices.DeleteFunc(all, func(combination []Equivalence) bool {
			return slices.Contains(combination, Case) || slices.Contains(combination, Timestamp)
		})
	}
	return all
}

// isText reports whether a value is a primitive, null, or a set of primitives, whose
// elements may not be found in pairs until the equivalence is known.
func isText(v cty.Value) bool {
	t := v.Type()
	return t.IsPrimitiveType() || t == cty.DynamicPseudoType || t.IsSetType() && t.ElementType().IsPrimitiveType()
}

// differsAsAmount finds texts such as 1m and 1M, which differ by more than their case, or
// two large numbers, which could also be one time in seconds and in milliseconds.
func differsAsAmount(a, b cty.Value) bool {
	if !isSet(a) || !isSet(b) || a.Type() != cty.String || b.Type() != cty.String {
		return false
	}
	first, firstParses := spelling.Quantity(a.AsString())
	second, secondParses := spelling.Quantity(b.AsString())
	return firstParses && secondParses && first != second
}

// unknowns lists the names of the unknown places in a value.
func unknowns(p place, n name) (paths []string) {
	if !p.value.IsKnown() {
		return []string{n.path}
	}
	for _, child := range p.children() {
		if !child.value.IsWhollyKnown() {
			paths = append(paths, unknowns(child, n.enter(p, child))...)
		}
	}
	return paths
}
