package shim

import (
	"fmt"
	"slices"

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
	for _, m := range s.config.Settings.Mends {
		if !catalog.Has(m.Type) {
			continue
		}
		s.recorder.Send(record.Entry{Matched: m.Where})
		if s.isRouted(m) {
			s.notice(m, "does nothing, because a route block hands the type to asplanned's own resource. Remove the mend")
			continue
		}
		resource, err := s.schemas.resource(m.Type)
		if err == nil {
			err = m.Check(resource.Object)
		} else {
			err = fmt.Errorf("%s: %w", m.Where, err)
		}
		if err != nil {
			mistakes = append(mistakes, err)
		}
	}
	return mistakes
}

// withMends applies the mends to the calls about their types.
func (s *shim) withMends(next protocol.Handler) protocol.Handler {
	mends := slices.DeleteFunc(slices.Clone(s.config.Settings.Mends), s.isRouted)
	if len(mends) == 0 {
		return next
	}
	return layer.New(layer.Options{Mends: mends, Schema: s.schemas.resource, Report: s.recordOutcome}, next)
}

func (s *shim) isRouted(m mend.Mend) bool {
	return route.Routed(s.config.Settings.Routes, s.config.Address, m.Type)
}

func (s *shim) recordOutcome(outcome mend.Outcome) {
	for _, m := range outcome.Acted {
		s.recorder.Send(record.Entry{Acted: m.Where})
	}
	for _, aside := range outcome.Aside {
		s.recorder.Send(record.Entry{StoodAside: aside.Mend.Where})
		s.notice(*aside.Mend, "stood aside, because "+string(aside.Reason))
	}
}

func (s *shim) notice(m mend.Mend, text string) {
	s.recorder.Send(record.Entry{Notice: fmt.Sprintf("%s: mend %q %q %s", m.Where, m.Type, m.Path, text)})
}
