package faulty

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// twofold spoils its title. The faulty release spoils its colour too, in the same way.
func twofold(p *provider) resource {
	return resource{
		attributes: attributes(required("title", tftypes.String), required("colour", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			result.rewrite("title", strings.ToUpper)
			if !p.repaired {
				result.rewrite("colour", strings.ToUpper)
			}
			return nil
		},
	}
}

// brittle never converges if its text is long, and crashes without a limit, which
// shrinking the first fault takes away.
func brittle(*provider) resource {
	return resource{
		attributes: attributes(required("text", tftypes.String), optional("limit", tftypes.Number)),
		validate: func(config object) error {
			if config["limit"].IsNull() {
				panic("no limit")
			}
			return nil
		},
		read: func(state object) {
			const longest = 200
			state.rewrite("text", func(s string) string { return s[:min(len(s), longest)] })
		},
	}
}
