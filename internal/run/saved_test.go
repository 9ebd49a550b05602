package run

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestCaseASavedPlanIsExplainedAsADirectApplyIs(t *testing.T) {
	m := newReportedModule(t, misreadInstances)
	m.Run("plan", "-out", "saved")
	clitest.ExpectText(t, m.Fail("apply", "saved"), "inconsistent final plan", "An unknown value was planned as empty or unchanged", "plan_unknown")
	m.expectReport("mock_unknown_misread final-plan unknown-misread hash +")
	want := []string{"mock_unknown_misread.a[0]", "mock_unknown_misread.a[1]", "mock_unknown_misread.a[2]"}
	if got := m.report().Diagnoses[0].Addresses; !slices.Equal(got, want) {
		t.Errorf("the addresses are %q", got)
	}
	m.expectNothingLeft()
}

func TestASavedPlanOfARealProviderGetsItsRoute(t *testing.T) {
	m := newReportedModule(t, `
		variable "years" { default = 1 }
		resource "terraform_data" "policy" { input = var.years }
		resource "time_offset" "expiry" { offset_years = terraform_data.policy.output }`, tools.TimeProvider)
	m.Apply()
	m.Run("plan", "-var", "years=2", "-out", "p")
	clitest.ExpectText(t, m.Fail("apply", "p"), "inconsistent final plan", "time_offset.expiry", `route "time_offset" {}`)
	if d := m.report().Diagnoses; len(d) == 0 || d[0].Kind != "unknown-misread" {
		t.Errorf("the report has %+v", d)
	}
}

func TestCaseASavedPlanOfOtherSettingsDoesNotBlameTheProvider(t *testing.T) {
	m := newReportedModule(t, `
		variable "host" { default = "a." }
		resource "mock_legacy_respelt" "a" {
			ttl  = "24h"
			host = var.host
		}`)
	m.plain.Apply()
	const settings = `mend "mock_legacy_respelt" "ttl" { equivalent = "duration" }`

	m.plain.Run("plan", "-var", "host=b.", "-out", "p")
	m.Write("asplanned.hcl", settings)
	clitest.ExpectText(t, m.Fail("apply", "p"), "inconsistent final plan", "The saved plan was not made with these settings")
	m.expectReport("mock_legacy_respelt final-plan other-settings ttl")

	m.Run("plan", "-var", "host=b.", "-out", "p")
	must(t, os.Remove(filepath.Join(m.Dir, "asplanned.hcl")))
	clitest.ExpectText(t, m.Fail("apply", "p"), "inconsistent final plan", "The saved plan was made with other settings")
	m.expectReport("mock_legacy_respelt final-plan other-settings ttl")
}
