package shim

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/layer"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/wire/protocol"
)

// checkMends records the blocks that name a type of this provider, and returns
// the mistakes that its schema shows in them.
func (s *shim) checkMends(catalog *protocol.Catalog) []error {
	var mistakes []error
	allTypes := sync.OnceValue(catalog.Resources)
	for _, m := range s.config.Settings.Mends {
		types := []string{m.Type}
		if m.IsPattern() {
			types = slices.DeleteFunc(slices.Clone(allTypes()), func(name string) bool { return !m.Names(name) })
		}
		if len(types) == 0 || !catalog.Has(types[0]) {
			continue
		}
		err := m.CheckAny(types, s.schemas.resource)
		if err != nil && strings.HasPrefix(m.Type, "*") {
			continue // it may be meant for another provider
		}
		s.recorder.Send(record.Entry{Matched: m.Origin})
		if s.isRouted(m.Type) {
			s.notice(m, "does nothing, because a route block hands the type to asplanned's own resource. Remove the mend")
			continue
		}
		if err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

// withMends applies the mends to the calls about their types.
func (s *shim) withMends(next protocol.Handler) protocol.Handler {
	mends := s.config.Settings.Mends
	if len(mends) == 0 {
		return next
	}
	return layer.New(layer.Options{
		Mends: mends, Schema: s.schemas.resource, Report: s.recordOutcome, Excludes: s.isRouted,
		Destroys: s.config.Destroys,
	}, next)
}

func (s *shim) isRouted(resourceType string) bool {
	return route.Routed(s.config.Settings.Routes, s.config.Address, resourceType)
}

func (s *shim) recordOutcome(outcome mend.Outcome) {
	for _, m := range outcome.Acted {
		s.recorder.Send(record.Entry{Acted: m.Origin})
	}
	for _, aside := range outcome.Aside {
		s.recorder.Send(record.Entry{StoodAside: aside.Mend.Origin})
		s.notice(*aside.Mend, "stood aside, because "+string(aside.Reason))
	}
}

func (s *shim) notice(m mend.Mend, text string) {
	s.recorder.Send(record.Entry{Notice: fmt.Sprintf("%s: mend %q %q %s", m.Origin, m.Type, m.Path, text)})
}
