// Package route hands resource types of an official provider to ours. The CLI goes
// on seeing the official provider, with its address and its schema.
package route

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/text/suggest"
)

// A Block is a `route` block of the settings.
type Block struct {
	// Pattern is a resource type, or a pattern for path.Match.
	Pattern string
	// Options holds the block's arguments, each as plain JSON.
	Options map[string]json.RawMessage
	// Where is the block's file and line, as in asplanned.hcl:3.
	Where string
}

// matches reports whether the block names a type, which must be one of ours.
func (b Block) matches(resourceType string) bool {
	matched, _ := path.Match(b.Pattern, resourceType) // Check reports a malformed pattern
	return matched && family.Of(resourceType) != ""
}

// types lists those of our types that the block names.
func (b Block) types() []string {
	return slices.DeleteFunc(family.Types(), func(name string) bool { return !b.matches(name) })
}

func (b Block) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: route %q: %s", b.Where, b.Pattern, fmt.Sprintf(format, args...))
}

// Check returns the mistakes that show without any provider's schema. Each starts
// with its block's Where.
func Check(blocks []Block) []error {
	var mistakes []error
	for i, block := range blocks {
		if err := block.checkPattern(); err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		mistakes = append(mistakes, block.checkOptions(blocks[:i])...)
	}
	return mistakes
}

func (b Block) checkPattern() error {
	if _, err := path.Match(b.Pattern, ""); err != nil {
		return b.errorf(`this is not a valid pattern. Write a resource type, or a pattern such as "time_*".`)
	}
	if len(b.types()) > 0 {
		return nil
	}
	names := append(family.Types(), "time_*", "kubernetes_*", "aws_*")
	return b.errorf("asplanned has no such resource type.%s It has %s. For any other type, use a mend block.",
		suggest.DidYouMean(b.Pattern, names), strings.Join(family.Types(), ", "))
}

// Routed reports whether the blocks hand a type of the provider at an address to ours.
func Routed(blocks []Block, providerAddress, resourceType string) bool {
	return slices.ContainsFunc(blocks, func(b Block) bool { return b.matches(resourceType) }) &&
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
