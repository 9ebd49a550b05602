package adopt

import (
	"errors"
	"slices"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// An adoption gathers what the adopted resources need, to add each thing once.
type adoption struct {
	result *Result
	finder *wiringFinder
	taken  map[*wiring]bool
	// required maps each module that needs our provider to the aliases it receives.
	required map[*module][]string
	passes   map[*block][]string
	moved    []*resource
	// diverged holds the causes that are listed already.
	diverged map[error]bool
}

func adoptTree(t *tree, only selection, result *Result) {
	a := adoption{
		result: result, finder: newWiringFinder(),
		taken: map[*wiring]bool{}, required: map[*module][]string{}, passes: map[*block][]string{}, diverged: map[error]bool{},
	}
	result.Left = t.computedSources
	t.findGenerators()
	for _, m := range t.modules {
		a.checkAdopted(m)
		for _, r := range m.resources {
			if only.takes(m, r.kind, r.address) {
				a.adoptResource(m, r)
			}
		}
		a.adoptFunctions(m, only)
	}
	for _, remote := range t.remote {
		at := remote.block.finding("module."+remote.call.name,
			"it is a remote module; for one of our types in it, use a route")
		result.Left = append(result.Left, at)
		if err := checkAddedPasses(remote.call.parent, remote.block); err != nil {
			a.listDiverged(at, err)
		}
	}
	a.reportConsequences(t)
	for m, aliases := range a.required {
		m.addEntry(aliases)
	}
	for call, entries := range a.passes {
		call.addPasses(sorted(entries))
	}
}

// checkAdopted finds the wiring again for each configuration that an earlier run gave
// the module, whatever uses it now. That adds what a new override file or caller lacks.
func (a *adoption) checkAdopted(m *module) {
	check := func(b *block, alias string) {
		c, ok := connectionOf(alias)
		if !ok || c.family == family.Time {
			return
		}
		if found, err := a.findAdopted(m, c); err != nil {
			a.listDiverged(b.finding(ourReference(alias), ""), err)
		} else {
			a.take(found)
		}
	}
	for _, b := range m.providers {
		if _, added := b.added(); added && b.Labels[0] == release.Name {
			check(b, b.alias())
		}
	}
	for _, alias := range m.receivedAliases() {
		check(m.firstBlock(), alias)
	}
}

func (a *adoption) findAdopted(m *module, c connection) (*wiring, error) {
	if err := m.checkOriginalNotGenerated(c.family); err != nil {
		return nil, err
	}
	return a.finder.find(m, c)
}

func (a *adoption) findForNew(r *resource, c connection) (*wiring, error) {
	if err := r.module.checkNotGenerated(r.kind); err != nil {
		return nil, err
	}
	found, err := a.finder.find(r.module, c)
	if err != nil {
		return nil, err
	}
	return found, found.refusesMore
}

// A takeoverError may only mean that the user has made a copy their own.
type takeoverError interface {
	error
	isDeliberate() bool
}

// listDiverged lists each cause once, at the first place that it affects.
func (a *adoption) listDiverged(at Finding, cause error) {
	if takeover, ok := errors.AsType[takeoverError](cause); ok && takeover.isDeliberate() {
		return
	}
	if a.diverged[cause] {
		return
	}
	a.diverged[cause] = true
	at.Reason = cause.Error()
	a.result.Diverged = append(a.result.Diverged, at)
}

// adoptResource edits all of a resource's blocks or none. One that is adopted
// already is wired again, since its module may have gained a caller.
func (a *adoption) adoptResource(m *module, r *resource) {
	sites, err := r.sites()
	connections, wirings := make([]connection, len(sites)), make([]*wiring, len(sites))
	for i := 0; i < len(sites) && err == nil; i++ {
		connections[i], err = sites[i].connection(r)
		switch {
		case err != nil:
		case sites[i].adopted():
			wirings[i], err = a.findAdopted(m, connections[i])
		default:
			wirings[i], err = a.findForNew(r, connections[i])
		}
	}
	if err != nil {
		switch {
		case errors.Is(err, errByHand):
		case slices.ContainsFunc(sites, site.adopted):
			a.listDiverged(r.finding(""), err)
		default:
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
		a.moved = append(a.moved, r)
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
		found, err := a.finder.find(m, connection{family: family.Time})
		switch {
		case call.provider == release.Name:
			if err == nil {
				a.take(found) // a run that was killed may have left it without the entry
			}
		case err != nil:
			a.result.Left = append(a.result.Left, call.finding(err.Error()))
		case len(m.generators) > 0:
			a.result.Left = append(a.result.Left, call.finding(m.checkNotGenerated().Error()))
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
