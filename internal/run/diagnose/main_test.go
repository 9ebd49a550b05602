package diagnose

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// mockProvider is the mock as a Provider.
type mockProvider struct{ catalog *protocol.Catalog }

var theMock = func() mockProvider {
	call := protocol.NewCall(protocol.GetSchema, 6)
	runtest.Must(0, mock.New(nil).Handle(context.Background(), call))
	return mockProvider{runtest.Must(protocol.DecodeCatalog(runtest.Must(call.Reply.Marshal()), 6))}
}()

func (p mockProvider) Catalog() (*protocol.Catalog, error) { return p.catalog, nil }
func (p mockProvider) Resource(name string) (*schema.Resource, error) {
	return p.catalog.Resource(name)
}
func (mockProvider) CanRoute(*schema.Resource) bool { return false }
func (mockProvider) Serving(string) record.Provider {
	return record.Provider{Address: "registry.terraform.io/hashicorp/mock", Version: "1.0.0"}
}

// A command plays the CLI's part in one `terraform apply`.
type command struct {
	t   *testing.T
	dir string
	// wrap may put a fault between the diagnosis and the mock.
	wrap     func(protocol.Handler) protocol.Handler
	warnings []protocol.Diagnostic
}

func newCommand(t *testing.T) *command {
	return &command{t: t, dir: t.TempDir(), wrap: func(h protocol.Handler) protocol.Handler { return h }}
}

// An instance is one configured process of the provider.
type instance struct {
	*command
	handle protocol.Handler
}

func (c *command) start(label string) instance {
	next := c.wrap(mock.New(nil).Handle)
	i := instance{c, New(Options{
		Provider: theMock, CLI: "terraform", Next: next, Probe: next, Log: record.NewLog(c.dir),
		FirstPlans: runtest.Must(NewFirstPlans(c.dir, "a key")), RootModule: c.dir, DataDir: c.dir,
	})}
	call, object := protocol.NewCall(protocol.Configure, 6), theMock.catalog.Provider
	runtest.Must(0, call.Request.SetValue("config", configOf(object, fmt.Sprintf("label = %q", label)), object.Type))
	i.send(call)
	return i
}

func (i instance) send(call protocol.Call) {
	i.t.Helper()
	if err := i.handle(i.t.Context(), call); err != nil {
		i.t.Fatal(err)
	}
	if call.Reply.Defines("diagnostics") {
		i.warnings = append(i.warnings, call.Reply.Warnings()...)
	}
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

func newCall(method protocol.Method, resourceType string, values map[protocol.Field]cty.Value) protocol.Call {
	call := protocol.NewCall(method, 6)
	protocol.Set(call.Request, "type_name", resourceType)
	for name, value := range values {
		runtest.Must(0, call.Request.SetValue(name, value, mock.Schema(resourceType).Type))
	}
	return call
}

func nothing(resourceType string) cty.Value { return cty.NullVal(mock.Schema(resourceType).Type) }

func (i instance) plan(resourceType string, prior cty.Value, arguments string) protocol.Call {
	object := mock.Schema(resourceType)
	config := configOf(object, arguments)
	call := newCall(protocol.Plan, resourceType, map[protocol.Field]cty.Value{
		"prior_state": prior, "config": config, "proposed_new_state": contract.Propose(object, prior, config),
	})
	i.send(call)
	return call
}

func applyOf(plan protocol.Call) protocol.Call {
	call := newCall(protocol.Apply, plan.ResourceType(), nil)
	call.Request.Copy("prior_state", plan.Request, "prior_state")
	call.Request.Copy("config", plan.Request, "config")
	call.Request.Copy("planned_state", plan.Reply, "planned_state")
	call.Request.Copy("planned_private", plan.Reply, "planned_private")
	return call
}

// apply makes both plans and, unless there was a warning, applies the second.
func (c *command) apply(resourceType string, prior cty.Value, atPlan, atApply string) cty.Value {
	c.start("").plan(resourceType, prior, atPlan)
	if len(c.warnings) > 0 {
		return prior
	}
	second := c.start("")
	call := applyOf(second.plan(resourceType, prior, atApply))
	if len(c.warnings) > 0 {
		return prior
	}
	second.send(call)
	return runtest.Must(call.Reply.Value("new_state", mock.Schema(resourceType).Type))
}

// recorded spells each diagnosis as "rule cause path path".
func (c *command) recorded() []string {
	var found []string
	for _, entry := range runtest.Must(record.Read(c.dir)) {
		d := entry.Diagnosis
		if d == nil {
			found = append(found, entry.Notice)
			continue
		}
		text := fmt.Sprint(d.Rule, " ", d.Cause)
		for _, change := range d.Changes {
			text += " " + change.Path.String()
		}
		found = append(found, text)
	}
	return found
}
