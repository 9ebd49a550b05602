package install

import (
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/release"
)

// offersOurProvider reports whether init asks an installation method for our provider.
func offersOurProvider(m cliconfig.Method) bool {
	included := len(m.Include) == 0 || slices.ContainsFunc(m.Include, matchesOurAddress)
	return included && !slices.ContainsFunc(m.Exclude, matchesOurAddress)
}

// matchesOurAddress reads an address pattern. One without a host means the public registry.
func matchesOurAddress(pattern string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(release.Address, "/"),
		func(want, part string) bool { return want == "*" || strings.EqualFold(want, part) })
}
