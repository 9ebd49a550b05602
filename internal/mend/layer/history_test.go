package layer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/layer"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestMendsNeverLieInGeneratedHistories(t *testing.T) { playHistories(t, 150) }

// Each of these is a mend with a false claim, which the oracle must catch.
func TestTheOracleOfTheHistoriesCatchesLies(t *testing.T) {
	for want, block := range map[string]string{
		"empty plan, although enabled": `mend "mock_*" "enabled" { equivalent = "empty" }`,
		"empty plan, although tag":     `mend "mock_*" "tags" { server_adds = ["*"] }`,
		"dependent replaced":           `mend "mock_*" "arn" { plan_unknown = true }`,
		"edit lost: settings":          `mend "mock_*" "settings" { server_adds = ["*"] }`,
	} {
		pasted := runtest.Must(settings.Parse([]byte(block), settings.FileName)).Mends
		caught := false
		for seed := uint64(0); seed < 500 && !caught; seed++ {
			caught = strings.HasPrefix(string(newHistory(seed, tally{}, pasted).play()), want)
		}
		if !caught {
			t.Errorf("%s never gave %q", block, want)
		}
	}
}

// A tally counts what happened, so that a test which has looked at too little can fail.
type tally map[string]int

func playHistories(t *testing.T, count uint64) {
	seen, lies := tally{}, tally{}
	for seed := range count {
		if seed%1000 == 0 && seed > 0 {
			t.Logf("%d histories so far; lies: %v", seed, lies)
		}
		h := newHistory(seed, seen, nil)
		if found := h.play(); found != "" {
			kind := strings.Join(strings.Fields(string(found))[:2], " ")
			if strings.HasPrefix(kind, "empty") {
				kind += " " + strings.Fields(string(found))[3]
			}
			if lies[kind]++; lies[kind] == 1 {
				t.Errorf("history %d of %s: %s\n%s\n%s", seed, h.resourceType, found, strings.Join(h.log, "\n"),
					mend.Format(h.mends))
			}
		}
	}
	t.Logf("%d histories: %v; lies: %v", count, seen, lies)
	for _, acted := range []string{"equivalent", "plan_unknown", "skip", "server_adds", "stopped",
		"update beside a skip"} {
		if seen[acted] < int(count)/50 {
			t.Errorf("only %d times: %s", seen[acted], acted)
		}
	}
	if seen["ended empty"] < 9*seen["ended uncured"] {
		t.Errorf("only %d steps ended with an empty plan, and %d without", seen["ended empty"], seen["ended uncured"])
	}
}

// choices lists what a user may write, in HCL. Several choices of an argument often mean the same.
var choices = map[string][]string{
	"path":     {`"/a/"`, `"/b/"`, `"/c/"`},
	"size":     {`null`, `1`, `2`},
	"enabled":  {`null`, `true`, `null`, `true`, `null`, `true`, `false`},
	"zone":     {`null`, `"eu"`, `"EU"`, `"Eu"`, `"US"`},
	"ttl":      {`null`, `"1h"`, `"60m"`, `"3600"`, `"2h"`, `"30d"`},
	"code":     {`null`, `"TRUE"`, `"True"`, `"eu-west"`, `"EU-WEST"`},
	"chart":    {`null`, `"{version: 1.1}"`, `"{version: 1.10}"`, `"version:  1.1"`, `"{version: 2}"`},
	"body":     {`null`, `"a"`, `"b"`},
	"image":    {`null`, `null`, `"one"`, `"two"`},
	"policies": {`null`, `["read"]`, `["read", "write"]`},
	"tags":     {`null`, `{a = "1"}`, `{a = "2"}`, `{a = "1", b = "1"}`},
	"settings": {`null`, `"{\"a\": 1}"`, `"{\"a\": 2}"`, `"{\"a\": 1, \"b\": {\"c\": 1}}"`},
	"action": {
		`[]`, `[{note = "n", allow = [{}], deny = []}]`, `[{note = "n", allow = [], deny = [{}]}]`,
		`[{note = null, allow = [{}], deny = []}]`, `[{note = null, allow = [], deny = [{}]}]`,
	},
	"member": {
		`[]`, `[{name = "a", role = null, serial = null}]`, `[{name = "a", role = "admin", serial = null}]`,
		`[{name = "a", role = "admin", serial = null}, {name = "b", role = "guest", serial = null}]`,
		`[{name = "a", role = "admin", serial = null}, {name = "b", role = "role/admin", serial = null}]`,
	},
}

// A history is the life of two resources of one type, whose user takes every cure that is offered.
type history struct {
	random       *rand.Rand
	resourceType string
	// arguments are those that this history sets. With all at once, the faults would hide each other.
	arguments []string
	server    mock.Memory
	instances []*instance
	mends     []mend.Mend
	// acceptsVisitor is set once the user has said that the foreign member is right.
	acceptsVisitor map[*instance]bool
	seen           tally
	log            []string
}

func newHistory(seed uint64, seen tally, mends []mend.Mend) *history {
	h := &history{
		random: rand.New(rand.NewPCG(seed, 1)), resourceType: []string{mock.Service, mock.LegacyService}[seed%2],
		server: mock.Memory{}, mends: slices.Clone(mends), acceptsVisitor: map[*instance]bool{}, seen: seen,
	}
	h.arguments = slices.Sorted(maps.Keys(choices))
	h.random.Shuffle(len(h.arguments), reflect.Swapper(h.arguments))
	h.arguments = h.arguments[:2+h.random.IntN(4)]
	object := mock.Schema(h.resourceType)
	for _, name := range []string{"first", "second"} {
		i := &instance{caller: caller{name: h.resourceType, object: object}, state: cty.NullVal(object.Type)}
		i.config = i.with("name", name, "path", "/a/")
		i.config = replaced(i.config, "action", h.parse("action", choices["action"][1]))
		for _, argument := range h.arguments {
			i.config = replaced(i.config, argument, h.choose(argument))
		}
		h.notef("%s starts as %v", name, mock.Meaning(i.config))
		h.instances = append(h.instances, i)
	}
	return h
}

func (h *history) notef(format string, args ...any) {
	h.log = append(h.log, fmt.Sprintf(format, args...))
}

func (h *history) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func (h *history) choose(argument string) cty.Value {
	source := choices[argument][h.random.IntN(len(choices[argument]))]
	h.notef("  %s = %s", argument, source)
	return h.parse(argument, source)
}

func (h *history) parse(argument, source string) cty.Value {
	expr, _ := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	written, _ := expr.Value(nil)
	return runtest.Must(convert.Convert(written, mock.Schema(h.resourceType).Field(argument).Type))
}

func replaced(object cty.Value, name string, value cty.Value) cty.Value {
	attributes := object.AsValueMap()
	attributes[name] = value
	return cty.ObjectVal(attributes)
}

func (h *history) play() lie {
	for step := range 7 {
		i := h.instances[step%2]
		planned := i.config
		if step >= 2 {
			i = h.instances[h.random.IntN(2)]
			planned = h.disturb(i)
		}
		if found := h.settle(i, planned); found != "" {
			return found
		}
	}
	return ""
}

// disturb makes something happen to an instance, and returns its configuration as the next plan sees it.
func (h *history) disturb(i *instance) cty.Value {
	h.notef("%#v:", i.config.GetAttr("name"))
	argument := h.arguments[h.random.IntN(len(h.arguments))]
	switch event := h.random.IntN(10); {
	case event < 6 || i.state.IsNull():
		if h.oneIn(3) {
			argument = []string{"size", "path"}[h.random.IntN(2)]
		}
		value := h.choose(argument)
		if value.IsNull() && isNotReturned(argument) {
			break
		}
		if i.config = replaced(i.config, argument, value); h.oneIn(4) {
			h.notef("  unknown in the plan")
			if argument == "policies" {
				return replaced(i.config, argument,
					cty.ListVal(append(value.AsValueSlice()[:value.LengthInt()-1], cty.UnknownVal(cty.String))))
			}
			if !i.object.Field(argument).Block {
				return replaced(i.config, argument, cty.UnknownVal(value.Type()))
			}
		}
	case event < 8:
		h.drift(i, argument)
	case event < 9:
		h.notef("  another resource adds a member")
		stored := h.stored(i)
		visitor := cty.ObjectVal(map[string]cty.Value{
			"name": cty.StringVal(foreignMember), "role": cty.StringVal("role/admin"), "serial": cty.StringVal("s"),
		})
		if !strings.Contains(stored.GoString(), foreignMember) {
			h.server[stored.GetAttr("id").AsString()] = replaced(stored, "member",
				cty.SetVal(append(stored.GetAttr("member").AsValueSlice(), visitor)))
		}
	default:
		h.notef("  a colleague refreshes without mends")
		h.start(i, nil)
		if o, _ := i.plan(i.config); o.Read != nil {
			i.state = o.Read.Result
		}
	}
	return i.config
}

// isNotReturned finds the arguments whose removal or drift no plan can see, with mends or without.
func isNotReturned(argument string) bool { return argument == "policies" || argument == "image" }

// drift changes an argument on the server, through the provider, as another configuration would.
func (h *history) drift(i *instance, argument string) {
	if isNotReturned(argument) || argument == "path" { // the arn would follow
		return
	}
	h.notef("  outside drift:")
	stored, value := h.stored(i), h.choose(argument)
	// An equivalence is a claim about every object of the type, so `case` hides this drift. Only `where` can
	// prevent that.
	if argument == "code" && !value.IsNull() &&
		strings.EqualFold(value.GoString(), i.config.GetAttr("code").GoString()) {
		return
	}
	h.start(i, nil)
	i.send(i.request(protocol.Apply,
		map[protocol.Field]cty.Value{"prior_state": stored, "planned_state": replaced(stored, argument, value)}))
}

// start gives an instance a new process of the provider, as each phase of a command does.
func (h *history) start(i *instance, mends []mend.Mend) {
	find := func(string) (*schema.Resource, error) { return &schema.Resource{Object: i.object}, nil }
	i.handle = layer.New(layer.Options{Mends: mends, Schema: find, Report: h.heed}, mock.New(h.server).Handle)
}

// settle plans and applies until the plan is empty, with every cure that is offered on the way.
func (h *history) settle(i *instance, config cty.Value) lie {
	applied, rounds := false, 8
	isCurable := mock.Meaning(i.config)["enabled"] == "true"
	if !isCurable {
		rounds = 3
	}
	for range rounds {
		h.start(i, h.mends)
		o, failed := i.plan(config)
		config = i.config
		plain := func() *timeline.Object {
			h.start(i, nil)
			unmended, _ := i.plan(o.Plan.Config)
			return unmended
		}
		switch {
		case failed != nil && failed.stopped:
			h.seen["stopped"]++
			h.notef("  the plan stops")
			i.tainted = !h.accept(i, plain()) || h.oneIn(4)
			continue
		case failed != nil:
			return lie("invalid plan " + fmt.Sprint(contract.JudgePlan(*o.Plan)))
		}
		h.notef("  plan: %s", o.Action())
		if found := h.judgePlan(i, o, plain); found != "" {
			return found
		}
		if o.Action() == contract.NoOp {
			h.seen["ended empty"]++
			return ""
		}
		// A plan that follows no apply gets suggestions too, from `why`.
		if applied || h.oneIn(3) {
			suggested := mend.Suggest(o, contract.Converge)
			if h.paste(suggested) || (len(suggested) == 0 || h.oneIn(4)) && h.accept(i, o) {
				continue
			}
		}
		if found := h.apply(i, o); found != "" {
			return found
		}
		if applied = true; h.oneIn(10) {
			h.drift(i, h.arguments[0])
		}
	}
	if isCurable {
		h.seen["ended uncured"]++
	}
	return ""
}

func (h *history) apply(i *instance, o *timeline.Object) lie {
	h.start(i, h.mends)
	skips := h.seen["skip"]
	failed, ownPlan := i.apply(o)
	switch {
	case !ownPlan:
		return "foreign plan given to the provider"
	case failed != nil && failed.rule != contract.ApplyResult:
		// The mock's own plans are valid, and it keeps them.
		return lie(fmt.Sprintf("final plan broken by a mend: %+v %v", *failed,
			contract.JudgeFinalPlan(*o.Promise(), *o.FinalPlan)))
	case failed != nil:
		h.notef("  the apply fails")
		if !h.paste(mend.Suggest(o, failed.rule)) || h.oneIn(2) {
			i.tainted = false
		}
		return ""
	}
	if o.Apply != nil {
		h.paste(mend.Suggest(o, contract.ApplyResult)) // what the legacy SDK gets away with
		if h.seen["skip"] > skips && o.Action() == contract.Update {
			h.seen["update beside a skip"]++
		}
	}
	return h.judgeApply(i, o)
}

// paste adds mends by way of their text, and reports whether any is new.
func (h *history) paste(mends []mend.Mend) (added bool) {
	for _, m := range runtest.Must(settings.Parse([]byte(mend.Format(mends)), settings.FileName)).Mends {
		if !slices.ContainsFunc(h.mends, m.Equal) {
			h.notef("  pasted a mend of %s", m.Path)
			h.mends, added = append(h.mends, m), true
		}
	}
	return added
}
