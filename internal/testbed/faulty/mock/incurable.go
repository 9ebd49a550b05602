package mock

import (
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// incurable has a type for each cause of public reports for which no mend is safe.
func incurable() map[string]resource {
	input := func() *schema.Object { return object(optional("input", cty.String)) }
	return map[string]resource{
		"mock_not_taken": {
			schema: object(optional("enabled", cty.Bool)),
			server: at(map[string]change{"enabled": swap(cty.True, cty.False)}),
		},
		"mock_default_not_taken": {
			schema: object(optionalComputed("enabled", cty.Bool)),
			server: at(map[string]change{"enabled": swap(cty.True, cty.False)}),
			plan: func(plan *contract.PlanCall) {
				if plan.Config.GetAttr("enabled").IsNull() {
					plan.Planned = with(plan.Planned, "enabled", cty.True)
				}
			},
		},
		"mock_not_echoed": {
			schema: input(),
			server: at(map[string]change{"input": text(func(string) string { return "***" })}),
		},
		"mock_server_adds": {
			schema: input(),
			server: at(map[string]change{"input": swap(noText, cty.StringVal("all"))}),
		},
		"mock_usage_refused": {
			schema: object(optional("usage", cty.List(cty.String))),
			legacy: true,
			server: at(map[string]change{"usage": swap(cty.ListValEmpty(cty.String), cty.ListVal([]cty.Value{cty.StringVal("sign")}))}),
		},
		"mock_set_mismatch": {
			schema: object(block("recipient", schema.Set, requiredName())),
			server: at(map[string]change{"recipient.name": swap(cty.StringVal("b"), cty.StringVal("c"))}),
		},
		"mock_vanished": {
			schema: input(),
			result: func(_, stored cty.Value) cty.Value { return cty.NullVal(stored.Type()) },
		},
		"mock_action_changed": {
			schema: input(),
			plan: func(plan *contract.PlanCall) {
				if plan.Config.GetAttr("input").IsKnown() {
					plan.RequiresReplace = append(plan.RequiresReplace, cty.GetAttrPath("input"))
				}
			},
		},
		// An unknown id would replace the dependents at every update.
		"mock_id_changed": {
			schema: input(),
			server: func(object cty.Value) cty.Value { return with(object, "id", digest(object.GetAttr("input"))) },
		},
		// The stale serial is listed as forcing a replacement, which an unknown one would then do.
		"mock_listed_serial": {
			schema: object(optional("input", cty.String), computed("serial", cty.String)),
			server: func(object cty.Value) cty.Value { return with(object, "serial", digest(object.GetAttr("input"))) },
			plan: func(plan *contract.PlanCall) {
				plan.Planned = keepPrior(*plan, "serial")
				plan.RequiresReplace = append(plan.RequiresReplace, cty.GetAttrPath("serial"))
			},
		},
		// A null id would hide that the object cannot be found again.
		"mock_id_unknown": {
			schema: input(),
			result: func(planned, _ cty.Value) cty.Value { return planned },
		},
	}
}
