package faulty

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// singles holds the resources that test how the checker itself behaves.
var singles = map[string]func(*provider) resource{
	"probe_stored":      stored,
	"probe_folder":      folder,
	"probe_filed":       filed,
	"probe_environment": environment,
	"probe_picky":       picky,
	"probe_marked":      marked,
	"probe_compound":    compound,
	"probe_refusing":    refusing,
	"probe_twofold":     twofold,
	"probe_brittle":     brittle,
	"probe_huge":        huge,
	"probe_exiting":     exiting,
	"probe_remembering": remembering,
	"probe_orphaning":   orphaning,
	"probe_haunted":     haunted,
	"probe_crowded":     crowded,
	"probe_addressed":   addressed,
	"probe_keys":        keys,
	"probe_overruled":   overruled,
	"probe_derived":     derived,
	"probe_versioned":   versioned,
	"probe_renaming":    renaming,
	"probe_defaulting":  defaulting(false),
	"probe_unnamed":     defaulting(true),
}

// stored keeps a file for each object in the provider's store, which stands in
// for a cloud. Files in the store steer it: with "locked" no delete succeeds,
// and with "slow" a create lingers after its object exists.
func stored(p *provider) resource {
	file := func(name string) string { return filepath.Join(p.config.text("store"), name) }
	has := func(name string) bool {
		_, err := os.Stat(file(name))
		return err == nil
	}
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("spoil", tftypes.Bool)),
		apply: func(_ context.Context, _, result object) error {
			err := os.WriteFile(file(result.text("id")+".object"), fmt.Append(nil, os.Getpid()), 0o600)
			if has("slow") {
				time.Sleep(time.Second)
			}
			if as[bool](result["spoil"]) {
				result["name"] = text("spoilt")
			}
			return err
		},
		remove: func(state object) error {
			if has("locked") {
				return errors.New("the store is locked")
			}
			return os.Remove(file(state.text("id") + ".object"))
		},
	}
}

// environment rejects everything, with a message that says what it can see.
func environment(p *provider) resource {
	return resource{validate: func(object) error {
		dir, err := os.Getwd()
		return errors.Join(err, fmt.Errorf("canary=%q metadata_off=%s store=%q works_at_home=%t",
			os.Getenv("CANARY"), os.Getenv("AWS_EC2_METADATA_DISABLED"), p.config.text("store"), dir == os.Getenv("HOME")))
	}}
}

// picky accepts only what can be learnt from its errors.
func picky(*provider) resource {
	at := func(name string) *tftypes.AttributePath { return tftypes.NewAttributePath().WithAttributeName(name) }
	return resource{
		attributes: attributes(required("tier", tftypes.String), required("slots", tftypes.Number), required("from", tftypes.String),
			optional("left", tftypes.String), optional("right", tftypes.String)),
		validate: func(config object) error {
			_, timeErr := time.Parse(time.RFC3339, config.text("from"))
			switch {
			case config["tier"].IsKnown() && !slices.Contains([]string{"GOLD", "TIN"}, config.text("tier")):
				return at("tier").NewErrorf("expected tier to be one of [GOLD TIN], got %s", config.text("tier"))
			case config["slots"].IsKnown() && (config.integer("slots") < 500 || config.integer("slots") > 600):
				return at("slots").NewErrorf("must be between 500 and 600")
			case config["from"].IsKnown() && timeErr != nil:
				return at("from").NewErrorf("not a valid RFC3339 string")
			case config["left"].IsKnown() && config["right"].IsKnown() && config["left"].IsNull() == config["right"].IsNull():
				return errors.New("exactly one of `left,right` must be specified")
			}
			return nil
		},
	}
}

func refusing(*provider) resource {
	return resource{validate: func(object) error { return errors.New("never \x1b[2J good enough") }}
}

func huge(*provider) resource {
	return resource{validate: func(object) error { return errors.New(strings.Repeat("x", 65<<20)) }}
}

// exiting ends the process without a panic, and leaves a child that holds its
// pipes open. The child's id goes to the store.
func exiting(p *provider) resource {
	return resource{validate: func(object) error {
		child := exec.Command("sleep", "60")
		child.Stdout, child.Stderr = os.NewFile(1, "stdout"), os.NewFile(2, "stderr")
		if err := child.Start(); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(p.config.text("store"), "child"), fmt.Append(nil, child.Process.Pid), 0o600); err != nil {
			return err
		}
		os.Exit(3)
		return nil
	}}
}

// remembering goes wrong only in a process that has created something before. A
// real CLI starts a new one each time, so it refutes the finding.
func remembering(*provider) resource {
	used := false
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			if used {
				result["name"] = text("spoilt")
			}
			used = true
			return nil
		},
	}
}
