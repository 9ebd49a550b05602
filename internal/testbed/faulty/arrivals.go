package faulty

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// zoned is replaced when its zone changes, and has that zone in its id.
func zoned(load func(id string, stub object) error) resource {
	return resource{
		attributes: attributes(required("zone", tftypes.String), optional("note", tftypes.String)),
		plan:       func(_, _ object) []string { return []string{"zone"} },
		apply: func(_ context.Context, prior, result object) error {
			if prior == nil {
				result["id"] = text(result.text("id") + "," + result.text("zone"))
			}
			return nil
		},
		load: load,
	}
}

func loadZone(id string, stub object) error {
	_, zone, _ := strings.Cut(id, ",")
	stub["zone"] = text(zone)
	return nil
}

func partial(_ *provider, broken bool) resource {
	if broken {
		return zoned(func(string, object) error { return nil })
	}
	return zoned(loadZone)
}

// split cannot import an object whose zone is in capitals, or empty.
func split(_ *provider, broken bool) resource {
	return zoned(func(id string, stub object) error {
		if _, zone, _ := strings.Cut(id, ","); broken && (zone == "" || zone != strings.ToLower(zone)) {
			return errors.New("the zone cannot be parsed")
		}
		return loadZone(id, stub)
	})
}

// compound is imported as ID@ZONE, which only the settings can tell. It then
// forgets the zone.
func compound(*provider) resource {
	return zoned(func(id string, stub object) error {
		own, _, ok := strings.Cut(id, "@")
		if !ok {
			return errors.New("expected ID@ZONE")
		}
		stub["id"] = text(own)
		return nil
	})
}

// defaulted has gained an attribute that forces replacement. Its twin fills it in
// for old states.
func defaulted(p *provider, broken bool) resource {
	if p.repaired {
		return resource{attributes: attributes(required("name", tftypes.String), computed("dropped", tftypes.String))}
	}
	return resource{
		attributes: attributes(required("name", tftypes.String), computed("format", tftypes.String)),
		open: func(state object) error {
			if !broken {
				state["format"] = text("plain")
			}
			return nil
		},
		plan: func(_, planned object) []string {
			planned["format"] = text("plain")
			return []string{"format"}
		},
	}
}

// renamed has changed the form of its id. Its twin still reads the old one.
func renamed(p *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		apply: func(_ context.Context, prior, result object) error {
			if prior == nil && !p.repaired {
				result["id"] = text("v2/" + result.text("id"))
			}
			return nil
		},
		open: func(state object) error {
			if broken && !strings.HasPrefix(state.text("id"), "v2/") {
				return errors.New("the id has no version")
			}
			return nil
		},
	}
}
