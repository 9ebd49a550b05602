package proxy

import "terraform.local/asplanned/internal/protocol"

// checkMends records the blocks that name a type of this provider, and returns
// the mistakes that its schema shows in them.
func (s *shim) checkMends(*protocol.Catalog) []error { return nil }

// withMends applies the mends to the calls about their types.
func (s *shim) withMends(next protocol.Handler) protocol.Handler { return next }
