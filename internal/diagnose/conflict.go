package diagnose

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// A rivalry is another resource that writes or deletes what an object's configuration asks for.
type rivalry struct {
	cause Cause
	// rivals is empty if the other is no longer in the state.
	rivals  []*timeline.Object
	certain bool
}

func (v rivalry) apply(d Diagnosis) Diagnosis {
	d.Cause, d.Certain, d.Rivals, d.Equivalences = v.cause, v.certain, v.rivals, nil
	for _, rival := range v.rivals {
		d.CausedBy = append(d.CausedBy, rival.Address())
	}
	return d
}

func against(b neighbour, cause Cause, certain bool) (rivalry, bool) {
	return rivalry{cause, []*timeline.Object{b.Object}, certain}, true
}

// A contest is one planned change, as far as another resource could be behind it.
type contest struct {
	o *timeline.Object
	Change
	// extra is what the object holds and its plan drops, and lost what it should hold and does not.
	extra, lost atoms
	// isProved is set if no edit can be behind the change.
	isProved bool
}

// findRival looks for the resource that is behind a planned change. The rules go from the best evidence to the least.
func (r *reading) findRival(o *timeline.Object, c Change, isRefreshed bool) (rivalry, bool) {
	k := contest{o: o, Change: c, isProved: isRefreshed || r.AfterApply}
	isRemoval := values.IsBlank(c.After) || len(c.InDocument()) > 0
	if len(c.Path) == 0 || !k.isProved && values.IsBlank(c.Before) {
		return rivalry{}, false
	}
	argument := c.Path[:1]
	k.extra = contested(c, c.Before).without(atomsOf(values.At(o.Plan.Planned, argument)))
	k.lost = contested(c, c.After).without(atomsOf(values.At(o.Plan.Prior, argument)))
	if len(k.extra) == 0 && isRemoval {
		k.extra = contested(c, c.Before).without(contested(c, c.After)) // it differs from what is kept only in its mix
	}
	if !k.isProved && !isRemoval && !r.near().hasTwin(o) {
		return rivalry{}, false
	}
	around := r.near().around(o, k.extra)
	if v, ok := k.overwrittenByTwin(around); ok {
		return v, true
	}
	if v, ok := k.claimed(around, isRemoval); ok {
		return v, true
	}
	if !isRefreshed {
		return rivalry{}, false
	}
	return r.findEraser(k, around)
}

// contested returns the atoms of one side of a change, with the key under which they stand in a map.
func contested(c Change, side cty.Value) atoms {
	found := atomsOf(side)
	if last, ok := c.Path[len(c.Path)-1].(cty.IndexStep); ok && last.Key.Type() == cty.String && !side.IsNull() {
		found.add(last.Key)
	}
	return found
}

func (n *neighbours) hasTwin(o *timeline.Object) bool {
	own := n.profiles[o]
	return own != nil && slices.ContainsFunc(n.owning[own.id][:min(16, len(n.owning[own.id]))],
		func(other *timeline.Object) bool {
			return other != o && other.Type == o.Type
		})
}

// overwrittenByTwin finds another resource of the type that reads the same value, and wants it otherwise.
func (k contest) overwrittenByTwin(around []neighbour) (rivalry, bool) {
	argument := k.Path[:1]
	same := func(a, b cty.Value) bool {
		return slices.Equal(values.LeavesOf(values.At(a, argument)), values.LeavesOf(values.At(b, argument)))
	}
	for _, b := range around {
		if b.Type != k.o.Type || !same(b.state, k.o.Plan.Prior) || same(b.Plan.Planned, k.o.Plan.Planned) {
			continue
		}
		wantsExtra := k.extra.meets(atomsOf(values.At(b.Plan.Planned, argument)))
		bothUndo := b.Read != nil && !same(b.Read.Prior, b.Read.Result) && !same(b.state, b.Plan.Planned)
		switch {
		case b.bond == sameID:
			return against(b, TwoOwners, k.isProved || bothUndo)
		case wantsExtra && bothUndo:
			return against(b, TwoOwners, true)
		case wantsExtra && k.isProved && !same(b.state, b.Plan.Planned):
			return against(b, TwoOwners, true)
		case k.isProved && areTwins(k.o, b.Object, k.argument()):
			return against(b, TwoOwners, k.o.Previous != nil && cameAfter(applied(b.Object), k.o))
		}
	}
	return rivalry{}, false
}

// areTwins reports whether two resources of a type differ in one argument only, which does not name them.
// That is the given one, or any if that is "".
func areTwins(a, b *timeline.Object, argument string) bool {
	differing := byArgument(slices.DeleteFunc(diff(a.Plan.Config, b.Plan.Config), Change.isBetweenEmpties))
	if a.Type != b.Type || len(differing) != 1 {
		return false
	}
	name := differing[0][0].argument()
	isName := identifierName.MatchString(name) || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_name") ||
		strings.HasSuffix(name, "_arn") || name == "metadata"
	return name == argument || argument == "" && !isName &&
		len(atomsOf(a.Plan.Config)) > len(atomsOf(differing[0][0].Before))
}

// claimed finds the resource whose configuration asks for what the change would take away.
func (k contest) claimed(around []neighbour, isRemoval bool) (rivalry, bool) {
	var best neighbour
	bestScore := 0
	for _, b := range around {
		if score := k.claimBy(b, isRemoval); score > bestScore {
			best, bestScore = b, score
		}
	}
	if bestScore == 0 {
		return rivalry{}, false
	}
	// A resource that holds nothing but the contested value and what it belongs to can only be there to join the two.
	onlyJoins := len(best.configured.without(k.extra).without(best.shared)) == 0
	isFirm := best.bond > sharing && !best.isParent || onlyJoins
	cause := InlineAndStandalone
	if !isRemoval {
		cause = TwoOwners
	}
	return against(best, cause, isFirm && k.isProved)
}

// claimBy scores how well a neighbour accounts for the extra values, with 0 for not at all.
func (k contest) claimBy(b neighbour, isRemoval bool) int {
	asked := k.extra.within(b.configured)
	if b.id != "" && k.extra[b.id] && b.bond >= naming && !b.isParent {
		asked[b.id] = true
	}
	held := len(k.extra.within(atomsOf(b.state))) + len(k.extra.within(b.parts.without(b.configured)))
	isOwner := len(asked.without(b.identifiers)) == 0
	isTelling := slices.ContainsFunc(asked.sorted(), func(atom string) bool { return len(atom) >= 3 })
	switch {
	case len(asked) == 0 || 2*held < len(k.extra) && (len(asked) < 2 || b.bond == sharing):
		return 0
	case b.isParent && b.bond != sameID && !k.setsSameName(b):
		return 0 // what the object refers to only supplies values
	case b.bond == sharing && (isOwner || b.Type == k.o.Type):
		return 0
	case b.bond != sameID && k.hasOwnCopy(b):
		return 0
	case (!isTelling || !isRemoval && b.bond == sharing) && (!k.isProved || !k.setsSameName(b)):
		return 0
	}
	score := 4*held + 2*int(b.bond)
	if !isOwner {
		score++
	}
	return score
}

// hasOwnCopy reports whether a neighbour has the same attribute for itself, as most resources have their own tags.
func (k contest) hasOwnCopy(b neighbour) bool {
	if strings.HasPrefix(b.Type, k.o.Type+"_") && b.bond == naming && k.argument() != "tags" {
		return false
	}
	path := outsideSets(k.Path, k.o.Plan.Prior, k.o.Plan.Planned)
	isOwn := b.Type == k.o.Type || len(b.identifiers.without(atoms{b.id: true})) > 0 || k.argument() == "tags" ||
		k.argument() == "metadata"
	return isOwn && atomsOf(values.At(b.Plan.Config, path)).meets(k.extra)
}

// setsSameName reports whether a neighbour of another type configures an attribute with the contested one's name.
func (k contest) setsSameName(b neighbour) bool {
	fields := fieldsOn(k.o.Schema, k.Path)
	return b.Type != k.o.Type && len(fields) > 0 && b.bond >= naming && !b.isParent &&
		!values.IsBlank(values.Attribute(b.Plan.Config, fields[len(fields)-1].Name))
}
