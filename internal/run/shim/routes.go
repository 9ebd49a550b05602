package shim

import (
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/wire/protocol"
)

// checkRoutes records the blocks that name a type of this provider, and returns
// the mistakes that its schema shows in them.
func (s *shim) checkRoutes(catalog *protocol.Catalog) []error {
	var mistakes []error
	for _, block := range s.config.Settings.Routes {
		review := route.ReviewOf(block, s.config.Address, s.config.Version, catalog)
		if review.Matched {
			s.recorder.Send(record.Entry{Matched: block.Origin})
		}
		if review.Notice != "" {
			s.recorder.Send(record.Entry{Notice: review.Notice})
		}
		mistakes = append(mistakes, review.Mistakes...)
	}
	return mistakes
}

// withRoutes sends the calls about routed types to our provider.
func (s *shim) withRoutes(official protocol.Handler) protocol.Handler {
	return route.Handler(s.config.Settings.Routes, route.Locked{
		Provider: route.Provider{Protocol: s.official.Protocol, Send: official},
		Address:  s.config.Address,
		Version:  s.config.Version,
		Catalog:  s.schemas.catalog,
	}, s.startOurs)
}

func (s *shim) startOurs() (route.Provider, error) {
	process, err := s.children.start(s.config.OurProvider, false)
	if err != nil {
		return route.Provider{}, err
	}
	ours := s.children.running(process)
	return route.Provider{Protocol: ours.Protocol, Send: ours.send}, nil
}
