package contract

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// A PlanCall is one decoded call of PlanResourceChange, with its reply. Prior is
// null for a create, and Config for a destroy.
type PlanCall struct {
	Schema                 *schema.Object
	Prior, Config, Planned cty.Value
	RequiresReplace        []cty.Path
	// Legacy is set by the legacy SDK, from which Terraform tolerates some violations.
	Legacy bool
}

// An ApplyCall is one decoded call of ApplyResourceChange, with its reply. Prior
// is null for a create, and Planned for a delete.
type ApplyCall struct {
	Schema                         *schema.Object
	Prior, Config, Planned, Result cty.Value
	// Legacy is set by the legacy SDK, from which Terraform tolerates some violations.
	Legacy bool
	// Failed is set if the reply holds an error. Its result may then be partial.
	Failed bool
}

// A ReadCall is one decoded call of ReadResource, with its reply. Result is null
// if the object is gone.
type ReadCall struct {
	Schema        *schema.Object
	Prior, Result cty.Value
}
