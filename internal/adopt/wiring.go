package adopt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// A wiring is what must be added so that our provider, in one module, reaches
// the same cluster or account as one official configuration does there. Finding
// a wiring changes nothing; adoption.take does.
type wiring struct {
	module *module
	// copies are our provider blocks that the module still lacks.
	copies []newBlock
	// received is the alias under which callers pass the configuration, if they do.
	received string
	// missingPasses are the entries that the callers' module blocks still lack.
	missingPasses []missingPass
	upstream      []*wiring
	warnings      []Finding
	// refusesMore is the reason why no further resource may use a wiring that is in place.
	refusesMore error
}

type newBlock struct {
	file  *file
	after hcl.Range
	text  string
}

type missingPass struct {
	call  *block
	entry string
}

// A wiringFinder finds each wiring once.
type wiringFinder struct {
	found       map[wiringKey]foundWiring
	mockedAbove map[*module]error
}

func newWiringFinder() *wiringFinder {
	return &wiringFinder{map[wiringKey]foundWiring{}, map[*module]error{}}
}

type wiringKey struct {
	module     *module
	connection connection
}

type foundWiring struct {
	wiring *wiring
	err    error
}

// find returns the wiring, or the reason why there is no safe one.
func (r *wiringFinder) find(m *module, c connection) (*wiring, error) {
	key := wiringKey{m, c}
	found, ok := r.found[key]
	if !ok {
		found.wiring, found.err = r.search(m, c)
		r.found[key] = found
	}
	return found.wiring, found.err
}

func (r *wiringFinder) search(m *module, c connection) (*wiring, error) {
	if err := m.checkCanAddEntry(); err != nil {
		return nil, err
	}
	if err := m.checkNotMocked(c); err != nil {
		return nil, err
	}
	if c.family == family.Time {
		return &wiring{module: m}, r.checkCallersNotMocked(m, c)
	}
	configurations := m.configurations(c)
	for _, b := range configurations {
		if err := b.checkEditable(); err != nil {
			return nil, fmt.Errorf("its provider block is at %s, and %w", b, err)
		}
	}
	if !slices.ContainsFunc(configurations, configuresAnything) && (len(m.callers) > 0 || slices.Contains(m.receivedAliases(), c.ourAlias())) {
		return r.fromCallers(m, c, len(configurations) > 0)
	}
	return copyIn(m, c, configurations)
}

// checkCallersNotMocked asks checkNotMocked of every module above m, for the time family,
// whose default configuration is inherited without a wiring.
func (r *wiringFinder) checkCallersNotMocked(m *module, c connection) error {
	for _, caller := range m.callers {
		err, known := r.mockedAbove[caller.parent]
		if !known {
			err = cmp.Or(caller.parent.checkNotMocked(c), r.checkCallersNotMocked(caller.parent, c))
			r.mockedAbove[caller.parent] = err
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

// An aliasTakenError says that a child module configures an alias of ours that it would have to receive.
type aliasTakenError struct{ ours *block }

func (e *aliasTakenError) Error() string {
	return fmt.Sprintf("%s is already another configuration, at %s", ourReference(e.ours.alias()), e.ours)
}

// isDeliberate reports that the block is the user's own.
func (e *aliasTakenError) isDeliberate() bool {
	_, added := e.ours.added()
	return !added
}

// fromCallers wires through every call of a child module. With a placeholder,
// an empty provider block, each must pass the configuration explicitly.
func (r *wiringFinder) fromCallers(m *module, c connection, placeholder bool) (*wiring, error) {
	found := &wiring{module: m, received: c.ourAlias()}
	if taken := m.ourConfigurations(found.received); len(taken) > 0 {
		return nil, &aliasTakenError{taken[0]}
	}
	if err := m.checkCanReceive(found.received); err != nil {
		return nil, err
	}
	for _, caller := range m.callers {
		if len(filter(caller.blocks, func(b *block) bool { return b.file.Override && b.attribute("source") != nil })) > 0 {
			return nil, fmt.Errorf("an override file changes the source of module.%s at %s", caller.name, caller.blocks[0])
		}
		for _, b := range blocksDeciding(caller.blocks, "providers") {
			if err := r.throughCall(found, caller.parent, b, c, placeholder); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (r *wiringFinder) throughCall(found *wiring, parent *module, b *block, c connection, placeholder bool) error {
	if err := b.checkEditable(); err != nil {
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
		return isOfficial(c.family, found.module.source(p.child.first)) && p.child.second == c.alias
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
	found.refusesMore = cmp.Or(found.refusesMore, upstream.refusesMore)

	child, value := ourReference(c.ourAlias()), ourReference(outer.ourAlias())+key
	i := slices.IndexFunc(passes, func(p pass) bool { return p.child.first == release.Name && p.child.second == c.ourAlias() })
	if i < 0 {
		found.missingPasses = append(found.missingPasses, missingPass{b, child + " = " + value})
	} else if !sameCode(b.file.text(passes[i].parent.whole), value) {
		return wrongPassError(b, value, child)
	}
	return nil
}

func wrongPassError(call *block, value, child string) error {
	return fmt.Errorf("the call at %s passes something other than %s as %s", call, value, child)
}

// checkAddedPasses requires that a call passes ours beside the matching official configuration.
// It needs none of the module's files, which are out of reach once it has become remote.
func checkAddedPasses(parent *module, b *block) error {
	passes, _ := b.passes()
	for _, ours := range filter(passes, b.addedPass) {
		c, ok := connectionOf(ours.child.second)
		if !ok {
			continue
		}
		outer, key := connection{family: c.family}, ""
		for _, p := range passes {
			if isOfficial(c.family, parent.source(p.parent.first)) && p.child.second == c.alias {
				outer.alias, key = p.parent.second, b.file.key(p.parent)
			}
		}
		if value := ourReference(outer.ourAlias()) + key; !sameCode(b.file.text(ours.parent.whole), value) {
			return wrongPassError(b, value, ourReference(c.ourAlias()))
		}
	}
	return nil
}
