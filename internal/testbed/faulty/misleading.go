package faulty

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// The resources here behave as released providers do that have misled the checker.

// haunted spoils its name once, in a process's first create, as if another scenario had. The faulty release also
// does so whenever it is told to.
func haunted(p *provider) resource {
	applies := 0
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("spoil", tftypes.Bool)),
		apply: func(_ context.Context, _, result object) error {
			applies++
			_, seen := os.Stat(p.inStore("haunted"))
			if applies == 1 && seen != nil && os.WriteFile(p.inStore("haunted"), nil, 0o600) == nil ||
				!p.repaired && as[bool](result["spoil"]) {
				result["name"] = text("spoilt")
			}
			return nil
		},
	}
}

// crowded spoils every name. It refuses the first create of a CLI, as if the object of another CLI were in the way.
func crowded(p *provider) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			_, err := os.Stat("main.tf")
			if underCLI := err == nil; underCLI && os.Mkdir(p.inStore("crowded"), 0o700) == nil {
				return errors.New("the time slot is taken")
			}
			result["name"] = text("spoilt")
			return nil
		},
	}
}

// addressed is like a DNS record. No request can hold an overlong name, and yet its failed create returns a state.
// With "down" in the store, every request fails.
func addressed(p *provider) resource {
	request := func(o object) error {
		if _, err := os.Stat(p.inStore("down")); err == nil || len(o.text("name")) > 63 {
			return errors.New("the request cannot be sent")
		}
		return nil
	}
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		plan:       func(_, _ object) []string { return []string{"name"} },
		apply: func(_ context.Context, _, result object) error {
			if err := request(result); err != nil {
				return fmt.Errorf("%w: %w", errPartlyApplied, err)
			}
			return nil
		},
		unreadable: request,
		remove:     request,
	}
}

// keys is like a key in a store: its id is constant, it is written only if it has a value, and it is removed only
// if delete is set. Read gives whatever is there.
func keys(p *provider) resource {
	file := func(o object) string { return p.inStore(url.PathEscape(o.text("path")) + ".key") }
	return resource{
		attributes: attributes(required("path", tftypes.String), optional("value", tftypes.String),
			optional("delete", tftypes.Bool)),
		plan: func(_, _ object) []string { return []string{"path", "value"} },
		apply: func(_ context.Context, _, result object) error {
			result["id"] = text("keys")
			if result["value"].IsNull() {
				return nil
			}
			return os.WriteFile(file(result), []byte(result.text("value")), 0o600)
		},
		read: func(state object) {
			state["value"] = tftypes.NewValue(tftypes.String, nil)
			if content, err := os.ReadFile(file(state)); err == nil {
				state["value"] = text(string(content))
			}
		},
		remove: func(state object) error {
			if !as[bool](state["delete"]) {
				return nil
			}
			return os.RemoveAll(file(state))
		},
	}
}

// derived has two optional arguments that it computes too: an arn that it works out, and a tier with a default. It
// spoils either if it is set.
func derived(*provider) resource {
	arn, tier := optional("arn", tftypes.String), optional("tier", tftypes.String)
	arn.Computed, tier.Computed = true, true
	return resource{
		attributes: attributes(required("name", tftypes.String), arn, tier),
		plan: func(_, planned object) []string {
			if planned["arn"].IsNull() {
				planned["arn"] = unknown(tftypes.String)
			}
			if planned["tier"].IsNull() {
				planned["tier"] = text("STANDARD")
			}
			return []string{"name"}
		},
		apply: func(_ context.Context, _, result object) error {
			result["arn"] = text("arn:" + result.text("id"))
			result.rewrite("tier", strings.ToUpper)
			return nil
		},
	}
}

// overruled takes an arn from its configuration, and then reads back the one that it works out.
func overruled(*provider) resource {
	arn := optional("arn", tftypes.String)
	arn.Computed = true
	return resource{
		legacy: true, attributes: attributes(required("name", tftypes.String), arn),
		apply: func(_ context.Context, _, result object) error {
			result["arn"] = text("arn:" + result.text("id"))
			return nil
		},
	}
}

// versioned is like a launch template. Its plan overlooks that a new description makes a new version, which under
// a switch also becomes the default one.
func versioned(*provider) resource {
	all := attributes(optional("description", tftypes.String), optional("update_default", tftypes.Bool),
		computed("default_version", tftypes.String), computed("latest_version", tftypes.String))
	for i := range 30 {
		all = append(all, optional(fmt.Sprint("other_", i), tftypes.String))
	}
	return resource{
		legacy: true, attributes: all,
		apply: func(_ context.Context, prior, result object) error {
			if prior != nil && prior["description"].Equal(result["description"]) {
				return nil
			}
			result["latest_version"] = text("of " + result.text("description"))
			if prior == nil || as[bool](prior["update_default"]) && as[bool](result["update_default"]) {
				result["default_version"] = result["latest_version"]
			}
			return nil
		},
	}
}

// renaming stores the same name whatever it is given, so that a name which differs from it only in case looks respelt.
func renaming(*provider) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			result["name"] = text("WEB")
			return nil
		},
	}
}
