package proxy

import "context"

type probeKey struct{}

// isProbe reports whether the diagnosis made a call, rather than the CLI.
func isProbe(ctx context.Context) bool { return ctx.Value(probeKey{}) != nil }
