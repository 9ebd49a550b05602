package tools

// Released providers in which the checker must find known faults.
var (
	RandomProviderWithCrash   = pinProvider("random", "3.1.0", "test", "compare")
	RandomProviderWithShuffle = pinProvider("random", "3.6.0", "test", "compare")
)

// The newest providers that need no network, on which the checker must report
// nothing false.
var (
	RandomProvider    = pinProvider("random", "3.9.0", "compare")
	TLSProvider       = pinProvider("tls", "4.3.0", "compare")
	NullProvider      = pinProvider("null", "3.3.0", "test", "bench", "compare")
	CloudInitProvider = pinProvider("cloudinit", "2.4.0", "compare")
)
