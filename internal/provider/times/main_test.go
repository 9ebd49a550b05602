package times_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "5000"); err != nil {
		panic(err)
	}
	os.Exit(clitest.Main(m))
}

const (
	start = "2030-01-01T12:00:00Z"
	day   = 24 * time.Hour

	replace = "delete,create"
)

type (
	changes    = map[string]string
	attributes = map[string]string
)

// newModule returns a module in which time_* resources are ours, on a clock
// that shows start.
func newModule(t *testing.T, config string) (*clitest.Module, *clitest.Clock) {
	t.Helper()
	t.Parallel()
	clock := clitest.NewClock(start)
	m := clitest.NewModule(t)
	m.Serve(func() tfprotov6.ProviderServer { return provider.NewServer(clock.Now) })
	m.Write("versions.tf", cli.Requiring("time", "asplanned"))
	m.Write("main.tf", config)
	return m, clock
}

// applyPlanned requires exactly these changes, and applies that very plan.
func applyPlanned(t *testing.T, m *clitest.Module, want changes) cli.Plan {
	t.Helper()
	plan := m.ExpectPlan(want)
	m.Run("apply", cli.SavedPlan)
	return plan
}

// expectUnknown requires that, of the named attributes, the plan leaves exactly
// those unknown that map to true.
func expectUnknown(t *testing.T, plan cli.Plan, address string, want map[string]bool) {
	t.Helper()
	for _, resource := range plan.JSON.ResourceChanges {
		if resource.Address != address {
			continue
		}
		unknown, _ := resource.Change.AfterUnknown.(map[string]any)
		for name, wantUnknown := range want {
			if got := unknown[name] == true; got != wantUnknown {
				t.Errorf("%s.%s unknown in the plan: %v, want %v", address, name, got, wantUnknown)
			}
		}
		return
	}
	t.Errorf("the plan lacks %s", address)
}
