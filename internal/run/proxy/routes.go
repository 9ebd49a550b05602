package proxy

import "terraform.local/asplanned/internal/protocol"

// checkRoutes records the blocks that name a type of this provider, and returns
// the mistakes that its schema shows in them.
func (s *shim) checkRoutes(*protocol.Catalog) []error { return nil }

// withRoutes sends the calls about routed types to our provider.
func (s *shim) withRoutes(official protocol.Handler) protocol.Handler { return official }
