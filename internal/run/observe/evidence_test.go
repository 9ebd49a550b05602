package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

const mockAddress = "registry.terraform.io/hashicorp/mock"

var mockSchema = func() []byte {
	call := protocol.NewCall(protocol.GetSchema, 6)
	runtest.Must(0, mock.New(nil).Handle(context.Background(), call))
	return runtest.Must(call.Reply.Marshal())
}()

// An apply plays the parts of the CLI and the shims in one `terraform apply` of the mock.
type apply struct {
	shims []*[]record.Entry
	clock time.Time
	// edit may change a reply.
	edit func(protocol.Call)
}

func (a *apply) now() time.Time {
	a.clock = a.clock.Add(time.Second)
	return a.clock
}

// A process is one configured instance of the provider.
type process struct {
	*apply
	provider *mock.Provider
	entries  *[]record.Entry
}

func (a *apply) start(label string) process {
	start := record.Start{Provider: timeline.Provider{Address: mockAddress}, Protocol: 6, Time: a.now()}
	p := process{a, mock.New(nil), &[]record.Entry{{Start: &start}}}
	a.shims = append(a.shims, p.entries)
	call, object := protocol.NewCall(protocol.Configure, 6), runtest.Must(protocol.DecodeCatalog(mockSchema, 6)).Provider
	runtest.Must(0, call.Request.SetValue("config", configOf(object, fmt.Sprintf("label = %q", label)), object.Type))
	p.send(call)
	return p
}

func (p process) send(call protocol.Call) {
	runtest.Must(0, p.provider.Handle(context.Background(), call))
	if p.edit != nil {
		p.edit(call)
	}
	*p.entries = append(*p.entries, record.Entry{Call: &record.Call{
		Method: call.Method, ResourceType: call.ResourceType(), Time: p.now(),
		Request: runtest.Must(call.Request.Marshal()), Reply: runtest.Must(call.Reply.Marshal()),
	}})
}

// configOf reads arguments as the inside of an HCL object, in which u is unknown.
func configOf(object *schema.Object, arguments string) cty.Value {
	expression, _ := hclsyntax.ParseExpression([]byte("{"+arguments+"}"), "", hcl.InitialPos)
	given, diags := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"u": cty.DynamicVal}})
	if diags.HasErrors() {
		panic(diags)
	}
	values := object.Empty().AsValueMap()
	for name, value := range given.AsValueMap() {
		values[name] = runtest.Must(convert.Convert(value, object.Field(name).Type))
	}
	return cty.ObjectVal(values)
}

func nothing(resourceType string) cty.Value { return cty.NullVal(mock.Schema(resourceType).Type) }

func (p process) plan(resourceType string, prior cty.Value, arguments string) protocol.Call {
	object := mock.Schema(resourceType)
	config, call := configOf(object, arguments), protocol.NewCall(protocol.Plan, 6)
	protocol.Set(call.Request, "type_name", resourceType)
	for name, value := range map[protocol.Field]cty.Value{"prior_state": prior, "config": config, "proposed_new_state": contract.Propose(object, prior, config)} {
		runtest.Must(0, call.Request.SetValue(name, value, object.Type))
	}
	p.send(call)
	return call
}

func (p process) applyPlan(plan protocol.Call) cty.Value {
	call := protocol.NewCall(protocol.Apply, 6)
	for _, name := range []protocol.Field{"type_name", "prior_state", "config"} {
		call.Request.Copy(name, plan.Request, name)
	}
	call.Request.Copy("planned_state", plan.Reply, "planned_state")
	call.Request.Copy("planned_private", plan.Reply, "planned_private")
	p.send(call)
	return runtest.Must(call.Reply.Value("new_state", mock.Schema(plan.ResourceType()).Type))
}

// play makes both plans, and applies the second unless the CLI would refuse either.
func (a *apply) play(resourceType string, prior cty.Value, atPlan, atApply string) cty.Value {
	object := mock.Schema(resourceType)
	first := runtest.Must(a.start("").plan(resourceType, prior, atPlan).DecodePlan(object))
	if slices.ContainsFunc(contract.JudgePlan(first), func(v contract.Violation) bool { return !v.Tolerated }) {
		return prior
	}
	second := a.start("")
	final := second.plan(resourceType, prior, atApply)
	if len(contract.JudgeFinalPlan(first, runtest.Must(final.DecodePlan(object)))) > 0 {
		return prior
	}
	return second.applyPlan(final)
}

// diagnoses spells each as "rule kind path path", as if the command had failed.
func (a *apply) diagnoses() (found []string) {
	unit := Unit{
		Command:   launch.Command{Invocation: launch.Invocation{Subcommand: "apply"}, ExitCode: 1},
		Recording: record.Recording{Schemas: map[string][]byte{mockAddress: mockSchema}},
	}
	for _, entries := range a.shims {
		unit.Recording.Shims = append(unit.Recording.Shims, record.Stream[record.Entry]{Items: *entries, Complete: true})
	}
	evidence := unit.Evidence()
	for _, d := range diagnose.All(evidence.Input) {
		words := []string{string(d.Rule), string(d.Cause.Kind)}
		for _, c := range d.Changes {
			words = append(words, diagnose.ShownPath(d.Object(), c.Path))
		}
		found = append(found, strings.Join(slices.Compact(words), " "))
	}
	return append(found, evidence.Lost...)
}

func TestEachFaultIsNamedAndItsHealthyTwinIsNot(t *testing.T) {
	for _, c := range []struct{ resourceType, before, atPlan, atApply, want string }{
		{"mock_thing", ``, ``, `name = "a", size = 100`, "apply-result other-value size"},
		{"mock_thing", ``, ``, `name = "a", zones = ["a", "c", "b"]`, "apply-result respelt zones[1] zones[2]"},
		{"mock_thing", `name = "a", size = 1`, ``, `name = "a", size = 2`, "apply-result stale-computed etag"},
		{"mock_respelt", ``, ``, `member = [{name = "A", weight = 1, serial = null}, {name = "b", weight = 2, serial = null}]`,
			"apply-result respelt member[*].name"},
		{"mock_respelt", ``, ``, `tags = {team = "A"}, manifest = {spec = {name = "B"}}`, `apply-result respelt manifest[*][*] tags[*]`},
		{"mock_server_adds", ``, ``, ``, "apply-result server-adds input"},
		{"mock_not_taken", `enabled = false`, ``, `enabled = true`, "apply-result other-value enabled"},
		{"mock_vanished", ``, ``, ``, "apply-result missing"},
		{"mock_left_unknown", ``, ``, `slot = [{name = "a", serial = null}]`, "apply-result invalid-reply slot[*].serial status"},
		{"mock_respelt_plan", ``, ``, `name = "A"`, "plan-valid respelt name"},
		{"mock_unknown_misread", ``, `input = u`, `input = "a"`, "final-plan unknown-misread hash"},
		{"mock_flipping_default", ``, `input = u`, `input = "a"`, "final-plan respelt force"},
		{"mock_action_changed", `input = "a"`, `input = u`, `input = "b"`, "final-plan unknown-misread input"},
		{"mock_legacy_changed", `input = "a"`, ``, `input = "b"`, "apply-result stale-computed url"},
		{"mock_usage_refused", `usage = []`, ``, `usage = []`, "converge server-adds usage[0]"},
	} {
		for resourceType, want := range map[string][]string{c.resourceType: {c.want}, c.resourceType + "_twin": nil} {
			prior := nothing(resourceType)
			if c.before != "" {
				prior = new(apply).play(resourceType, prior, c.before, c.before)
			}
			a := new(apply)
			a.play(resourceType, prior, cmp.Or(c.atPlan, c.atApply), c.atApply)
			if got := a.diagnoses(); !slices.Equal(got, want) {
				t.Errorf("%s with %s: got %q, want %q", resourceType, c.atApply, got, want)
			}
		}
	}
}

// countingPlans makes each plan's hash depend on how many plans came before it.
func countingPlans() func(protocol.Call) {
	count := 0
	return func(call protocol.Call) {
		if call.Method == protocol.Plan {
			t := mock.Schema(call.ResourceType()).Type
			count++
			planned := runtest.Must(call.Reply.Value("planned_state", t)).AsValueMap()
			planned["hash"] = cty.StringVal(fmt.Sprint(count))
			runtest.Must(0, call.Reply.SetValue("planned_state", cty.ObjectVal(planned), t))
		}
	}
}

func TestAPlanIsTakenForAFinalOneOnlyInALaterProcessOfTheSameProvider(t *testing.T) {
	const resourceType = "mock_unknown_misread"
	for name, c := range map[string]struct {
		label, arguments string
		sameProcess      bool
		want             []string
	}{
		"the same configuration":  {"a", `input = "x"`, false, []string{"final-plan unstable-plan hash"}},
		"another configuration":   {"a", `input = "y"`, false, []string{"final-plan changing-input hash input"}},
		"another provider alias":  {"b", `input = "x"`, false, nil},
		"a sibling in this phase": {"a", `input = "x"`, true, nil},
	} {
		a := &apply{edit: countingPlans()}
		p := a.start("a")
		p.plan(resourceType, nothing(resourceType), `input = "x"`)
		if !c.sameProcess {
			p = a.start(c.label)
		}
		p.plan(resourceType, nothing(resourceType), c.arguments)
		if got := a.diagnoses(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCreatesThatDifferOnlyInWhatWasUnknownAreNotMixedUp(t *testing.T) {
	const resourceType = "mock_thing_twin"
	for _, finals := range [][]string{{`name = "a"`, `name = "b", size = 2`}, {`name = "b", size = 2`, `name = "a"`}} {
		a := new(apply)
		first := a.start("")
		first.plan(resourceType, nothing(resourceType), `name = u`)
		first.plan(resourceType, nothing(resourceType), `name = u, size = u`)
		// An interrupt keeps both from being applied.
		second := a.start("")
		for _, arguments := range finals {
			second.plan(resourceType, nothing(resourceType), arguments)
		}
		if got := a.diagnoses(); len(got) > 0 {
			t.Errorf("with %q: %q", finals, got)
		}
	}
}

func TestASchemaThatWasLostIsSaidToBe(t *testing.T) {
	a := new(apply)
	a.play("mock_vanished", nothing("mock_vanished"), ``, ``)
	unit := Unit{Recording: record.Recording{Shims: []record.Stream[record.Entry]{{Items: *a.shims[0]}}}}
	want := []string{"A call about mock_vanished could not be read.", "Some records of a provider's calls were lost, as when its process is killed."}
	if got := unit.Evidence().Lost; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
