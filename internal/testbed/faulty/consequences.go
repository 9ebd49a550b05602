package faulty

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// errPartlyApplied is an error of an apply that still returns its result.
var errPartlyApplied = errors.New("it did not become ready")

// lagging is from the legacy SDK, and plans no new version for an update that makes one.
func lagging(_ *provider, broken bool) resource {
	return resource{
		legacy:     true,
		attributes: attributes(required("name", tftypes.String), computed("version", tftypes.String)),
		plan: func(prior, planned object) []string {
			if prior == nil || !broken && !prior["name"].Equal(planned["name"]) {
				planned["version"] = unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, _, result object) error {
			result["version"] = text("of " + result.text("name"))
			return nil
		},
	}
}

// wedged fails after it has made its object if it is slow, and then returns a state that it cannot open.
func wedged(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(optional("slow", tftypes.Bool)),
		apply: func(_ context.Context, _, result object) error {
			if as[bool](result["slow"]) {
				return errPartlyApplied
			}
			return nil
		},
		open: func(state object) error {
			if broken && as[bool](state["slow"]) {
				return errors.New("the state lacks its identity")
			}
			return nil
		},
	}
}
