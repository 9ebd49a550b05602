package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// neighbours finds the resources of a plan that may have to do with the same object on the server.
type neighbours struct {
	*graph
	profiles map[*timeline.Object]*profile
	// configuring lists the objects by each atom of their configurations, and owning by each of their identifiers.
	configuring, owning map[string][]*timeline.Object
	// lastApplied holds each provider's last call in the apply before the plan.
	lastApplied map[string]*timeline.Applied
}

// A profile is what an object that exists, or did until the refresh, is recognised by.
type profile struct {
	state      cty.Value
	id         string
	configured atoms
	// identifiers are those by which another resource would name this one.
	identifiers atoms
	// parts holds what stands before and after the last slash of each configured path.
	parts    atoms
	provider string
}

func (r *reading) near() *neighbours {
	if r.neighbours != nil {
		return r.neighbours
	}
	n := &neighbours{
		graph: r.graph, profiles: map[*timeline.Object]*profile{},
		configuring: map[string][]*timeline.Object{}, owning: map[string][]*timeline.Object{},
	}
	n.lastApplied = map[string]*timeline.Applied{}
	for _, o := range r.Planned {
		if call, last := applied(o), n.lastApplied[o.Provider.Address]; call != nil &&
			(last == nil || call.Order > last.Order) {
			n.lastApplied[o.Provider.Address] = call
		}
		if p := n.newProfile(o); p != nil {
			n.profiles[o] = p
			for atom := range p.configured {
				n.configuring[atom] = append(n.configuring[atom], o)
			}
			for atom := range p.parts.without(p.configured) {
				n.configuring[atom] = append(n.configuring[atom], o)
			}
			for atom := range p.identifiers {
				n.owning[atom] = append(n.owning[atom], o)
			}
		}
	}
	r.neighbours = n
	return n
}

var identifierName = regexp.MustCompile(`^(id|arn|name|self_link|uid|path|accessor)$`)

func (n *neighbours) newProfile(o *timeline.Object) *profile {
	if o.Plan == nil || o.Action() == contract.Delete || o.Listing.Deposed {
		return nil
	}
	state := o.Plan.Prior
	if state.IsNull() && o.Read != nil {
		state = o.Read.Prior
	}
	if !values.IsContainer(state) {
		return nil
	}
	p := &profile{state: state, id: textOf(values.Attribute(state, "id")), configured: atomsOf(o.Plan.Config),
		identifiers: atoms{}}
	for _, field := range o.Schema.Fields {
		// An attribute such as zone_id or function_name, in a type whose name ends in zone or function, is its own too.
		stem, _ := strings.CutSuffix(strings.TrimSuffix(field.Name, "_id"), "_name")
		if identifierName.MatchString(field.Name) || stem != field.Name && strings.HasSuffix(o.Type, "_"+stem) {
			p.identifiers[textOf(values.Attribute(state, field.Name))] = true
		}
	}
	delete(p.identifiers, "")
	if block := n.blocks[o]; block != nil && o.Inferred {
		for _, field := range o.Schema.Fields {
			if field.Block && len(block.DynamicBlocks(field.Name)) > 0 { // a plan's JSON leaves these out
				p.configured.add(values.Attribute(state, field.Name))
			}
		}
	}
	p.parts = atoms{}
	for atom := range p.configured {
		if i := strings.LastIndex(atom, "/"); i > 0 && i < len(atom)-1 && !strings.ContainsAny(atom, ": \n") {
			p.parts[atom[:i]], p.parts[atom[:i+1]], p.parts[atom[i+1:]] = true, true, true
		}
	}
	if p.provider = o.Provider.Address; n.blocks[o] != nil {
		p.provider += n.blocks[o].Provider().Address
	}
	return p
}

// isIdentifier reports whether either text names a resource of the plan. A change between such is a new reference.
func (n *neighbours) isIdentifier(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(n.owning[text]) > 0 })
}

// A bond says how firmly two resources have to do with one object.
type bond int

const (
	unrelated bond = iota
	// sharing resources both name a third one, or one has the other's name.
	sharing
	// naming is where one refers to the other.
	naming
	// sameID resources have one id.
	sameID
)

// A neighbour is another resource of the same provider configuration.
type neighbour struct {
	*timeline.Object
	*profile
	bond bond
	// isParent is set if it is the one that is referred to.
	isParent bool
	// shared holds the values that make the bond.
	shared atoms
}

// around lists an object's neighbours, the firmest first. contested holds
// the values that are fought over, which cannot also be what bonds the two.
func (n *neighbours) around(o *timeline.Object, contested atoms) (found []neighbour) {
	own := n.profiles[o]
	if own == nil {
		return nil
	}
	for _, other := range n.candidates(o, contested) {
		theirs := n.profiles[other]
		if other == o || theirs == nil || theirs.provider != own.provider {
			continue
		}
		if b := n.bondBetween(o, other, contested); b.bond != unrelated {
			found = append(found, b)
		}
	}
	slices.SortFunc(found, func(a, b neighbour) int {
		return cmp.Or(cmp.Compare(b.bond, a.bond), cmp.Compare(a.Address(), b.Address()))
	})
	return found
}

// candidates passes over a value that too many have, which keeps the work linear.
func (n *neighbours) candidates(o *timeline.Object, contested atoms) (found []*timeline.Object) {
	const mostHolders, mostAtoms = 16, 64
	own, seen := n.profiles[o], map[*timeline.Object]bool{}
	add := func(objects []*timeline.Object, most int) {
		for _, other := range objects {
			if len(objects) <= most && !seen[other] {
				found, seen[other] = append(found, other), true
			}
		}
	}
	for atom := range own.identifiers {
		add(n.configuring[atom], 16*mostHolders)
		add(n.owning[atom], mostHolders)
	}
	for _, from := range []atoms{contested, own.configured} {
		for _, atom := range from.sorted()[:min(len(from), mostAtoms)] {
			add(n.configuring[atom], mostHolders)
			add(n.owning[atom], mostHolders)
		}
	}
	for _, referred := range n.allReferred(o, n.origins(o, nil), exists) {
		add(referred.objects, mostHolders)
	}
	return found
}

func (n *neighbours) bondBetween(o, other *timeline.Object, contested atoms) neighbour {
	own, theirs := n.profiles[o], n.profiles[other]
	b := neighbour{Object: other, profile: theirs}
	namesOwn, namesTheirs := own.identifiers.within(theirs.configured), theirs.identifiers.within(own.configured)
	// Two resources that merely have the same name do not refer to each other.
	isNamed := len(namesOwn.without(contested).without(theirs.identifiers)) > 0 ||
		own.id != "" && theirs.parts[own.id] && !theirs.identifiers[own.id] && theirs.parts.meets(contested) ||
		n.refers(other, o)
	b.isParent = len(namesTheirs.without(contested).without(own.identifiers)) > 0 || n.refers(o, other)
	b.shared = own.configured.within(theirs.configured).without(contested)
	for atom := range b.shared {
		if len(n.owning[atom]) > 0 {
			b.bond = sharing
		}
	}
	switch {
	case own.id != "" && own.id == theirs.id && len(n.owning[own.id]) <= 16:
		b.bond = sameID
	case isNamed || b.isParent:
		b.bond = naming
	case len(b.shared) > 1 || len(b.shared) == 1 && o.Type == other.Type:
		b.bond = sharing
	}
	b.isParent = b.isParent && !isNamed
	return b
}

// refers reports whether an argument of one object refers to the other, and can mean no other instance.
func (n *neighbours) refers(from, to *timeline.Object) bool {
	return slices.ContainsFunc(n.origins(from, nil), func(origin tracer.Origin) bool {
		if origin.Block == nil || origin.Block != n.blocks[to] {
			return false
		}
		referred := n.referred(from, origin, exists)
		return referred != nil && len(referred.objects) == 1 && referred.objects[0] == to
	})
}

// applied returns the object's create or update in the apply before the plan, or nil.
func applied(o *timeline.Object) *timeline.Applied {
	if o.Previous == nil {
		return nil
	}
	return o.Previous.Apply
}

// cameAfter reports whether a call may have changed an object since that was last seen as planned.
func cameAfter(call *timeline.Applied, o *timeline.Object) bool {
	return call != nil && (applied(o) == nil || call.Order > applied(o).Order)
}

// wasFollowed reports whether the apply went on after an object with anything that could have touched it.
func (r *reading) wasFollowed(o *timeline.Object) bool {
	// The legacy SDK has read the object right after writing it, so there anything later is suspect.
	return applied(o).Legacy && cameAfter(r.near().lastApplied[o.Provider.Address], o) || r.config.HasProvisioners() ||
		slices.ContainsFunc(r.near().around(o, nil), func(b neighbour) bool { return cameAfter(applied(b.Object), o) })
}
