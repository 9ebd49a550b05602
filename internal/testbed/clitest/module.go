package clitest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A Module is a workspace whose methods fail the test instead of returning an
// error.
type Module struct {
	*cli.Workspace
	t testing.TB
}

// NewModule returns an empty module under the selected CLI. The CLI makes no TLS
// keys for its providers and collects less garbage, which are most of the cost
// of a short command.
func NewModule(t testing.TB) *Module {
	t.Helper()
	m := NewUntunedModule(t)
	m.Env = append(m.Env, "TF_DISABLE_PLUGIN_TLS=1", "GOGC=400")
	return m
}

// NewUntunedModule is NewModule with the CLI as a user runs it, for measuring.
func NewUntunedModule(t testing.TB) *Module {
	t.Helper()
	NeedCLI(t)
	workspace, err := cli.NewWorkspace(t.TempDir(), CLI())
	m := &Module{Workspace: workspace, t: t}
	m.must(err)
	return m
}

func (m *Module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// ReadFile returns a file's content, such as a case under testdata.
func ReadFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Serve answers for our provider from the test's own process, which needs no
// `init`. See cli.Attach.
func (m *Module) Serve(server func() tfprotov6.ProviderServer) {
	m.t.Helper()
	variable, stop, err := cli.Attach(context.WithoutCancel(m.t.Context()), server)
	m.must(err)
	m.t.Cleanup(stop)
	m.Env = append(m.Env, variable)
}

// MirrorOurs lets `init` find our provider as it is shipped.
func (m *Module) MirrorOurs() {
	m.t.Helper()
	m.must(m.Mirror(release.Address, release.Version, Build(m.t, cli.ProviderPackage)))
}

// MirrorOfficial lets `init` find a pinned provider of the hashicorp namespace.
func (m *Module) MirrorOfficial(provider tools.Tool) {
	m.t.Helper()
	m.must(m.MirrorTool("hashicorp", provider))
}

// Write creates or replaces a file of the module.
func (m *Module) Write(name, content string) {
	m.t.Helper()
	m.must(m.Workspace.Write(name, content))
}

// Run runs a command that must succeed.
func (m *Module) Run(args ...string) cli.Result {
	m.t.Helper()
	result, err := m.Workspace.Run(m.t.Context(), args...)
	m.must(err)
	return result
}

// Fail runs a command that must end in an error.
func (m *Module) Fail(args ...string) cli.Result {
	m.t.Helper()
	result, err := m.Workspace.Run(m.t.Context(), args...)
	if result.ExitCode != 1 {
		m.t.Fatalf("%v: want exit code 1, got %d (%v)\n%s", args, result.ExitCode, err, result.Output())
	}
	return result
}

// Apply runs an apply that must succeed.
func (m *Module) Apply(args ...string) cli.Result {
	m.t.Helper()
	result, err := m.Workspace.Apply(m.t.Context(), args...)
	m.must(err)
	return result
}

// ExpectPlan saves a plan as cli.SavedPlan, and requires exactly these changes,
// in the form of cli.Plan.Changes.
func (m *Module) ExpectPlan(want map[string]string, args ...string) cli.Plan {
	m.t.Helper()
	plan, err := m.Plan(m.t.Context(), args...)
	m.must(err)
	if got := plan.Changes(); !maps.Equal(got, want) {
		m.t.Fatalf("planned %v, want %v\n%s", got, want, plan.Output())
	}
	return plan
}

// ExpectEmptyPlan requires a plan with nothing to do.
func (m *Module) ExpectEmptyPlan(args ...string) cli.Result {
	m.t.Helper()
	return m.Run(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// Instance returns one resource instance from the state.
func (m *Module) Instance(address string) cli.Instance {
	m.t.Helper()
	state, err := m.State()
	m.must(err)
	instance, ok := state[address]
	if !ok {
		m.t.Fatalf("the state holds %v, not %s", slices.Sorted(maps.Keys(state)), address)
	}
	return instance
}

// ExpectAttributes requires top-level attributes in the state, each as
// fmt.Sprint prints it.
func (m *Module) ExpectAttributes(address string, want map[string]string) {
	m.t.Helper()
	attributes := m.Instance(address).Attributes
	for name, value := range want {
		if got := fmt.Sprint(attributes[name]); got != value {
			m.t.Errorf("%s.%s is %s, want %s", address, name, got, value)
		}
	}
}

// ExpectText requires each phrase in what the CLI printed, however it was wrapped.
func ExpectText(t testing.TB, result cli.Result, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(result.Text(), phrase) {
			t.Errorf("the output lacks %q:\n%s", phrase, result.Output())
		}
	}
}
