package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// The mock returns these hosts in lower case, which fails the create and taints the object.
const (
	failsByLiteral    = `resource "mock_respelt" "a" { tags = { team = "Ops" } }` + "\n"
	failsByExpression = `resource "mock_respelt" "a" { hosts = [upper("web")] }` + "\n"
)

func TestAHealthyApplyLeavesNothingAndClearsTheFindings(t *testing.T) {
	m := newModule(t, "main.tf", failsByLiteral)
	clitest.ExpectText(t, m.wrapped.Fail("apply", "-auto-approve"), "`asplanned fix` can write cure 1.")
	m.wrapped.Run("plan")
	m.fix()
	m.expectIn(findingsFile, `"version": 1`, "mock_respelt.a")

	m.Write("main.tf", `resource "mock_legacy_respelt" "b" { ttl = "1h0m0s" }`)
	expectNo(t, m.wrapped.Apply().Output(), "asplanned fix")
	if _, err := os.Stat(filepath.Dir(filepath.Join(m.Dir, findingsFile))); err == nil {
		t.Error("the findings' folder is still there")
	}
}

func TestAFailedCreateIsUntaintedAndCuredByAnEdit(t *testing.T) {
	m := newModule(t, "main.tf", failsByLiteral)
	m.wrapped.Run("plan", "-out=saved")
	m.wrapped.Fail("apply", "saved")
	m.fix("--yes")
	m.expectFile("main.tf", strings.Replace(failsByLiteral, "Ops", "ops", 1))
	m.expectFile("asplanned.hcl", "")
	m.ExpectEmptyPlan()
	expectNo(t, m.read(findingsFile), "mock_respelt")
}

func TestASavedPlanThatDidNotHoldIsCured(t *testing.T) {
	m := newModule(t, "main.tf", `
variable "edition" { default = 1 }
resource "terraform_data" "source" { input = "edition ${var.edition}" }
resource "mock_unknown_misread" "a" { input = terraform_data.source.output }
`)
	m.wrapped.Run("plan", "-out=saved")
	clitest.ExpectText(t, m.wrapped.Fail("apply", "saved"), "inconsistent final plan")
	m.fix("--yes")
	m.wrapped.Run("plan", "-out=saved", "-var=edition=2")
	m.wrapped.Run("apply", "saved")
	m.wrapped.ExpectEmptyPlan("-var=edition=2")
}

func TestAMendForACreateComesWithTheGuardAndHoldsOnAFreshObject(t *testing.T) {
	m := newModule(t, "main.tf", failsByExpression)
	m.wrapped.Fail("apply", "-auto-approve")
	m.fix("--yes")
	m.wrapped.ExpectEmptyPlan()
	clitest.ExpectText(t, m.Fail("plan"), "Run this as `asplanned run")
	m.wrapped.Apply("-replace=mock_respelt.a")
	m.wrapped.ExpectEmptyPlan()
}

func TestOnlyWhatTheFaultTaintedIsUntaintedAndNothingWithAProvisioner(t *testing.T) {
	m := newModule(t, "main.tf", `
resource "mock_respelt" "a" {
  for_each = { faulty = "Web", sound = "db" }
  hosts    = [each.value]
}
resource "mock_respelt" "provisioned" {
  hosts = ["Mail"]
  provisioner "local-exec" { command = "true" }
}
resource "mock_not_taken" "incurable" { enabled = true }
`)
	m.wrapped.Fail("apply", "-auto-approve")
	m.Run("taint", `mock_respelt.a["sound"]`)
	clitest.ExpectText(t, m.fix("--yes"), "only a new object gets its provisioners run",
		"--approve mock_not_taken.incurable")
	m.wrapped.ExpectPlan(map[string]string{
		`mock_respelt.a["sound"]`: "delete,create", "mock_respelt.provisioned": "delete,create",
		"mock_not_taken.incurable": "delete,create",
	})
}

func TestALateReplacementGetsATriggerOnApproval(t *testing.T) {
	m := newModule(t, "main.tf", `
variable "edition" { default = 1 }
resource "terraform_data" "source" { input = "edition ${var.edition}" }
resource "mock_action_changed" "a" { input = terraform_data.source.output }
`)
	m.Apply()
	m.wrapped.Fail("apply", "-auto-approve", "-var=edition=2")
	plan := []string{"--", clitest.CLI().Program, "plan", "-var=edition=2"}
	m.fix(append([]string{"--yes"}, plan...)...)
	expectNo(t, m.read("main.tf"), "lifecycle")
	m.fix(append([]string{"--approve", "mock_action_changed.a"}, plan...)...)
	m.expectIn("main.tf", "replace_triggered_by = [terraform_data.source.output]")
	m.Apply("-var=edition=3")
}

func TestAPlanThatTheCLIRefusesIsCured(t *testing.T) {
	m := newModule(t, "main.tf", `resource "mock_respelt_plan" "a" { name = "Web" }`)
	clitest.ExpectText(t, m.Fail("plan"), "invalid plan")
	m.fix("--yes")
	m.wrapped.Apply()
	m.wrapped.ExpectEmptyPlan()
}

func TestAPlanThatALooseEquivalenceStopsIsCured(t *testing.T) {
	const main = `resource "mock_null_zero" "a" {
  prefix  = ""
  enabled = false
  network = { subnet = "a", public = true }
}`
	m := newModule(t, "main.tf", main)
	m.wrapped.Fail("apply", "-auto-approve")
	m.Run("untaint", "mock_null_zero.a")
	m.Write("asplanned.hcl", `mend "mock_null_zero" "prefix" { equivalent = "empty" }`)
	clitest.ExpectText(t, m.wrapped.Fail("plan"), "asplanned fix")
	m.fix("--approve", "mock_null_zero.a")
	m.wrapped.ExpectEmptyPlan()
}

func TestBadInputChangesNothing(t *testing.T) {
	m := newModule(t, "main.tf", respelt)
	m.Apply()
	program := clitest.CLI().Program
	for phrase, command := range map[string][]string{
		"is not a plan":            {program, "apply", "-auto-approve"},
		"leave out -out":           {program, "plan", "-out=saved"},
		"leave out -refresh=false": {program, "plan", "-refresh=false"},
		"the plan failed":          {program, "plan", "-var=undeclared=1"},
	} {
		clitest.ExpectText(t, m.asplanned(1, append([]string{"fix", "--yes", "--"}, command...)...), phrase)
	}
	m.Write(findingsFile, `{"version": 2}`)
	clitest.ExpectText(t, m.fix(), "was written by a later release")
	m.expectFile("main.tf", respelt)
}
