package adopt

import (
	"errors"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/release"
)

// An adoption gathers what the adopted resources need, to add each thing once.
type adoption struct {
	result *Result
	finder *wiringFinder
	taken  map[*wiring]bool
	// required maps each module that needs our provider to the aliases it receives.
	required map[*module][]string
	passes   map[*block][]string
}

func adoptTree(t *tree, only selection, result *Result) {
	a := adoption{result: result, finder: newWiringFinder(), taken: map[*wiring]bool{}, required: map[*module][]string{}, passes: map[*block][]string{}}
	result.Left = t.unfollowed
	for _, m := range t.modules {
		for _, r := range m.resources {
			if only.takes(m, r.kind, r.address) {
				a.adoptResource(m, r)
			}
		}
		a.adoptFunctions(m, only)
	}
	for m, aliases := range a.required {
		m.addEntry(aliases)
	}
	for call, entries := range a.passes {
		call.addPasses(sorted(entries))
	}
}

// A site is a block that says, or by default implies, which provider a resource uses.
type site struct {
	block *block
	// written is its provider argument, if it has one.
	written *reference
}

// sites lists the blocks to edit, or says why one of them cannot be read.
func (r *resource) sites() ([]site, error) {
	var sites []site
	for _, b := range append(blocksDeciding(r.blocks, "provider"), r.imports...) {
		s := site{block: b}
		if attribute := b.attribute("provider"); attribute != nil {
			ref, ok := parseReference(attribute.Expr)
			if !ok {
				return nil, fmt.Errorf("the provider argument at %s is not a plain reference", b)
			}
			s.written = &ref
		} else if b.Type == "import" && len(r.blocks) > 0 {
			continue // it follows its resource
		}
		sites = append(sites, s)
	}
	return sites, nil
}

func (r *resource) finding(reason string) Finding {
	return slices.Concat(r.blocks, r.imports)[0].finding(r.address, reason)
}

// adopted reports that Adopt has pointed the site at our provider.
func (s site) adopted() bool {
	if s.written == nil || s.block.file.whyNotEditable != "" {
		return false
	}
	_, added := s.block.file.addedAt(s.written.whole.End.Byte)
	_, _, changed := s.block.file.formerAt(s.written.whole.End.Byte)
	return s.written.first == release.Name && (added || changed)
}

// errByHand says that the user has pointed a resource at our provider already.
var errByHand = errors.New("adopted by hand")

// connection returns the official configuration that the site uses, or used.
func (s site) connection(m *module, f family) (connection, error) {
	localName, alias := string(f), ""
	if s.written != nil {
		localName, alias = s.written.first, s.written.second
	}
	switch source := m.source(localName); {
	case s.adopted():
		return connectionOf(f, alias), nil
	case isOurs(source) || localName == release.Name:
		return connection{}, errByHand
	case !f.publishedAs(source):
		return connection{}, fmt.Errorf("its provider is %s, not hashicorp/%s", source, f)
	case s.block.file.whyNotEditable != "":
		return connection{}, s.block.checkEditable()
	case s.written != nil && !plainPattern.MatchString(s.block.file.text(s.written.names)):
		return connection{}, fmt.Errorf("the provider argument at %s is not a plain reference", s.block)
	case f == timeFamily && s.written != nil && s.block.file.key(*s.written) != "":
		return connection{}, fmt.Errorf("the provider argument at %s has an instance key", s.block)
	}
	return connection{f, alias}, nil
}

func (s site) point(c connection) {
	f, ours := s.block.file, ourReference(c.ourAlias())
	if s.written == nil {
		s.block.addFirst("provider = " + ours)
		return
	}
	names, end := s.written.names, s.written.whole.End.Byte
	f.replace(names.Start.Byte, names.End.Byte, ours)
	f.replace(end, end, " "+wasOpen+f.text(names)+commentClose)
}

// adoptResource edits all of a resource's blocks or none. One that is adopted
// already is wired again, since its module may have gained a caller.
func (a *adoption) adoptResource(m *module, r *resource) {
	sites, err := r.sites()
	connections, wirings := make([]connection, len(sites)), make([]*wiring, len(sites))
	for i := 0; i < len(sites) && err == nil; i++ {
		if connections[i], err = sites[i].connection(m, supported[r.kind]); err == nil {
			wirings[i], err = a.finder.find(m, connections[i])
		}
	}
	if err != nil {
		if !errors.Is(err, errByHand) {
			a.result.Left = append(a.result.Left, r.finding(err.Error()))
		}
		return
	}
	moved := ""
	for i, s := range sites {
		a.take(wirings[i])
		if !s.adopted() {
			s.point(connections[i])
			moved = ourReference(connections[i].ourAlias())
		}
	}
	if moved != "" {
		a.result.Moved = append(a.result.Moved, r.finding("to "+moved))
	}
}

func (a *adoption) take(r *wiring) {
	if a.taken[r] {
		return
	}
	a.taken[r] = true
	aliases := a.required[r.module]
	if r.received != "" {
		aliases = append(aliases, r.received)
	}
	a.required[r.module] = aliases
	a.result.Warnings = append(a.result.Warnings, r.warnings...)
	for _, copied := range r.copies {
		copied.file.addBlockAfter(copied.after, copied.text)
	}
	for _, h := range r.missingPasses {
		a.passes[h.call] = append(a.passes[h.call], h.entry)
	}
	for _, upstream := range r.upstream {
		a.take(upstream)
	}
}

func (a *adoption) adoptFunctions(m *module, only selection) {
	timeName, ok := m.timeName()
	if !ok {
		return
	}
	for _, call := range m.functionCalls() {
		if call.provider != timeName && call.provider != release.Name || !only.takes(m, call.function, call.address()) {
			continue
		}
		found, err := a.finder.find(m, connection{family: timeFamily})
		switch {
		case call.provider == release.Name:
			if err == nil {
				a.take(found) // a run that was killed may have left it without the entry
			}
		case err != nil:
			a.result.Left = append(a.result.Left, call.finding(err.Error()))
		case call.file.whyNotEditable != "":
			a.result.Left = append(a.result.Left, call.finding(call.file.Path+" "+call.file.whyNotEditable))
		case !m.ownsFunctionCalls():
			a.result.Left = append(a.result.Left, call.finding(
				"you have required asplanned in this module yourself, so --undo could not tell this call from yours; write provider::asplanned::"+call.function))
		default:
			a.take(found)
			call.redirect(release.Name)
			a.result.Moved = append(a.result.Moved, call.finding("to "+release.Name))
		}
	}
}
