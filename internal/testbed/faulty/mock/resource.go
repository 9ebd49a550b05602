package mock

import (
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// A resource is a schema with the hooks in which it differs from one that stores
// what it is given. Its twin has none of the hooks.
type resource struct {
	schema     *schema.Object
	replacedBy []string
	legacy     bool

	// plan may change the planned value and the paths that force a replacement.
	plan func(*contract.PlanCall)
	// request returns what an apply sends to the server.
	request func(prior, planned cty.Value) cty.Value
	// server returns what the server makes of an object. A second time changes nothing.
	server change
	// read returns what a read reports, where that is not what the server holds.
	read func(state, stored cty.Value) cty.Value
	// result returns what an apply reports, where that is not what the server holds.
	result func(planned, stored cty.Value) cty.Value
}

var resources = withTwins(map[string]resource{"mock_thing": thing()}, curable(), incurable(), services())

func withTwins(groups ...map[string]resource) map[string]resource {
	unchanged := func(object cty.Value) cty.Value { return object }
	faulty := map[string]resource{}
	for _, group := range groups {
		maps.Copy(faulty, group)
	}
	all := map[string]resource{}
	for name, r := range faulty {
		if r.server == nil {
			r.server = unchanged
		}
		all[name] = r
		all[name+"_twin"] = resource{schema: r.schema, replacedBy: r.replacedBy, legacy: r.legacy, server: unchanged}
	}
	return all
}

// thing has several faults at once. Its server lower-cases the name, sorts the zones,
// trims the text and the secret, and clamps the size to 50. The etag follows the size,
// but an update plans the old one. An apply takes `sleep` seconds, or until it is stopped.
func thing() resource {
	secret := optional("secret", cty.String)
	secret.Sensitive = true
	largest := cty.NumberIntVal(50)
	tidy := at(map[string]change{
		"name": text(strings.ToLower), "zones": sorted, "text": text(strings.TrimSpace), "secret": text(strings.TrimSpace),
		"size": func(size cty.Value) cty.Value {
			if isSet(size) && size.GreaterThan(largest).True() {
				return largest
			}
			return size
		},
	})
	return resource{
		schema: object(
			requiredName(), optional("zones", cty.List(cty.String)), optional("text", cty.String), secret,
			optional("size", cty.Number), optional("sleep", cty.Number), computed("etag", cty.String), computed("label", cty.String)),
		replacedBy: []string{"name"},
		plan:       func(plan *contract.PlanCall) { plan.Planned = keepPrior(*plan, "etag") },
		server: func(object cty.Value) cty.Value {
			object = tidy(object)
			return with(object, "etag", digest(object.GetAttr("size")))
		},
	}
}
