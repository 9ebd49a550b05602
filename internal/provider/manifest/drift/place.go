package drift

import (
	"slices"

	"terraform.local/asplanned/internal/provider/tree"
)

// Options say what counts as drift.
type Options struct {
	// Manager is ours. A field that only it owns, and that the manifest does not
	// set, is drift: an apply would remove it.
	Manager string
	// Ignored are paths of the manifest whose changes do not count.
	Ignored []tree.Path
	// OtherVersion says that the object was read in another API version, where a
	// field that is missing or undeclared may only have moved.
	OtherVersion bool
}

// A place is one path of the manifest, with what is known about it.
type place struct {
	*Options
	path    tree.Path
	layout  Layout
	owner   Ownership
	rewrite rewrite
	// inCollection says that a Terraform map, list or set fixes the type here.
	inCollection bool
	// inAtomic says that an apply replaces this part, or one around it, as a whole.
	inAtomic bool
	// lacksExtra says that the baseline cannot tell the server's members from other people's.
	lacksExtra bool
	reordered  *[]tree.Path
}

func rootOf(object tree.Value, layout Layout, options Options) place {
	return place{Options: &options, layout: layout, owner: OwnershipOf(object, options.Manager)}
}

func (p place) field(name string) place {
	p.path, p.layout, p.owner, p.rewrite = p.path.Field(name), p.layout.Field(name), p.owner.Field(name), p.rewrite.Below[name]
	return p
}

func (p place) item(index int, owner Ownership) place {
	p.path, p.owner, p.rewrite = p.path.Index(index), owner, p.rewrite.item(index)
	return p
}

// entering returns the place for the inside of a declared object or list.
func (p place) entering(declared tree.Value) place {
	p.inCollection = p.inCollection || declared.IsCollection()
	atomic := p.owner.isWhole() && len(p.path) > 0
	if declared.Kind() == tree.List {
		atomic = !p.layout.IsKeyed()
	}
	if atomic && !p.inAtomic {
		p.inAtomic = true
		// Without a record, each default in a value that we wrote would look like drift.
		p.lacksExtra = p.lacksExtra && p.owner.Ours()
	}
	return p
}

func (p place) isIgnored() bool { return p.path.Within(p.Ignored) }

func (p place) ignoresBelow() bool {
	return p.path.LeadsToAny(p.Ignored)
}

// extraMembers returns what an apply would take from an object although the
// manifest does not set it: all in an atomic value, and elsewhere what only we own.
func (p place) extraMembers(declared, object tree.Value) tree.Fields {
	if p.OtherVersion || p.inAtomic && p.lacksExtra || !p.inAtomic && !p.owner.Ours() {
		return nil
	}
	var extra tree.Fields
	for name, member := range object.Fields() {
		if !declared.Get(name).IsNull() || slices.Contains(p.layout.Keys, name) {
			continue
		}
		if !p.inAtomic {
			member = ownedPart(member, p.owner.Field(name), p.layout.Field(name))
		}
		if member.IsNull() || p.path.Field(name).Within(p.Ignored) {
			continue
		}
		if extra == nil {
			extra = tree.Fields{}
		}
		extra[name] = member
	}
	return extra
}
