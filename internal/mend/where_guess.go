package mend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// WhereFor returns a Where that names an object, and none of the others of its type. Others may hold
// the object itself, and any types. It is built from configured arguments that o.MayShow accepts, and from
// the id only if those cannot tell two objects apart. It is empty if there is neither an argument nor a need.
func WhereFor(o *timeline.Object, others []*timeline.Object) (Where, error) {
	var rivals []subject
	for _, other := range others {
		if plan := other.Plan; other != o && other.Type == o.Type && plan != nil && !plan.Config.IsNull() {
			rivals = append(rivals, subject{other.Schema.Shape(), plan.Prior, plan.Config})
		}
	}
	// What is unknown about an object yet to be created makes it no rival: it has no change to skip.
	left := func(path, text string) []subject {
		return slices.DeleteFunc(slices.Clone(rivals), func(rival subject) bool {
			texts, _ := rival.textsAt(path)
			return !slices.Contains(texts, text)
		})
	}
	where, arguments := Where{}, identifyingArguments(o)
	for len(arguments) > 0 && (len(where) == 0 || len(rivals) > 0) {
		// The best is the first of those that leave the fewest.
		best := slices.MinFunc(arguments, func(a, b argument) int {
			return len(left(a.path, a.text)) - len(left(b.path, b.text))
		})
		fewer := left(best.path, best.text)
		if len(fewer) == len(rivals) && (len(rivals) > 0 || !best.mayName) {
			break
		}
		where[best.path], rivals = best.text, fewer
	}
	if len(rivals) == 0 {
		return where, nil
	}
	if o.Plan != nil && o.MayShow(cty.GetAttrPath(idAttribute)) {
		if id := values.Attribute(o.Plan.Prior, idAttribute); isPrimitive(id) {
			if rivals = left(idAttribute, textOf(id)); len(rivals) == 0 {
				where[idAttribute] = textOf(id)
				return where, nil
			}
		}
	}
	return nil, ErrAmbiguous
}

// An argument is a value that could stand in a Where.
type argument struct {
	path, text string
	// mayName is false for a number, a bool, and most keys of a map.
	mayName, isRequired bool
}

// identifyingArguments lists the short values that an object's configuration and its state agree on.
// Those that are least likely to be edited come first.
func identifyingArguments(o *timeline.Object) (found []argument) {
	const longest = 200
	var visit func(place, name, cty.Path)
	visit = func(p place, n name, path cty.Path) {
		switch {
		case p.isIdle() || n.closed:
		case isPrimitive(p.value):
			text := textOf(p.value)
			isSteady := o.Plan.Prior.IsNull() || values.Identical(p.value, p.prior)
			if isSteady && text != "" && len(text) <= longest && o.MayShow(path) {
				mayName := p.value.Type() == cty.String &&
					(p.shape.IsField() || strings.EqualFold(values.Text(p.key), "name"))
				found = append(found, argument{n.path, text, mayName, p.shape.IsField() && p.shape.Field.Required})
			}
		case values.IsContainer(p.value) && p.hasFreeKeys():
			for _, child := range p.children() {
				if key := child.key.AsString(); isPlainName(key) && isPrimitive(child.value) {
					visit(child, name{path: n.path + "." + key}, path.Index(child.key))
				}
			}
		case values.IsContainer(p.value) &&
			(p.shape.Object != nil || p.value.LengthInt() == 1 && p.shape.Field.Nested != nil):
			for _, child := range p.children() {
				visit(child, n.enter(p, child), path.Index(child.key))
			}
		}
	}
	if o.Plan != nil {
		visit(rootOf(*o.Plan, o.Plan.Config, everywhere), name{}, nil)
	}
	rank := func(a argument) (rank int) {
		last := strings.ToLower(a.path[strings.LastIndex(a.path, ".")+1:])
		isReference := strings.HasSuffix(last, "id") || strings.HasSuffix(last, "arn")
		virtues := []bool{a.mayName, !isReference, last == "name", strings.HasSuffix(last, "name"), a.isRequired}
		for _, isGood := range virtues {
			if rank *= 2; !isGood {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(found, func(a, b argument) int {
		return cmp.Or(rank(a)-rank(b), strings.Count(a.path, ".")-strings.Count(b.path, "."))
	})
	return found
}
