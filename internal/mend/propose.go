package mend

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// Why Propose may have no mends. Each completes "no mend can be written, because".
var (
	ErrNoChange  = errors.New("the plan changes no known value of an existing object there")
	ErrUnknown   = errors.New("the new value is not known until the apply")
	ErrSensitive = errors.New("it would have to hold a sensitive value")
	ErrAmbiguous = errors.New("nothing that may be shown tells the object from another of its type")
)

// Propose returns the narrowest `skip` and `server_adds` mends that leave an object's planned changes out of
// its plan, each with the Where that WhereFor gives. With paths, it takes only the changes that overlap one.
// For an update that only makes computed values unknown, it returns `keep_known`.
//
// The mends claim that the server's value is right, which only the user can say, and they are not tested:
// only a real plan can show that they work. They hold nothing that o.MayShow refuses. The keys that a
// server adds to a sensitive value stand as digests, and any other change of one gives ErrSensitive.
func Propose(o *timeline.Object, others []*timeline.Object, paths ...cty.Path) ([]Mend, error) {
	if o.Plan == nil || values.Opaque(o.Plan.Prior) || values.Opaque(o.Plan.Planned) {
		return nil, ErrNoChange
	}
	root := rootOf(*o.Plan, o.Plan.Planned, cursor{active: anySpelling})
	root.planned = root.value
	replaces := o.Action() == contract.Replace
	var mends []Mend
	// The other changes usually follow from a configured one, so they count only if they stand alone.
	for _, isChange := range []func(place) bool{isConfiguredChange, isKnownChange, isAnyChange} {
		var err error
		if mends, err = (proposal{o, root, replaces, paths, isChange}).inside(root, name{}, nil); err != nil {
			return nil, err
		}
		if len(mends) > 0 {
			break
		}
	}
	if len(mends) == 0 && !replaces {
		// The user's word stands in for the apply that Suggest would need.
		vouched := *o
		vouched.Previous = new(timeline.Object)
		mends = Suggest(&vouched, contract.Converge)
	}
	if len(mends) == 0 {
		return nil, ErrNoChange
	}
	where, err := WhereFor(o, others)
	if err != nil {
		return nil, err
	}
	for i := range mends {
		mends[i].Type, mends[i].Where = o.Type, where
	}
	return mends, nil
}

// isAnyChange reports whether a plan changes a place, other than by leaving it to the provider.
func isAnyChange(p place) bool {
	return !values.Identical(p.prior, p.planned) && (p.planned.IsKnown() || !p.config.IsKnown())
}

// isKnownChange leaves out one kind of empty for another, which the legacy SDK mixes into any plan that has a change.
func isKnownChange(p place) bool {
	losesZero := values.IsEmpty(p.prior) && values.IsBlank(p.planned)
	gainsDefault := p.prior.IsNull() && values.IsEmpty(p.planned) && p.config.IsNull() && p.shape.IsField()
	return isAnyChange(p) && !losesZero && !gainsDefault
}

func isConfiguredChange(p place) bool { return !p.unset && isKnownChange(p) }

type proposal struct {
	object   *timeline.Object
	root     place
	replaces bool
	only     []cty.Path
	// isChange reports whether a place may hold a change that counts.
	isChange func(place) bool
}

// at returns the mends for a place, which has a name of its own.
func (r proposal) at(p place, n name, path cty.Path) ([]Mend, error) {
	isWanted := len(r.only) == 0 || slices.ContainsFunc(r.only, func(only cty.Path) bool {
		return overlaps(only, path)
	})
	// The plan of a replacement is that of a new object, which has none of what the server chose for the old one.
	forces := func(forcing cty.Path) bool { return overlaps(forcing, path) }
	followsReplacement := r.replaces && values.IsBlank(p.config) &&
		!slices.ContainsFunc(r.object.Plan.RequiresReplace, forces)
	switch {
	case !isWanted || followsReplacement || p.isIdle() || !r.isChange(p):
		return nil, nil
	case !p.planned.IsKnown():
		return nil, ErrUnknown
	}
	if keys := addedKeys(p); len(keys) > 0 {
		for i, key := range keys {
			// A digest also keeps a star in a key from being a pattern.
			if !r.object.MayShow(path) || strings.Contains(key, "*") || key == "" {
				keys[i] = digestOf(key)
			}
		}
		slices.Sort(keys)
		return []Mend{{Path: n.path, Kind: ServerAdds(slices.Compact(keys))}}, nil
	}
	if mends, err := r.inside(p, n, path); !errors.Is(err, errWhole) {
		return mends, err
	}
	switch {
	case !p.config.IsWhollyKnown():
		return nil, ErrUnknown
	case !r.object.MayShow(path):
		return nil, ErrSensitive
	}
	// The plan of a block also depends on what else changes, so the configuration is steadier. But it may hold what
	// the plan does not show, such as a text of which the provider stores a hash.
	to := cty.UnknownAsNull(p.planned)
	if !r.object.Inferred && !p.config.IsNull() && !slices.ContainsFunc(values.Diff(p.config, to), isHidden) {
		to = p.config
	}
	return []Mend{{Path: n.path, Kind: Skip{From: asLiteral(p.prior, p.shape), To: asLiteral(to, p.shape)}}}, nil
}

func isHidden(d values.Difference) bool { return !values.IsBlank(d.Before) }

// errWhole says that a change can only be skipped as a whole.
var errWhole = errors.New("the change cannot be divided")

// inside returns the mends for the parts of a place.
func (r proposal) inside(p place, n name, path cty.Path) ([]Mend, error) {
	if p.hasFreeKeys() && values.IsContainer(p.prior) && values.HasKeys(p.prior) {
		return r.underKeys(p, n, path)
	}
	if !sameOutline(p.planned, p.prior) {
		return nil, errWhole
	}
	var all []Mend
	hasElements := !values.HasKeys(p.value) || isMapOfObjects(p.shape)
	for _, child := range p.children() {
		if hasElements && (!values.SameKind(child.prior, child.planned) || !values.HasKeys(child.value)) {
			if r.isChange(child) || isAbsent(child.prior) {
				return nil, errWhole
			}
			continue
		}
		find, inner := r.at, path.Index(child.key)
		if hasElements {
			find = r.inside
		}
		if p.value.Type().IsSetType() {
			inner = path.Index(child.prior)
		}
		mends, err := find(child, n.enter(p, child), inner)
		switch {
		case err != nil:
			return nil, err
		case !hasElements || len(all) == 0:
			all = append(all, mends...)
		case len(mends) > 0 && !slices.EqualFunc(all, mends, Mend.Equal):
			return nil, errWhole
		}
	}
	if hasElements && p.value.LengthInt() > 1 && slices.ContainsFunc(all, r.reachesFurther) {
		return nil, errWhole
	}
	return all, nil
}

// reachesFurther reports whether a skip would also hide the same edit of an element that has no such change now.
func (r proposal) reachesFurther(m Mend) bool {
	if _, isSkip := m.Kind.(Skip); !isSkip {
		return false
	}
	var found Outcome
	root := r.root
	root.cursor = cursorFor(&m)
	couldChange := func(k Skip, p place) bool { return k.startsAt(p) && !k.covers(p) }
	root.editSkipped(&found, couldChange, func(p place) cty.Value { return p.value })
	return len(found.Acted) > 0
}

// underKeys returns mends for single keys of a map or a dynamic value, if each key can stand in a path.
func (r proposal) underKeys(p place, n name, path cty.Path) (all []Mend, err error) {
	p.editKeys(func(child place) cty.Value {
		key, inner := child.key.AsString(), path.Index(child.key)
		switch {
		case err != nil || !r.isChange(child):
		case !isPlainName(key) || !r.object.MayShowKeys(inner):
			err = errWhole
		default:
			var mends []Mend
			mends, err = r.at(child, name{path: n.path + "." + key}, inner)
			all = append(all, mends...)
		}
		return child.value
	})
	return all, err
}

// addedKeys returns the keys that only the prior value of an argument has, if it is otherwise as planned.
func addedKeys(p place) (keys []string) {
	if p.unset || !p.planned.IsWhollyKnown() || (ServerAdds{}).check(attribute{shape: p.shape}) != nil {
		return nil
	}
	merged := withServersKeys(p, "", func(key string) bool {
		keys = append(keys, key)
		return true
	})
	if !values.Identical(merged, p.prior) {
		return nil
	}
	return keys
}

// overlaps is values.Overlap, but takes any element of a set for any other: its value is its only name, and that
// changes.
func overlaps(a, b cty.Path) bool {
	for i := range min(len(a), len(b)) {
		first, second := values.KeyOf(a[i]), values.KeyOf(b[i])
		if first.Type().IsPrimitiveType() && second.Type().IsPrimitiveType() && !first.RawEquals(second) {
			return false
		}
	}
	return true
}
