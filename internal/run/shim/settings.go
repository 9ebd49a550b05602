package shim

import (
	"context"
	"slices"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/wire/protocol"
)

// answerSchema passes the provider's schema on. It is a command's first call, so
// a mistake in the settings stops the CLI here, before anything is planned.
func (s *shim) answerSchema(ctx context.Context, request []byte) ([]byte, error) {
	reply, err := s.schemas.ask(ctx, protocol.GetSchema, request)
	if err != nil {
		return nil, err
	}
	if len(s.config.Settings.Routes)+len(s.config.Settings.Mends) == 0 {
		return reply, nil
	}
	catalog, err := s.schemas.catalog()
	if err != nil {
		// The CLI shows the provider's own error. If there is none, routes and mends
		// fail the calls for which they need the schema.
		return reply, nil //nolint:nilerr // see above
	}
	s.recorder.Send(record.Entry{Schema: s.config.Address})
	additions := protocol.NewCall(protocol.GetSchema, s.official.Protocol).Reply
	mistakes := slices.Concat(s.checkRoutes(catalog), s.checkMends(catalog))
	for _, mistake := range mistakes {
		s.recorder.Send(record.Entry{Mistake: mistake.Error()})
	}
	if len(mistakes) > 0 {
		additions.AddError(protocol.Diagnostic{Summary: "asplanned has stopped this command", Detail: "see its message at the end"})
	}
	route.AskForDestroyPlans(additions, s.config.Settings.Routes, s.config.Address)
	// One encoded message after another reads as the two merged.
	added, err := additions.Marshal()
	return append(reply, added...), err
}
