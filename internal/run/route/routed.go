// Package route hands resource types of an official provider to ours. The CLI goes
// on seeing the official provider, with its address and its schema.
package route

import (
	"slices"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
)

// Routed reports whether the blocks hand a type of the provider at an address to ours.
func Routed(blocks []settings.Route, providerAddress, resourceType string) bool {
	return slices.ContainsFunc(blocks, func(b settings.Route) bool { return b.Matches(resourceType) }) &&
		officialFamily(providerAddress) == family.Of(resourceType)
}

// officialFamily returns the name of a provider in HashiCorp's or OpenTofu's
// namespace, and "" for anybody else's. Any host will do, since private registries
// serve the official providers under their own.
func officialFamily(providerAddress string) family.Family {
	address, err := tfaddr.ParseProviderSource(providerAddress)
	if err != nil || (address.Namespace != "hashicorp" && address.Namespace != "opentofu") {
		return ""
	}
	return family.Family(address.Type)
}
