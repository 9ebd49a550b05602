package faulty

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// inStore returns a path in the store, which the environment may also name.
func (p *provider) inStore(names ...string) string {
	return filepath.Join(cmp.Or(p.config.text("store"), os.Getenv("FAULTY_STORE"), "no-store"), filepath.Join(names...))
}

// folder is like a bucket: it has an id that nobody can guess, and cannot be
// deleted while anything is in it.
func folder(p *provider) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), secret(optional("password", tftypes.String))),
		apply: func(_ context.Context, prior, result object) error {
			if prior != nil {
				return nil
			}
			return os.Mkdir(p.inStore(result.text("id")+".folder"), 0o700)
		},
		remove: func(state object) error { return os.Remove(p.inStore(state.text("id") + ".folder")) },
	}
}

// filed can exist only in a folder, which it names as "in/ID". It changes its name
// if it is told to. With "locked" in the store, no delete succeeds.
func filed(p *provider) resource {
	file := func(o object) string {
		return p.inStore(filepath.Base(strings.TrimPrefix(o.text("folder"), "in/"))+".folder", o.text("id"))
	}
	return resource{
		attributes: attributes(required("folder", tftypes.String), required("name", tftypes.String), optional("spoil", tftypes.Bool)),
		plan:       func(_, _ object) []string { return []string{"folder"} },
		apply: func(_ context.Context, _, result object) error {
			if as[bool](result["spoil"]) {
				result["name"] = text("spoilt")
			}
			return os.WriteFile(file(result), nil, 0o600)
		},
		remove: func(state object) error {
			if _, err := os.Stat(p.inStore("locked")); err == nil {
				return errors.New("the store is locked")
			}
			return os.Remove(file(state))
		},
	}
}

// orphaning keeps a file under its name, which is its id. With a label, its create writes that file
// and then fails without returning the object. With "blind" in the store, Read finds any object.
func orphaning(p *provider) resource {
	file := func(o object) string { return p.inStore(url.PathEscape(o.text("name")) + ".object") }
	exists := func(name string) bool {
		_, err := os.Stat(name)
		return err == nil
	}
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("label", tftypes.String)),
		plan:       func(_, _ object) []string { return []string{"name", "label"} },
		apply: func(_ context.Context, _, result object) error {
			result["id"] = text("things/" + result.text("name"))
			if err := os.WriteFile(file(result), nil, 0o600); err != nil || result["label"].IsNull() {
				return err
			}
			return errors.New("the label could not be attached")
		},
		gone:   func(state object) bool { return !exists(file(state)) && !exists(p.inStore("blind")) },
		remove: func(state object) error { return os.Remove(file(state)) },
	}
}

// defaulting keeps a file under its name, or else under a default one, and refuses a name that is taken. With
// a label, its create writes that file and then crashes: always, or if onlyUnnamed is set, under the default name.
func defaulting(onlyUnnamed bool) func(*provider) resource {
	return func(p *provider) resource {
		file := func(o object) string { return p.inStore(url.PathEscape(o.text("id")) + ".object") }
		return resource{
			attributes: attributes(optional("name", tftypes.String), optional("label", tftypes.String)),
			plan:       func(_, _ object) []string { return []string{"name", "label"} },
			apply: func(_ context.Context, _, result object) error {
				result["id"] = text(cmp.Or(result.text("name"), "default"))
				if _, err := os.Stat(file(result)); err == nil {
					return errors.New("it exists already")
				}
				err := os.WriteFile(file(result), nil, 0o600)
				if result.text("label") != "" && (!onlyUnnamed || result["name"].IsNull()) {
					panic("the label cannot be attached")
				}
				return err
			},
			remove: func(state object) error { return os.Remove(file(state)) },
		}
	}
}
