package route

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A Review is what one locked provider's schema says about a block.
type Review struct {
	// Matched is set if the block routes a type of that provider.
	Matched bool
	// Notice may be empty.
	Notice string
	// Mistakes each start with the block's Where.
	Mistakes []error
}

// ReviewOf judges a block against the provider at an address. version is empty if
// it is not known.
func ReviewOf(b settings.Route, address, version string, catalog *protocol.Catalog) Review {
	var review Review
	var namesakes []string
	for _, name := range slices.DeleteFunc(b.Types(), func(name string) bool { return !catalog.Has(name) }) {
		if officialFamily(address) != family.Of(name) {
			namesakes = append(namesakes, name)
			continue
		}
		review.Matched = true
		locked, err := catalog.Resource(name)
		if err == nil {
			err = ourOutlines()[name].fits(outlineOf(locked))
		}
		if err != nil {
			review.Mistakes = append(review.Mistakes, b.Errorf("%s cannot be routed under %s: %v. That version could not open the state that "+
				"our resource writes. Upgrade the provider (or asplanned, if the provider is newer), switch with `asplanned adopt`, or do not route this type.",
				name, providerName(address, version), err))
		}
	}
	if len(namesakes) > 0 && address != release.Address {
		review.Notice = fmt.Sprintf("%s: route %q leaves %s of %s alone, since that is not the official provider.",
			b.Origin, b.Pattern, strings.Join(namesakes, ", "), address)
	}
	return review
}

// providerName returns a name such as "hashicorp/aws 4.8.0".
func providerName(address, version string) string {
	_, source, _ := strings.Cut(address, "/")
	return strings.TrimSpace(source + " " + version)
}
