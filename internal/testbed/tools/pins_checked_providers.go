package tools

// Released providers in which the checker must find known faults.
var (
	RandomProviderWithCrash   = pinProvider("random", "3.1.0", "test", "compare")
	RandomProviderWithShuffle = pinProvider("random", "3.6.0", "test", "compare")
)

// The newest providers that need no network, on which the checker must report
// nothing false.
var (
	RandomProvider    = pinProvider("random", "3.9.0", "test", "compare")
	TLSProvider       = pinProvider("tls", "4.3.0", "test", "compare")
	NullProvider      = pinProvider("null", "3.3.0", "test", "bench", "compare")
	CloudInitProvider = pinProvider("cloudinit", "2.4.0", "test", "compare")
)

// Releases on either side of a published upgrade fault.
var (
	RandomProvider341 = pinProvider("random", "3.4.1", "compare")
	RandomProvider342 = pinProvider("random", "3.4.2", "compare")
	RandomProvider343 = pinProvider("random", "3.4.3", "compare")
	TLSProvider410    = pinProvider("tls", "4.1.0", "compare")
	TLSProvider420    = pinProvider("tls", "4.2.0", "compare")
	TLSProvider421    = pinProvider("tls", "4.2.1", "compare")
)

// Further providers that the checker and `asplanned run` are tried on.
var (
	VaultProvider = pinProvider("vault", "5.9.0", "test", "compare")
	LocalProvider = pinProvider("local", "2.9.0", "test", "compare")
)
