package adopt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/release"
)

// A route is what must be added so that our provider, in one module, reaches
// the same cluster or account as one official configuration does there. Finding
// a route changes nothing; adoption.take does.
type route struct {
	module *module
	// mirrors are our provider blocks that the module still lacks.
	mirrors []newBlock
	// received is the alias under which callers hand the configuration in, if they do.
	received string
	// handovers are the entries that the callers' module blocks still lack.
	handovers []handover
	upstream  []*route
	warnings  []Finding
}

type newBlock struct {
	file  *file
	after hcl.Range
	text  string
}

type handover struct {
	call  *block
	entry string
}

// A router finds each route once.
type router struct {
	found      map[routeKey]foundRoute
	timeGuards map[*module]error
}

func newRouter() *router { return &router{map[routeKey]foundRoute{}, map[*module]error{}} }

type routeKey struct {
	module     *module
	connection connection
}

type foundRoute struct {
	route *route
	err   error
}

// find returns the route, or the reason why there is no safe one.
func (r *router) find(m *module, c connection) (*route, error) {
	key := routeKey{m, c}
	found, ok := r.found[key]
	if !ok {
		found.route, found.err = r.search(m, c)
		r.found[key] = found
	}
	return found.route, found.err
}

func (r *router) search(m *module, c connection) (*route, error) {
	if err := m.canRequireUs(); err != nil {
		return nil, err
	}
	if err := m.guardedByTests(c); err != nil {
		return nil, err
	}
	if c.family == timeFamily {
		return &route{module: m}, r.untested(m, c)
	}
	configurations := m.configurations(c)
	for _, b := range configurations {
		if err := b.editable(); err != nil {
			return nil, fmt.Errorf("its provider block is at %s, and %w", b, err)
		}
	}
	if len(m.callers) > 0 && !slices.ContainsFunc(configurations, configuresAnything) {
		return r.fromCallers(m, c, len(configurations) > 0)
	}
	return mirrorIn(m, c, configurations)
}

// untested asks guardedByTests of every module above m, for the time family,
// whose default configuration is inherited without a route.
func (r *router) untested(m *module, c connection) error {
	for _, caller := range m.callers {
		err, known := r.timeGuards[caller.parent]
		if !known {
			err = cmp.Or(caller.parent.guardedByTests(c), r.untested(caller.parent, c))
			r.timeGuards[caller.parent] = err
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func configuresAnything(b *block) bool {
	return slices.ContainsFunc(settingsOf(b), func(s setting) bool { return !isMeta(s.name) })
}

// fromCallers routes through every call of a child module. With a placeholder,
// an empty provider block, each must pass the configuration explicitly.
func (r *router) fromCallers(m *module, c connection, placeholder bool) (*route, error) {
	found := &route{module: m, received: c.mirrorAlias()}
	if taken := m.ourConfigurations(found.received); len(taken) > 0 {
		return nil, fmt.Errorf("%s is already another configuration, at %s", ourReference(found.received), taken[0])
	}
	if err := m.canReceive(found.received); err != nil {
		return nil, err
	}
	for _, caller := range m.callers {
		if len(keep(caller.blocks, func(b *block) bool { return b.file.override && b.attribute("source") != nil })) > 0 {
			return nil, fmt.Errorf("an override file changes the source of module.%s at %s", caller.name, caller.blocks[0])
		}
		for _, b := range deciding(caller.blocks, "providers") {
			if err := r.throughCall(found, caller.parent, b, c, placeholder); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (r *router) throughCall(found *route, parent *module, b *block, c connection, placeholder bool) error {
	if err := b.editable(); err != nil {
		return fmt.Errorf("its module is called at %s, and %w", b, err)
	}
	passes, ok := b.passes()
	if !ok {
		return fmt.Errorf("the providers argument at %s is not a plain map", b)
	}
	// A default configuration that is not passed is inherited, also where the call
	// passes others.
	outer, key := c, ""
	if i := slices.IndexFunc(passes, func(p pass) bool {
		return c.family.publishedAs(found.module.source(p.child.first)) && p.child.second == c.alias
	}); i >= 0 {
		outer.alias, key = passes[i].parent.second, b.file.key(passes[i].parent)
	} else if c.alias != "" {
		return fmt.Errorf("the call at %s does not pass %s", b, c)
	} else if placeholder {
		return fmt.Errorf("its module has an empty provider %q block, and the call at %s passes none; remove that block", c.family, b)
	}
	upstream, err := r.find(parent, outer)
	if err != nil {
		return err
	}
	found.upstream = append(found.upstream, upstream)

	child, value := ourReference(c.mirrorAlias()), ourReference(outer.mirrorAlias())+key
	i := slices.IndexFunc(passes, func(p pass) bool { return p.child.first == release.Name && p.child.second == c.mirrorAlias() })
	if i < 0 {
		found.handovers = append(found.handovers, handover{b, child + " = " + value})
	} else if !sameCode(b.file.text(passes[i].parent.whole), value) {
		return fmt.Errorf("the call at %s passes something other than %s as %s", b, value, child)
	}
	return nil
}
