package adopt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// inUse holds, for each module, the aliases of our provider that something will
// still use after the undo. The default configuration is "".
type inUse map[*module]map[string]bool

// An undoing takes resources back, and notes what those that stay still need.
type undoing struct {
	result *Result
	finder *wiringFinder
	used   inUse
}

func undoTree(t *tree, only selection, result *Result) {
	used := inUse{}
	u := undoing{result, newWiringFinder(), used}
	for _, m := range t.modules {
		for _, r := range m.resources {
			u.undoResource(m, r, only.takes(m, r.kind, r.address))
		}
		u.undoFunctions(m, only)
		used.addHandWritten(m)
	}
	// A call loses an alias only if no module behind it needs that one.
	for _, m := range t.modules {
		for _, c := range m.calls {
			for _, b := range c.blocks {
				b.removePasses(func(alias string) bool {
					return slices.ContainsFunc(c.children, func(child *module) bool { return used[child][alias] })
				})
			}
		}
		removeUnused(m, used[m])
	}
	result.StillUsed = len(used) > 0
}

// add notes a use of an alias in a module, and in the callers that pass it.
func (used inUse) add(m *module, alias string) {
	if used[m][alias] {
		return
	}
	if used[m] == nil {
		used[m] = map[string]bool{}
	}
	used[m][alias] = true
	for _, c := range m.callers {
		for _, b := range c.blocks {
			passes, _ := b.passes()
			for _, p := range passes {
				if p.child.first == release.Name && p.child.second == alias {
					used.add(c.parent, p.parent.second)
				}
			}
		}
	}
}

// addHandWritten notes the provider blocks that the user wrote for our provider,
// and the configurations that the user passes to modules.
func (used inUse) addHandWritten(m *module) {
	for _, c := range m.calls {
		for _, b := range c.blocks {
			passes, _ := b.passes()
			for _, p := range passes {
				if p.parent.first == release.Name && !b.addedPass(p) {
					used.add(m, p.parent.second)
				}
			}
		}
	}
	for _, b := range m.providers {
		if _, added := b.added(); b.Labels[0] == release.Name && !added {
			used.add(m, b.alias())
		}
	}
}

func (u *undoing) undoResource(m *module, r *resource, selected bool) {
	sites, _ := r.sites() // Adopt has not touched a resource that it cannot read
	sites = filter(sites, func(s site) bool { return s.written != nil && s.written.first == release.Name })
	if len(sites) == 0 {
		return
	}
	formerFamily := sites[0].formerConnection(r).family
	var obstacle error
	for i := 0; i < len(sites) && selected && obstacle == nil; i++ {
		obstacle = u.checkUndoable(m, r, sites[i])
	}
	if obstacle != nil {
		u.result.Left = append(u.result.Left, r.finding(obstacle.Error()))
	}
	for _, s := range sites {
		if obstacle != nil || !selected {
			u.used.add(m, s.written.second)
		} else {
			s.restore()
		}
	}
	if obstacle == nil && selected {
		u.result.Moved = append(u.result.Moved, r.finding("back to hashicorp/"+string(formerFamily)))
	}
}

// checkUndoable returns the reason why a site must stay ours, or nil.
func (u *undoing) checkUndoable(m *module, r *resource, s site) error {
	if !s.adopted() {
		return errors.New("its provider line is not one that adopt wrote; remove it yourself, then undo again")
	}
	if strings.HasPrefix(s.written.second, "kubernetes-alpha") {
		return nil // release 0.2.0 adopted these, and their comments say all that it takes to restore them
	}
	c := s.formerConnection(r)
	if c.ourAlias() != s.written.second {
		return fmt.Errorf("it has been moved from %s to %s since it was adopted; write its provider line yourself, then undo again",
			ourReference(c.ourAlias()), ourReference(s.written.second))
	}
	_, err := u.finder.find(m, c)
	if difference, ok := errors.AsType[*differenceError](err); ok {
		if difference.originalGone {
			return err
		}
		u.result.Warnings = append(u.result.Warnings, r.finding(fmt.Sprintf(
			"it goes back to %s, which has come to differ from its copy at %s; check that both reach the same place", difference.connection, difference.copied)))
	}
	return nil
}

// formerConnection returns the configuration that the site uses once it is restored.
func (s site) formerConnection(r *resource) connection {
	former, _, _ := s.block.file.formerAt(s.written.whole.End.Byte)
	_, alias, _ := strings.Cut(strings.Trim(former, `"`), ".")
	return connection{family.Of(r.kind), alias}
}

func (s site) restore() {
	f, end := s.block.file, s.written.whole.End.Byte
	if former, commentEnd, changed := f.formerAt(end); changed {
		f.replace(s.written.names.Start.Byte, s.written.names.End.Byte, former)
		f.replace(end, commentEnd, "")
		return
	}
	marker, _ := f.addedAt(end)
	s.block.removeFirst(s.block.attribute("provider").Range, marker)
}

func (u *undoing) undoFunctions(m *module, only selection) {
	timeName, required := m.timeName()
	for _, call := range m.functionCalls() {
		if call.provider != release.Name {
			continue
		}
		selected := only.takes(m, call.function, call.address()) && m.ownsFunctionCalls() && call.file.whyNotEditable == ""
		if selected && required {
			call.redirect(timeName)
			u.result.Moved = append(u.result.Moved, call.finding("back to hashicorp/time"))
			continue
		}
		u.used.add(m, "")
		if selected {
			u.result.Left = append(u.result.Left, call.finding("the module does not require hashicorp/time; add it to required_providers, then undo again"))
		}
	}
}

// removeUnused removes the copies, aliases and entry that nothing needs any more.
func removeUnused(m *module, used map[string]bool) {
	for _, b := range m.providers {
		if _, added := b.added(); added && b.Labels[0] == release.Name && !used[b.alias()] {
			b.remove(filter(m.providers, func(original *block) bool { return original.Labels[0] != release.Name })...)
		}
	}
	for _, e := range m.entries() {
		marker, added := e.added()
		switch {
		case !added:
		case len(used) == 0:
			m.removeEntry(e, marker)
		default:
			e.setAliases(filter(e.aliases(), func(alias string) bool { return used[alias] }))
		}
	}
}
