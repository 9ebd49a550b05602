package route

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func forEachVersion(t *testing.T, test func(*testing.T, tools.Tool), providers ...tools.Tool) {
	for _, provider := range providers {
		t.Run(provider.Version, func(t *testing.T) { test(t, provider) })
	}
}

func TestCaseTimeFaultsInAGitModuleAreCured(t *testing.T) {
	forEachVersion(t, func(t *testing.T, provider tools.Tool) {
		// With a long period, no true boundary passes during the test.
		pastAnchor := strings.Replace(providerCase(t, "times/testdata/cases/past-anchor.tf"), "rotation_minutes = 7", "rotation_days = 700", 1)
		config := gitModule(t, "past", pastAnchor) + gitModule(t, "unknown", providerCase(t, "times/testdata/cases/unknown-period.tf"))
		plain, routed := newModule(t, provider, `route "time_*" {}`, config)

		routed.Apply()
		before := routed.Instance("module.unknown.time_rotating.r").Attributes["id"]
		if second := routed.Apply(); strings.Contains(second.Stdout, "module.past") && strings.Contains(second.Stdout, "Creating") {
			t.Errorf("the second apply creates a resource:\n%s", second.Output())
		}
		if after := routed.Instance("module.unknown.time_rotating.r").Attributes["id"]; after != before {
			t.Errorf("the id went from %v to %v", before, after)
		}
		routed.ExpectEmptyPlan("-target=module.past")
		expectOfficialState(t, plain)
		// Without the route the state opens, and the fault is back.
		clitest.ExpectText(t, plain.Fail("apply", "-auto-approve"), "inconsistent final plan")
	}, tools.OldTimeProvider, tools.TimeProvider)
}

const everyTimeType = `
resource "time_rotating" "r" { rotation_days = 30 }
resource "time_offset" "o" { offset_days = 1 }
resource "time_static" "s" { triggers = { k = "v" } }
resource "time_sleep" "z" { destroy_duration = "1ms" }
`

func TestTimeTypesChangeHandsWithNoChange(t *testing.T) {
	forEachVersion(t, func(t *testing.T, provider tools.Tool) {
		plain, routed := newModule(t, provider, `route "time_*" {}`, everyTimeType)
		plain.Apply()
		routed.ExpectEmptyPlan()

		plain.Write("main.tf", strings.NewReplacer(`"r"`, `"moved"`, "= 1 ", "= 2 ").Replace(everyTimeType)+`
resource "time_rotating" "new" { rotation_years = 1 }
moved {
  from = time_rotating.r
  to   = time_rotating.moved
}
import {
  to = time_static.imported
  id = "2030-01-02T03:04:05Z"
}`)
		routed.ExpectPlan(map[string]string{"time_rotating.new": "create", "time_offset.o": "update"}, "-generate-config-out=generated.tf")
		routed.Apply()
		routed.ExpectAttributes("time_static.imported", map[string]string{"year": "2030"})
		plain.ExpectEmptyPlan()
		clitest.ExpectText(t, routed.Apply("-destroy"), "6 destroyed")
	}, tools.OldTimeProvider, tools.TimeProvider)
}

func TestAStrangersProviderIsLeftAloneWithANotice(t *testing.T) {
	plain := clitest.NewModule(t)
	if err := plain.MirrorTool("acme", tools.TimeProvider); err != nil {
		t.Fatal(err)
	}
	routed := setUp(t, plain, tools.TimeProvider, `route "time_rotating" {}`, `
terraform {
  required_providers {
    time = { source = "acme/time" }
  }
}`+providerCase(t, "times/testdata/cases/past-anchor.tf"))
	clitest.ExpectText(t, routed.Apply(), "acme/time alone, since that is not the official provider")
	routed.ExpectAttributes("time_rotating.r", map[string]string{"rotation_rfc3339": "2022-03-04T05:13:07Z"})
}
