package tools

// Releases on either side of a published upgrade fault.
var (
	RandomProvider341 = pinProvider("random", "3.4.1", "compare")
	RandomProvider342 = pinProvider("random", "3.4.2", "compare")
	RandomProvider343 = pinProvider("random", "3.4.3", "compare")
	TLSProvider410    = pinProvider("tls", "4.1.0", "compare")
	TLSProvider420    = pinProvider("tls", "4.2.0", "compare")
	TLSProvider421    = pinProvider("tls", "4.2.1", "compare")
)
