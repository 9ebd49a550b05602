package adopt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
type router map[routeKey]foundRoute

type routeKey struct {
	module     *module
	connection connection
}

type foundRoute struct {
	route *route
	err   error
}

// find returns the route, or the reason why there is no safe one.
func (r router) find(m *module, c connection) (*route, error) {
	key := routeKey{m, c}
	found, ok := r[key]
	if !ok {
		found.route, found.err = r.search(m, c)
		r[key] = found
	}
	return found.route, found.err
}

func (r router) search(m *module, c connection) (*route, error) {
	if err := m.canRequireUs(); err != nil {
		return nil, err
	}
	if c.family == timeFamily {
		return &route{module: m}, nil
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
	mirrors, err := missingMirrors(m, c, configurations)
	return &route{module: m, mirrors: mirrors}, err
}

func configuresAnything(b *block) bool {
	return slices.ContainsFunc(settingsOf(b), func(s setting) bool { return !isMeta(s.name) })
}

// fromCallers routes through every call of a child module. With a placeholder,
// an empty provider block, each must pass the configuration explicitly.
func (r router) fromCallers(m *module, c connection, placeholder bool) (*route, error) {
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

func (r router) throughCall(found *route, parent *module, b *block, c connection, placeholder bool) error {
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

// missingMirrors gives each provider block a mirror in its own file, so that the
// two are read, overridden and ignored by version control together.
func missingMirrors(m *module, c connection, configurations []*block) ([]newBlock, error) {
	for _, b := range configurations {
		if names := unhonoured(string(c.family), b.syntax.Body); len(names) > 0 {
			return nil, fmt.Errorf("its provider block at %s sets %s, which asplanned does not honour", b, strings.Join(names, ", "))
		}
	}
	primaries := keep(configurations, func(b *block) bool { return !b.file.override })
	if len(primaries) > 1 && len(primaries) < len(configurations) {
		return nil, fmt.Errorf("its provider is declared at %s and at %s, and overridden as well", primaries[0], primaries[1])
	}
	var wanted []newBlock
	if len(primaries) == 0 {
		if c.alias != "" {
			return nil, fmt.Errorf("%s is not configured here; run adopt in the root module that passes it", c)
		}
		if len(m.callers) == 0 && !m.looksLikeRoot() {
			return nil, fmt.Errorf("there is no provider %q block, so this may be a module that gets one from its caller; "+
				"run adopt in the root module, or run `terraform init` here first if this is it", c.family)
		}
		for _, host := range m.hosts(byTerraform | byOpenTofu) {
			host.text = mirrorText(c, nil, host.file.newline())
			wanted = append(wanted, host)
		}
	}
	// An override replaces our nested block whole, so its mirror holds the sum.
	var settings []setting
	for _, b := range configurations {
		if !b.file.override {
			settings = nil
		}
		settings = overridden(settings, settingsOf(b))
		wanted = append(wanted, newBlock{b.file, b.syntax.Range(), mirrorText(c, settings, b.file.newline())})
	}
	return withoutPresent(wanted, m.ourConfigurations(c.mirrorAlias()), c, len(configurations) == 0)
}

// A differenceError says that a mirror and its original have come apart.
type differenceError struct {
	mirror     *block
	connection connection
	// onlyCopy says that the original is gone.
	onlyCopy bool
}

func (e *differenceError) Error() string {
	return fmt.Sprintf("%s at %s differs from the configuration of %s; make the two equal", ourReference(e.connection.mirrorAlias()), e.mirror, e.connection)
}

// withoutPresent drops the mirrors that are already there. One that has come to
// differ is not overwritten, since that would move the resources that use it.
func withoutPresent(wanted []newBlock, present []*block, c connection, onlyCopy bool) ([]newBlock, error) {
	for _, b := range present {
		i := slices.IndexFunc(wanted, func(w newBlock) bool {
			return w.file == b.file || !w.file.override && !b.file.override && w.file.readers&b.file.readers != 0
		})
		if i < 0 || b.syntax == nil || !sameCode(b.file.text(b.syntax.Range()), wanted[i].text) {
			return nil, &differenceError{b, c, onlyCopy}
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	return wanted, nil
}

// looksLikeRoot reports a sign that Terraform is run in this folder. Only then
// does a missing provider block mean settings from the environment.
func (m *module) looksLikeRoot() bool {
	hasBackend := func(b *block) bool { return len(b.nested("backend", "type"))+len(b.nested("cloud")) > 0 }
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(m.dir, name))
		return err == nil
	}
	return len(m.providers) > 0 || slices.ContainsFunc(m.settings, hasBackend) ||
		slices.ContainsFunc([]string{".terraform", ".terraform.lock.hcl", "terraform.tfstate"}, exists)
}
