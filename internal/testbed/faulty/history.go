package faulty

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// derive makes a string follow from another, which may be unknown.
func derive(from tftypes.Value, change func(string) string) tftypes.Value {
	if !from.IsKnown() {
		return unknown(tftypes.String)
	}
	return text(change(as[string](from)))
}

func greet(name string) string { return "hello " + name }

func stale(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), optional("note", tftypes.String), computed("greeting", tftypes.String)),
		plan: func(prior, planned object) []string {
			if prior == nil || !broken {
				planned["greeting"] = derive(planned["name"], greet)
			}
			return nil
		},
	}
}

// sticky has an argument with a default on the server. The broken one makes it
// computed for that.
func sticky(_ *provider, broken bool) resource {
	tier := optional("tier", tftypes.String)
	tier.Computed = broken
	return resource{
		attributes: attributes(optional("note", tftypes.String), tier),
		plan: func(_, planned object) []string {
			if broken && planned["tier"].IsNull() {
				planned["tier"] = text("standard")
			}
			return nil
		},
	}
}

// shifted keeps the label of each position, where it should keep each rule's.
// Only a rule with a name that the list has not had gets a new one.
func shifted(_ *provider, broken bool) resource {
	rule := &tfprotov6.SchemaBlock{Attributes: attributes(required("name", tftypes.String), computed("label", tftypes.String))}
	rules := func(o object) (all []object) {
		for _, element := range as[[]tftypes.Value](o["rule"]) {
			all = append(all, maps.Clone(as[map[string]tftypes.Value](element)))
		}
		return all
	}
	relabel := func(o object, label func(rule object) tftypes.Value) {
		elements := []tftypes.Value{}
		for _, r := range rules(o) {
			r["label"] = label(r)
			elements = append(elements, tftypes.NewValue(rule.ValueType(), map[string]tftypes.Value(r)))
		}
		o["rule"] = tftypes.NewValue(o["rule"].Type(), elements)
	}
	return resource{
		blocks: []*tfprotov6.SchemaNestedBlock{{TypeName: "rule", Nesting: tfprotov6.SchemaNestedBlockNestingModeList, Block: rule}},
		plan: func(prior, planned object) []string {
			if !planned["rule"].IsKnown() {
				return nil
			}
			relabel(planned, func(r object) tftypes.Value {
				known := slices.ContainsFunc(rules(prior), func(old object) bool { return old["name"].Equal(r["name"]) })
				if broken && known && !r["label"].IsNull() {
					return r["label"]
				}
				return derive(r["name"], greet)
			})
			return nil
		},
	}
}

func astray(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), computed("greeting", tftypes.String)),
		plan: func(prior, planned object) []string {
			if !planned["name"].Equal(prior["name"]) {
				planned["greeting"] = unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, prior, result object) error {
			result["greeting"] = derive(result["name"], greet)
			if broken && prior != nil {
				result["greeting"] = derive(result["greeting"], strings.ToUpper)
			}
			return nil
		},
	}
}

// frozen has an argument that the server cannot change.
func frozen(_ *provider, broken bool) resource {
	return resource{
		attributes: attributes(required("zone", tftypes.String), optional("note", tftypes.String)),
		plan: func(_, _ object) []string {
			if broken {
				return nil
			}
			return []string{"zone"}
		},
		apply: func(_ context.Context, prior, result object) error {
			if prior != nil && !prior["zone"].Equal(result["zone"]) {
				return errors.New("the zone is immutable")
			}
			return nil
		},
	}
}

// marked shows its past in every way that the history rule allows.
func marked(*provider) resource {
	return resource{
		attributes: attributes(required("name", tftypes.String), computed("link", tftypes.String), computed("born", tftypes.String),
			computed("coin", tftypes.Bool), computed("revision", tftypes.Number), computed("status", tftypes.String)),
		plan: func(prior, planned object) []string {
			if prior == nil {
				planned["link"], planned["born"], planned["coin"] = unknown(tftypes.String), unknown(tftypes.String), unknown(tftypes.Bool)
			}
			if !planned["name"].Equal(prior["name"]) {
				planned["revision"], planned["status"] = unknown(tftypes.Number), unknown(tftypes.String)
			}
			return nil
		},
		apply: func(_ context.Context, prior, result object) error {
			result["revision"], result["status"] = tftypes.NewValue(tftypes.Number, prior.integer("revision")+1), text("updated")
			if prior == nil {
				result["id"], result["link"] = text("t-"+result.text("name")), text("things/t-"+result.text("name"))
				result["born"], result["coin"] = text(time.Now().Format(time.Stamp)), tftypes.NewValue(tftypes.Bool, rand.N(2) == 0)
				result["status"] = text("new")
			}
			return nil
		},
	}
}

// expiring is replaced once it is an hour old. The broken one looks at the clock
// while planning, and its twin while refreshing.
func expiring(_ *provider, broken bool) resource {
	due := func(o object) bool { return time.Now().Unix() > o.integer("until") }
	return resource{
		attributes: attributes(required("name", tftypes.String), computed("until", tftypes.Number), computed("due", tftypes.Bool)),
		read:       func(state object) { state["due"] = tftypes.NewValue(tftypes.Bool, !broken && due(state)) },
		plan: func(prior, planned object) []string {
			if prior == nil || as[bool](prior["due"]) || broken && due(prior) {
				planned["until"], planned["due"] = unknown(tftypes.Number), tftypes.NewValue(tftypes.Bool, false)
			}
			return []string{"until"}
		},
		apply: func(_ context.Context, prior, result object) error {
			if prior == nil {
				result["until"] = tftypes.NewValue(tftypes.Number, time.Now().Add(time.Hour).Unix())
			}
			return nil
		},
	}
}
