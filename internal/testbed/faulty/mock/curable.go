package mock

import (
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

var (
	noText      = cty.NullVal(cty.String)
	unknownText = cty.UnknownVal(cty.String)
	lower       = text(strings.ToLower)
)

// curable has a type for each cause of public reports that a mend is meant for.
func curable() map[string]resource {
	return map[string]resource{
		"mock_null_zero":               nullZero(),
		"mock_reordered":               reordered(),
		"mock_respelt":                 respelt(),
		"mock_legacy_respelt":          legacyRespelt(),
		"mock_respelt_plan":            respeltPlan(),
		"mock_flipping_default":        flippingDefault(),
		"mock_computed_changed":        computedChanged(false),
		"mock_legacy_changed":          computedChanged(true),
		"mock_unknown_misread":         unknownMisread(),
		"mock_unknown_defaulted":       unknownDefaulted(),
		"mock_left_unknown":            leftUnknown(),
		"mock_unknown_every_plan":      unknownEveryPlan(),
		"mock_left_unknown_every_plan": leftUnknownEveryPlan(),
		"mock_stale_start":             staleStart(),
	}
}

// nullZero's server mixes up null and empty, in both directions.
func nullZero() resource {
	network := nested("network", schema.Single, optional("subnet", cty.String), optional("public", cty.Bool))
	zeros := cty.ObjectVal(map[string]cty.Value{"subnet": cty.StringVal(""), "public": cty.False})
	return resource{
		schema:     object(optional("prefix", cty.String), optional("enabled", cty.Bool), optional("tags", cty.Map(cty.String)), network),
		replacedBy: []string{"prefix"},
		server: at(map[string]change{
			"prefix":  swap(cty.StringVal(""), noText),
			"enabled": swap(cty.NullVal(cty.Bool), cty.False),
			"tags":    swap(cty.MapValEmpty(cty.String), cty.NullVal(cty.Map(cty.String))),
			"network": swap(cty.NullVal(zeros.Type()), zeros),
		}),
	}
}

// reordered's server sorts a list, and a list of blocks that it gives a serial.
func reordered() resource {
	return resource{
		schema: object(optional("groups", cty.List(cty.String)), block("member", schema.List, requiredName(), computed("serial", cty.String))),
		server: at(map[string]change{"groups": sorted, "member": sorted}),
	}
}

// respelt's server lower-cases a name in every kind of nesting.
func respelt() resource {
	fields := func() []*schema.Field {
		return []*schema.Field{requiredName(), optional("weight", cty.Number), computed("serial", cty.String)}
	}
	changes := map[string]change{"tags": lower, "hosts": lower, "manifest.spec.name": lower, "rule.filter.name": lower}
	for _, parent := range []string{"one", "many", "unique", "named", "rule", "member"} {
		changes[parent+".name"] = lower
	}
	return resource{
		schema: object(
			optional("tags", cty.Map(cty.String)), optional("hosts", cty.Set(cty.String)), optional("manifest", cty.DynamicPseudoType),
			nested("one", schema.Single, fields()...), nested("many", schema.List, fields()...),
			nested("unique", schema.Set, fields()...), nested("named", schema.Map, fields()...),
			block("rule", schema.List, append(fields(), block("filter", schema.Single, fields()...))...), block("member", schema.Set, fields()...)),
		server: at(changes),
	}
}

// legacyRespelt gets away with another spelling, and so shows a change in every plan.
func legacyRespelt() resource {
	return resource{
		schema: object(optional("ttl", cty.String), optional("host", cty.String)),
		legacy: true,
		server: at(map[string]change{
			"host": text(func(host string) string {
				if host == "" {
					return host
				}
				return strings.TrimSuffix(strings.ToLower(host), ".") + "."
			}),
			"ttl": text(func(ttl string) string {
				if parsed, err := time.ParseDuration(ttl); err == nil {
					return parsed.String()
				}
				return ttl
			}),
		}),
	}
}

// respeltPlan lower-cases an argument while planning.
func respeltPlan() resource {
	tidy := at(map[string]change{"name": lower})
	return resource{
		schema: object(requiredName(), optional("size", cty.Number)),
		plan:   func(plan *contract.PlanCall) { plan.Planned = tidy(plan.Planned) },
		server: tidy,
	}
}

// flippingDefault plans a default as null while another argument is unknown, and then as false.
func flippingDefault() resource {
	return resource{
		schema: object(optional("input", cty.String), optional("force", cty.Bool)),
		legacy: true,
		plan: func(plan *contract.PlanCall) {
			if plan.Config.IsWhollyKnown() && plan.Config.GetAttr("force").IsNull() {
				plan.Planned = with(plan.Planned, "force", cty.False)
			}
		},
	}
}

// computedChanged plans the old url, which follows the input.
func computedChanged(legacy bool) resource {
	return resource{
		schema: object(optional("input", cty.String), computed("url", cty.String)),
		legacy: legacy,
		plan:   func(plan *contract.PlanCall) { plan.Planned = keepPrior(*plan, "url") },
		server: func(object cty.Value) cty.Value { return with(object, "url", digest(object.GetAttr("input"))) },
	}
}

// unknownMisread plans a hash of its input, even if that is unknown. The server takes
// the hash from the plan, so an apply that is given an unknown stores a wrong one.
func unknownMisread() resource {
	return resource{
		schema: object(optional("input", cty.String), computed("hash", cty.String)),
		plan: func(plan *contract.PlanCall) {
			plan.Planned = with(plan.Planned, "hash", digest(cty.UnknownAsNull(plan.Config.GetAttr("input"))))
		},
	}
}

// unknownDefaulted plans its default for an argument that is unknown.
func unknownDefaulted() resource {
	return resource{
		schema: object(optionalComputed("steps", cty.String), optional("size", cty.Number)),
		plan: func(plan *contract.PlanCall) {
			if !isSet(plan.Config.GetAttr("steps")) {
				plan.Planned = with(plan.Planned, "steps", cty.StringVal("default"))
			}
		},
	}
}

// leftUnknown forgets to set computed attributes after an apply, also inside a set.
func leftUnknown() resource {
	forget := func(cty.Value) cty.Value { return unknownText }
	return resource{
		schema: object(
			optional("input", cty.String), computed("status", cty.String),
			block("slot", schema.Set, requiredName(), computed("serial", cty.String))),
		result: func(_, stored cty.Value) cty.Value {
			return at(map[string]change{"status": forget, "slot.serial": forget})(stored)
		},
	}
}

// unknownEveryPlan never plans its status as known.
func unknownEveryPlan() resource {
	return resource{
		schema: object(optional("input", cty.String), computed("status", cty.String)),
		plan:   func(plan *contract.PlanCall) { plan.Planned = with(plan.Planned, "status", unknownText) },
	}
}

// leftUnknownEveryPlan needs a second mend, which shows only once it has the first.
func leftUnknownEveryPlan() resource {
	r := unknownEveryPlan()
	r.result = func(_, stored cty.Value) cty.Value { return with(stored, "status", unknownText) }
	return r
}

// staleStart sends back the start that the server derived from an earlier recurrence.
// Like the legacy SDK, it takes an unknown for the prior value.
func staleStart() resource {
	return resource{
		schema: object(optional("recurrence", cty.String), optional("size", cty.Number), optionalComputed("start", cty.String)),
		legacy: true,
		plan:   func(plan *contract.PlanCall) { plan.Planned = keepPrior(*plan, "start") },
		request: func(prior, planned cty.Value) cty.Value {
			switch {
			case planned.GetAttr("start").IsKnown():
				return planned
			case !prior.IsNull() && isSet(prior.GetAttr("start")):
				return with(planned, "start", prior.GetAttr("start"))
			default:
				return with(planned, "start", digest(planned.GetAttr("recurrence")))
			}
		},
	}
}
