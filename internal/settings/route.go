package settings

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/text/suggest"
)

// A Route is a `route` block of the settings.
type Route struct {
	// Pattern is a resource type, or a pattern for path.Match.
	Pattern string
	// Options holds the block's arguments, each as plain JSON.
	Options map[string]json.RawMessage
	// Where is the block's file and line, as in asplanned.hcl:3.
	Where string
}

// Matches reports whether the block names a type, which must be one of ours.
func (b Route) Matches(resourceType string) bool {
	matched, _ := path.Match(b.Pattern, resourceType) // checkRoutes reports a malformed pattern
	return matched && family.Of(resourceType) != ""
}

// Types lists those of our types that the block names.
func (b Route) Types() []string {
	return slices.DeleteFunc(family.Types(), func(name string) bool { return !b.Matches(name) })
}

// Errorf returns an error that starts with the place and the header of the block.
func (b Route) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: route %q: %s", b.Where, b.Pattern, fmt.Sprintf(format, args...))
}

// checkRoutes returns the mistakes that show without any provider's schema. Each starts
// with its block's Where.
func checkRoutes(blocks []Route) []error {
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

func (b Route) checkPattern() error {
	if _, err := path.Match(b.Pattern, ""); err != nil {
		return b.Errorf(`this is not a valid pattern. Write a resource type, or a pattern such as "time_*".`)
	}
	if len(b.Types()) > 0 {
		return nil
	}
	names := append(family.Types(), "time_*", "kubernetes_*", "aws_*")
	return b.Errorf("asplanned has no such resource type.%s It has %s. For any other type, use a mend block.",
		suggest.DidYouMean(b.Pattern, names), strings.Join(family.Types(), ", "))
}
