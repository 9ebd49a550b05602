package faulty

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// pairs holds the resources that have a twin.
var pairs = map[string]func(p *provider, broken bool) resource{
	"faulty_negative":  negative,  // crash
	"faulty_stuck":     stuck,     // hang
	"faulty_trimmed":   trimmed,   // plan-valid
	"faulty_doubled":   doubled,   // final-plan, in a value
	"faulty_replaced":  replaced,  // final-plan, in the action
	"faulty_stamped":   stamped,   // final-plan, if a second passes
	"faulty_uppercase": uppercase, // apply-result
	"faulty_unset":     unset,     // apply-result, with an unknown
	"faulty_flaky":     flaky,     // apply-result, now and then
	"faulty_lagging":   lagging,   // apply-result, with a consequence for dependents
	"faulty_wedged":    wedged,    // recovery
	"faulty_legacy":    legacy,    // apply-result, tolerated
	"faulty_leaky":     leaky,     // crash and apply-result, with secrets in them
	"faulty_drifting":  drifting,  // converge
	"faulty_settling":  settling,  // converge, until a second apply
	"faulty_nested":    nested,    // apply-result, deep inside
	"faulty_stale":     stale,     // history, in a computed value
	"faulty_sticky":    sticky,    // history, in a removed argument
	"faulty_shifted":   shifted,   // history, between list elements
	"faulty_astray":    astray,    // history, in what the update computes
	"faulty_frozen":    frozen,    // history, in an update that fails
	"faulty_partial":   partial,   // import, with a replacement
	"faulty_split":     split,     // import, with an error
	"faulty_defaulted": defaulted, // upgrade, with a replacement
	"faulty_renamed":   renamed,   // upgrade, with an error
	"faulty_expiring":  expiring,  // final-plan, if the clock jumps

	"faulty_identity_plan":  unidentified("plan"),  // plan-valid
	"faulty_identity_apply": unidentified("apply"), // apply-result
	"faulty_identity_read":  unidentified("read"),  // converge
}

func required(name string, t tftypes.Type) *tfprotov6.SchemaAttribute {
	return &tfprotov6.SchemaAttribute{Name: name, Type: t, Required: true}
}

func optional(name string, t tftypes.Type) *tfprotov6.SchemaAttribute {
	return &tfprotov6.SchemaAttribute{Name: name, Type: t, Optional: true}
}

func computed(name string, t tftypes.Type) *tfprotov6.SchemaAttribute {
	return &tfprotov6.SchemaAttribute{Name: name, Type: t, Computed: true}
}

func secret(attribute *tfprotov6.SchemaAttribute) *tfprotov6.SchemaAttribute {
	attribute.Sensitive = true
	return attribute
}

func attributes(list ...*tfprotov6.SchemaAttribute) []*tfprotov6.SchemaAttribute { return list }

func text(s string) tftypes.Value          { return tftypes.NewValue(tftypes.String, s) }
func unknown(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, tftypes.UnknownValue) }
func newID() string                        { return rand.Text() }

func (o object) text(name string) string { return as[string](o[name]) }

func (o object) integer(name string) int64 {
	number := as[big.Float](o[name])
	n, _ := number.Int64()
	return n
}

// rewrite changes a string that is known and not null.
func (o object) rewrite(name string, change func(string) string) {
	if o[name].IsKnown() && !o[name].IsNull() {
		o[name] = text(change(o.text(name)))
	}
}

func negative(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("size", tftypes.Number), optional("note", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			if !broken && result.integer("size") < 0 {
				return errors.New("size must be at least 0")
			}
			result["id"] = text(result.text("id") + strings.Repeat("", int(result.integer("size")))) // panics below zero
			return nil
		},
	}
}

// stuck never finishes an update. Its twin takes as long as it is told to.
func stuck(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("sleep_duration", tftypes.String)),
		apply: func(ctx context.Context, prior, result object) error {
			wait, _ := time.ParseDuration(result.text("sleep_duration")) // anything else means no wait
			if broken && prior != nil {
				wait = time.Hour
			}
			select {
			case <-time.After(wait):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
	}
}

func trimmed(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("label", tftypes.String)),
		plan: func(prior, planned object) []string {
			for _, name := range []string{"name", "label"} {
				if broken {
					planned.rewrite(name, strings.TrimSpace)
				} else if before := strings.TrimSpace(prior.text(name)); before != "" && before == strings.TrimSpace(planned.text(name)) {
					planned[name] = prior[name] // the allowed way to ignore a spelling
				}
			}
			return nil
		},
	}
}

func doubled(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("value", tftypes.Number), computed("double", tftypes.Number)),
		plan: func(_, planned object) []string {
			planned["double"] = tftypes.NewValue(tftypes.Number, 2*planned.integer("value"))
			if !broken && !planned["value"].IsKnown() {
				planned["double"] = unknown(tftypes.Number)
			}
			return nil
		},
	}
}

func replaced(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("zone", tftypes.String), optional("note", tftypes.String)),
		plan: func(_, planned object) []string {
			if broken && !planned["zone"].IsKnown() {
				return nil
			}
			return []string{"zone"}
		},
	}
}

func stamped(_ *provider, broken bool) resource {
	now := func() tftypes.Value { return text(time.Now().Format(time.RFC3339)) }
	return resource{
		attributes: attributes(optional("note", tftypes.String), computed("created", tftypes.String)),
		plan: func(prior, planned object) []string {
			if prior == nil && broken {
				planned["created"] = now()
			} else if prior == nil {
				planned["created"] = unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, _, result object) error {
			if !result["created"].IsKnown() {
				result["created"] = now()
			}
			return nil
		},
	}
}

func uppercase(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("note", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			if broken {
				result.rewrite("name", strings.ToUpper)
			}
			return nil
		},
	}
}

func unset(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), computed("revision", tftypes.String)),
		plan: func(prior, planned object) []string {
			if !planned["name"].Equal(prior["name"]) {
				planned["revision"] = unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, prior, result object) error {
			if prior == nil || !broken {
				result["revision"] = text(newID())
			}
			return nil
		},
	}
}

// flaky changes the name in every third create of a process, and so never a real CLI's.
func flaky(_ *provider, broken bool) resource {
	creates := 0
	return resource{
		attributes: attributes(required("name", tftypes.String)),
		apply: func(_ context.Context, prior, result object) error {
			if prior == nil {
				creates++
				if broken && creates%3 == 0 {
					result["name"] = text("spoilt")
				}
			}
			return nil
		},
	}
}

func legacy(_ *provider, broken bool) resource {
	return resource{
		legacy:     true,
		attributes: attributes(required("name", tftypes.String), computed("copy", tftypes.String)),
		apply: func(_ context.Context, _, result object) error {
			if broken {
				result["copy"] = text("made")
			}
			return nil
		},
	}
}

// leaky shows secrets wherever a careless provider might. It accepts only one
// password, so that shrinking cannot get rid of it.
func leaky(p *provider, broken bool) resource {
	return resource{
		attributes: attributes(secret(required("password", tftypes.String)), optional("explode", tftypes.Bool)),
		apply: func(_ context.Context, _, result object) error {
			switch password := result.text("password"); {
			case len(password) != 16:
				return fmt.Errorf("the server refused %s with the token %s", password, p.config.text("token"))
			case broken && as[bool](result["explode"]):
				panic(fmt.Sprintf("cannot send %q with the token %s", password, p.config.text("token")))
			case broken:
				result["password"] = text(password[1:])
			}
			return nil
		},
	}
}

func drifting(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("interval", tftypes.String)),
		read: func(state object) {
			if interval, err := time.ParseDuration(state.text("interval")); broken && err == nil {
				state["interval"] = text(interval.String())
			}
		},
	}
}

// settling loses its note on create, and keeps it on update.
func settling(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(optional("note", tftypes.String), computed("stored", tftypes.String)),
		plan: func(prior, planned object) []string {
			if !planned["note"].Equal(prior["note"]) {
				planned["stored"] = unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, prior, result object) error {
			result["stored"] = result["note"]
			if broken && prior == nil {
				result["stored"] = tftypes.NewValue(tftypes.String, nil)
			}
			return nil
		},
		read: func(state object) { state["note"] = state["stored"] },
	}
}
