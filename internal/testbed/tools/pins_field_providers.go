package tools

// The further providers of the public reports in internal/e2e/field, which find them with Lookup.
var (
	_ = pinProvider("consul", "2.23.0", "compare")
	_ = pinProvider("dns", "3.5.0", "compare")
	_ = pinProvider("helm", "2.0.1", "compare")
	_ = pinProvider("helm", "2.0.2", "compare")
	_ = pinProvider("helm", "2.1.2", "compare")
	_ = pinProvider("helm", "3.0.2", "compare")
	_ = pinProvider("helm", "3.1.2", "compare")
	_ = pinProvider("kubernetes", "2.16.1", "compare")
	_ = pinProvider("postgresql", "1.26.0", "compare")
	_ = pinProvider("vault", "3.0.1", "compare")
)
