package times_test

import (
	"context"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// runCase plays steps on testdata/cases/NAME.tf. After each step's apply,
// terraform-plugin-testing itself requires an empty plan.
func runCase(t *testing.T, name string, clock *clitest.Clock, steps ...resource.TestStep) {
	t.Helper()
	for i := range steps {
		steps[i].Config = cli.Requiring("time") + clitest.ReadFile(t, "testdata/cases/"+name+".tf")
	}
	clitest.NeedCLI(t)
	resource.ParallelTest(t, resource.TestCase{
		IsUnitTest: true,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			release.Name: func() (tfprotov6.ProviderServer, error) { return provider.NewServer(clock.Now), nil }, //nolint:unparam // the library's signature
		},
		Steps: steps,
	})
}

func plans(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: checks}
}

func holds(address, attribute, value string) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.StringExact(value))
}

func advancing(clock *clitest.Clock, d time.Duration) func() { return func() { clock.Advance(d) } }

// betweenPlanAndApply runs once the plan is saved, and before it is applied.
type betweenPlanAndApply func()

func (f betweenPlanAndApply) CheckPlan(context.Context, plancheck.CheckPlanRequest, *plancheck.CheckPlanResponse) {
	f()
}

var (
	action   = plancheck.ExpectResourceAction
	stepTwo  = config.Variables{"step": config.IntegerVariable(2)}
	noChange = resource.TestStep{ConfigPlanChecks: plans(plancheck.ExpectEmptyPlan())}
)

func TestCasePastAnchor(t *testing.T) {
	const r = "time_rotating.r"
	clock := clitest.NewClock("2022-03-04T06:20:00Z") // 70 minutes after the anchor is 06:16:07
	runCase(t, "past-anchor", clock,
		resource.TestStep{ConfigStateChecks: []statecheck.StateCheck{
			holds(r, "rfc3339", "2022-03-04T05:06:07Z"),
			holds(r, "id", "2022-03-04T06:16:07Z"),
			holds(r, "rotation_rfc3339", "2022-03-04T06:23:07Z"),
		}},
		resource.TestStep{
			PreConfig:        advancing(clock, 4*time.Minute),
			ConfigPlanChecks: plans(action(r, plancheck.ResourceActionDestroyBeforeCreate)),
			ConfigStateChecks: []statecheck.StateCheck{
				holds(r, "id", "2022-03-04T06:23:07Z"),
				holds(r, "rotation_rfc3339", "2022-03-04T06:30:07Z"),
			},
		})
}

func TestCasePastDeadline(t *testing.T) {
	clock := clitest.NewClock(start)
	later := noChange
	later.PreConfig = advancing(clock, 400*day)
	runCase(t, "past-deadline", clock,
		resource.TestStep{ConfigStateChecks: []statecheck.StateCheck{holds("time_rotating.r", "id", start)}},
		noChange, later)
}

func TestCaseReplaceTriggeredBy(t *testing.T) {
	clock := clitest.NewClock(start)
	keys := statecheck.CompareValue(compare.ValuesDiffer())
	key := func() statecheck.StateCheck { return keys.AddStateValue("terraform_data.key", tfjsonpath.New("id")) }
	runCase(t, "replace-triggered-by", clock,
		resource.TestStep{ConfigStateChecks: []statecheck.StateCheck{key()}},
		resource.TestStep{
			PreConfig: advancing(clock, time.Minute),
			ConfigPlanChecks: plans(
				action("time_rotating.r", plancheck.ResourceActionCreateBeforeDestroy),
				action("terraform_data.key", plancheck.ResourceActionReplace)),
			ConfigStateChecks: []statecheck.StateCheck{key(), holds("time_rotating.r", "id", "2030-01-01T12:01:00Z")},
		})
}

func TestCaseSavedPlanCrossesDeadline(t *testing.T) {
	const r = "time_rotating.r"
	clock := clitest.NewClock(start)
	runCase(t, "saved-plan-crosses-deadline", clock,
		resource.TestStep{},
		resource.TestStep{
			ConfigVariables:   stepTwo,
			ConfigPlanChecks:  plans(action(r, plancheck.ResourceActionUpdate), betweenPlanAndApply(advancing(clock, 2*time.Minute))),
			ConfigStateChecks: []statecheck.StateCheck{holds(r, "id", start), holds(r, "rotation_rfc3339", "2030-01-01T12:05:00Z")},
		})
}

// terraform-plugin-testing cannot read a state whose resources use for_each.
func TestCaseStaggeredKeys(t *testing.T) {
	m, clock := newModule(t, clitest.ReadFile(t, "testdata/cases/staggered-keys.tf"))
	m.Apply()
	for _, key := range []string{`["b"]`, `["a"]`, `["b"]`} {
		clock.Advance(15 * day)
		applyPlanned(t, m, changes{"time_rotating.r" + key: replace, "terraform_data.key" + key: replace})
		m.ExpectEmptyPlan()
	}
}

func TestCaseUnknownDeadline(t *testing.T) {
	created := time.Now().UTC().Format(time.RFC3339)
	clock := clitest.NewClock(created)
	id := []statecheck.StateCheck{holds("time_rotating.r", "id", created)}
	runCase(t, "unknown-deadline", clock,
		resource.TestStep{ExpectNonEmptyPlan: true, ConfigStateChecks: id},
		resource.TestStep{
			PreConfig:          advancing(clock, time.Second),
			ConfigPlanChecks:   plans(action("time_rotating.r", plancheck.ResourceActionUpdate)),
			ExpectNonEmptyPlan: true, ConfigStateChecks: id,
		})
}

func TestCaseUnknownOffset(t *testing.T) {
	const o = "time_offset.o"
	clock := clitest.NewClock(start)
	runCase(t, "unknown-offset", clock,
		resource.TestStep{ConfigStateChecks: []statecheck.StateCheck{holds(o, "rfc3339", "2030-01-02T12:00:00Z")}},
		resource.TestStep{
			PreConfig:         advancing(clock, time.Hour),
			ConfigVariables:   stepTwo,
			ConfigPlanChecks:  plans(action(o, plancheck.ResourceActionUpdate), plancheck.ExpectUnknownValue(o, tfjsonpath.New("rfc3339"))),
			ConfigStateChecks: []statecheck.StateCheck{holds(o, "id", start), holds(o, "rfc3339", "2030-01-03T12:00:00Z")},
		})
}

func TestCaseUnknownPeriod(t *testing.T) {
	const r = "time_rotating.r"
	created := time.Now().UTC().Format(time.RFC3339)
	clock := clitest.NewClock(created)
	id := []statecheck.StateCheck{holds(r, "id", created)}
	runCase(t, "unknown-period", clock,
		resource.TestStep{ExpectNonEmptyPlan: true, ConfigStateChecks: id},
		resource.TestStep{
			PreConfig: advancing(clock, 30*time.Second),
			ConfigPlanChecks: plans(
				action(r, plancheck.ResourceActionUpdate),
				plancheck.ExpectKnownValue(r, tfjsonpath.New("id"), knownvalue.StringExact(created)),
				plancheck.ExpectUnknownValue(r, tfjsonpath.New("year"))),
			ExpectNonEmptyPlan: true, ConfigStateChecks: id,
		})
}

func TestCaseImport(t *testing.T) {
	var unchanged []plancheck.PlanCheck
	for _, address := range []string{"time_rotating.x", "time_static.x", "time_offset.x", "time_sleep.x"} {
		unchanged = append(unchanged, action(address, plancheck.ResourceActionNoop))
	}
	runCase(t, "import", clitest.NewClock(start), resource.TestStep{
		ConfigPlanChecks: plans(unchanged...),
		ConfigStateChecks: []statecheck.StateCheck{
			holds("time_rotating.x", "rotation_rfc3339", "2040-01-31T00:00:00Z"),
			holds("time_static.x", "rfc3339", "2020-01-01T00:00:00Z"),
			holds("time_offset.x", "rfc3339", "2020-01-08T00:00:00Z"),
			holds("time_sleep.x", "create_duration", "1s"),
		},
	})
}
