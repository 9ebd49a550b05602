// Package settings reads asplanned.hcl, in which a provider's team tells the
// checker what it cannot work out for itself.
package settings

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
)

// A Resource is what the settings say about one resource type, evaluated. The
// zero value is for a type without settings.
type Resource struct {
	// Hints holds values to try first, by schema path, such as "rule.status".
	Hints map[string][]scenario.Value
	// Fixed holds top-level arguments that have this value in every step, are
	// never unknown, and are never shrunk.
	Fixed map[string]scenario.Value
	// ImportID makes the import ID of an object from its state. It is nil if the
	// settings give no template.
	ImportID func(state cty.Value) (string, error)
}
