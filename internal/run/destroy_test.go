package run

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// Before a destroy the CLI makes an ordinary plan, for its refresh.
func TestAMendThatStopsAPlanDoesNotStopADestroy(t *testing.T) {
	m := newReportedModule(t, `
		variable "name" {}
		resource "mock_thing_twin" "a" { name = var.name }`)
	m.plain.Apply("-var=name=a")
	m.Write("asplanned.hcl", `mend "mock_thing_twin" "name" { equivalent = "case" }`)
	clitest.ExpectText(t, m.Fail("plan", "-var=name=A"), "asplanned fix")
	clitest.ExpectText(t, m.Run("plan", "-destroy", "-var=name=A"), "1 to destroy")
	clitest.ExpectText(t, m.Run("destroy", "-auto-approve", "-var=name=A"), "1 destroyed")
}
