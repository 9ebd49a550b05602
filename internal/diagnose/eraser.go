package diagnose

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/schema"
)

// findEraser looks for the resource that has taken away what the refresh no longer finds.
func (r *reading) findEraser(k contest, around []neighbour) (rivalry, bool) {
	later := slices.DeleteFunc(slices.Clone(around), func(b neighbour) bool {
		return !cameAfter(applied(b.Object), k.o)
	})
	for _, b := range later {
		call := applied(b.Object)
		switch {
		case call.Prior.IsNull() && b.isParent && applied(k.o) == nil:
			return against(b, TakenAlong, true) // it was made anew under a resource that already referred to it
		case removedAtoms(call.ApplyCall).without(b.configured).meets(k.lost):
			return against(b, InlineAndStandalone, true)
		}
	}
	if len(later) > 0 {
		isAlone := len(later) == 1 || later[1].bond < later[0].bond
		// Only the legacy SDK reads an object back in its apply. Of another, the refresh is the first true sight.
		wasSeen := applied(k.o) == nil || applied(k.o).Legacy && len(k.lost) > 0
		b := later[0]
		if isAlone && (b.bond == sameID || k.couldOwn(b) || areTwins(k.o, b.Object, k.argument()) ||
			wasSeen && b.Type != k.o.Type) {
			return against(b, ChangedByLater, b.bond == sameID && wasSeen)
		}
	}
	if r.AfterApply {
		return rivalry{}, false
	}
	has := func(b neighbour, argument string) bool {
		return b.isParent && r.blocks[b.Object] != nil && r.blocks[b.Object].Lifecycle(argument) != nil
	}
	likely := slices.DeleteFunc(slices.Clone(around), func(b neighbour) bool {
		return !k.couldOwn(b) || has(b, "ignore_changes")
	})
	if len(likely) > 1 {
		likely = slices.DeleteFunc(likely, func(b neighbour) bool { return !isNamedByItsKind(k.o, b) })
	}
	if len(likely) == 1 {
		cause := InlineAndStandalone
		if likely[0].bond == sameID || likely[0].Type == k.o.Type {
			cause = TwoOwners
		} else if has(likely[0], "replace_triggered_by") {
			cause = TakenAlong
		}
		return against(likely[0], cause, false)
	}
	return rivalry{}, false
}

// isNamedByItsKind reports whether an object names a neighbour in an argument such as `role` or `group_id`.
// Of two resources that it joins, that is mostly the one to which it belongs.
func isNamedByItsKind(o *timeline.Object, b neighbour) bool {
	kind := b.Type[strings.LastIndex(b.Type, "_")+1:]
	return slices.ContainsFunc([]string{kind, kind + "_id", kind + "_name"}, func(name string) bool {
		return b.identifiers[textOf(values.Attribute(o.Plan.Config, name))]
	})
}

func removedAtoms(call contract.ApplyCall) atoms {
	return atomsOf(call.Prior).without(atomsOf(call.Planned))
}

// couldOwn reports whether a neighbour has an argument that covers what the object has lost.
func (k contest) couldOwn(b neighbour) bool {
	const fewestShared = 3
	switch {
	case len(k.lost) == 0:
		return false
	case b.Type == k.o.Type:
		return b.bond == sameID || len(k.Path) == 0 && areTwins(k.o, b.Object, "")
	case b.bond == sameID && !b.isParent && len(b.shared) >= fewestShared:
		return true
	case b.bond == sharing:
		return strings.Contains(b.Type, "exclusive") && len(b.shared) > 0 && listsSuch(b, k.o)
	default:
		return b.isParent && listsSuch(b, k.o)
	}
}

// listsSuch reports whether a neighbour decides a whole collection of things like the object, going by their names.
func listsSuch(b neighbour, o *timeline.Object) bool {
	words := strings.Split(o.Type, "_")[1:]
	return slices.ContainsFunc(b.Schema.Fields, func(f *schema.Field) bool {
		configured := values.Attribute(b.Plan.Config, f.Name)
		isLeftAlone := (f.Computed || b.GuessedSchema) && configured.IsNull() || f.Block && values.IsBlank(configured)
		if !f.Configurable() || !f.Type.IsCollectionType() || isLeftAlone || f.Name == "tags" || f.Name == "metadata" {
			return false
		}
		sharedFields := 0
		for _, name := range b.Schema.Shape().Key(f.Name).Index(0).Names() {
			if o.Schema.Field(name) != nil {
				sharedFields++
			}
		}
		return sharedFields >= 3 || slices.ContainsFunc(strings.Split(f.Name, "_"), func(word string) bool {
			return slices.ContainsFunc(words, func(own string) bool { return singular(own) == singular(word) })
		})
	})
}

func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}

// findRemover looks for the resource that has deleted an object.
func (r *reading) findRemover(o *timeline.Object) (rivalry, bool) {
	n := r.near()
	own := n.profiles[o]
	if own == nil {
		return rivalry{}, false
	}
	for _, other := range r.Watched {
		if other.Type == o.Type && cameAfter(other.Delete, o) && own.id != "" &&
			textOf(values.Attribute(other.Delete.Prior, "id")) == own.id {
			if o.Previous != nil && r.blocks[o] != nil && r.blocks[o].Lifecycle("create_before_destroy") != nil {
				return rivalry{DeletedWithOld, []*timeline.Object{o}, true}, true
			}
			return rivalry{cause: DeletedWithOld, certain: true}, true
		}
	}
	around := n.around(o, nil)
	for _, b := range around {
		if cameAfter(applied(b.Object), o) && b.Type == o.Type && (b.bond == sameID || areTwins(o, b.Object, "")) {
			return against(b, TwoOwners, b.bond == sameID)
		}
	}
	return r.findEraser(contest{o: o, lost: own.configured, isProved: true}, around)
}
